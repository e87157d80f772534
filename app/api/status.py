import asyncio
from collections.abc import Callable

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from pydantic import BaseModel

from app.api.dependencies import ServiceDep
from app.errors import Unavailable

router = APIRouter(tags=["status"])


class Status(BaseModel):
    status: str


class StageModel(BaseModel):
    bundle: str
    base_model: str | None
    provider: str | None
    precision: str | None


class SharedCheck:
    """Callers join the check that is under way: /ready needs no key, and an engine that hangs would hold a thread
    for each of them."""

    def __init__(self, check: Callable[[], None]) -> None:
        self._check = check
        self._latest: asyncio.Task[None] | None = None

    async def __call__(self) -> None:
        if self._latest is None or self._latest.done():
            self._latest = asyncio.create_task(asyncio.to_thread(self._check))
        await asyncio.shield(self._latest)


@router.get("/health")
async def health() -> Status:
    """200 while the process is alive."""
    return Status(status="ok")


@router.get("/ready")
async def ready(request: Request, service: ServiceDep) -> Status:
    """200 while every kind of question can be answered, and the engines are up; else a 503 that says why."""
    service.check_ready()
    if siblings := request.app.state.siblings:
        siblings.check_ready()
    try:
        await request.app.state.check_engines()
    except Unavailable as error:
        if not service.settings.needs_key:
            raise
        # The cause names the engines' hosts and users, and this call needs no key.
        detail = "The database or the search engine cannot be used for now. A search made with a key is told why."
        raise Unavailable(error.code, detail) from error
    return Status(status="ready")


@router.get("/metrics", response_class=PlainTextResponse)
async def metrics(request: Request) -> Response:
    """In Prometheus's text format."""
    return Response(generate_latest(request.app.state.metrics.registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)


@router.get("/models")
def models(service: ServiceDep) -> dict[str, StageModel]:
    """Each stage's bundle, and the ONNX Runtime provider that really runs it: null until it is loaded, or if it
    has no graph."""
    return {
        stage: StageModel(
            bundle=model.bundle.name,
            base_model=model.bundle.manifest.base.model if model.bundle.manifest.base else None,
            provider=model.provider,
            precision=model.precision,
        )
        for stage, model in service.models().items()
    }
