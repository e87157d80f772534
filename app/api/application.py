"""The FastAPI application."""

from importlib.metadata import version

from fastapi import FastAPI
from fastapi_offline import FastAPIOffline

from app.api import answers, collections, documents, imports, jobs, status, synthesis, tables
from app.api.gate import Gate
from app.api.keys import describe_keys
from app.api.metrics import Metrics
from app.api.page import add_page
from app.api.problems import PROBLEM_RESPONSES, handle_problems
from app.api.siblings import Siblings
from app.service import Service


def create_app(service: Service, siblings: Siblings | None = None) -> FastAPI:
    app = FastAPIOffline(
        title="medspan",
        version=version("medspan"),
        summary="Biomedical question answering with exact quotes as evidence. A research tool, not medical advice.",
        responses=PROBLEM_RESPONSES,
        redoc_url=None,
        # Swagger UI would otherwise send this server's address to its makers' validator.
        swagger_ui_parameters={"validatorUrl": None, "tryItOutEnabled": True},
    )
    app.state.service = service
    app.state.siblings = siblings
    app.state.check_engines = status.SharedCheck(lambda: service.library.check())
    app.state.metrics = metrics = Metrics(siblings)
    service.record_stages = metrics.record_stages
    app.add_middleware(Gate, service, app.routes, metrics)
    if service.settings.needs_key:
        describe_keys(app)
    handle_problems(app)
    app.include_router(answers.router)
    app.include_router(collections.router)
    app.include_router(documents.router)
    app.include_router(imports.router)
    app.include_router(jobs.router)
    app.include_router(synthesis.router)
    app.include_router(tables.router)
    app.include_router(status.router)
    add_page(app)
    return app
