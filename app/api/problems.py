"""Every failure as an RFC 9457 problem document."""

import json
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from app.errors import MedspanError, NotYet

MEDIA_TYPE = "application/problem+json"
_ERRORS_LISTED = 5


class Problem(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    code: str = Field(description="Stable, for programs.")
    detail: str = Field(description="The cause, and what to do.")


PROBLEM_RESPONSES: dict[int | str, dict[str, Any]] = {
    status: {"description": "A problem document", "content": {MEDIA_TYPE: {"schema": Problem.model_json_schema()}}}
    for status in ("4XX", "5XX")
}


def problem_response(status: int, code: str, detail: str, headers: Mapping[str, str] | None = None) -> Response:
    problem = Problem(title=HTTPStatus(status).phrase, status=status, code=code, detail=detail)
    # ASCII JSON, because a detail may repeat a lone surrogate from the request.
    return Response(json.dumps(dict(problem)), status, headers, MEDIA_TYPE)


def _describe(error: Mapping[str, Any]) -> str:
    if error["type"] == "json_invalid":
        return f"The body is not valid JSON: {error['ctx']['error']} at character {error['loc'][-1]}"
    if isinstance(error.get("input"), bytes):
        return "Send the body as JSON, with the header Content-Type: application/json"
    place = ".".join(str(step)[:80] for step in error["loc"][1:]) or error["loc"][0]
    return f"{place}: {error['msg'].removeprefix('Value error, ').rstrip('.')}"


def handle_problems(app: FastAPI) -> None:
    @app.exception_handler(MedspanError)
    async def known(_: Request, error: MedspanError) -> Response:
        headers = {"Retry-After": str(error.retry_after_seconds)} if isinstance(error, NotYet) else None
        return problem_response(error.status, error.code, error.detail, headers)

    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> Response:
        detail = "; ".join(_describe(each) for each in error.errors()[:_ERRORS_LISTED])
        return problem_response(422, "invalid_request", f"{detail}.")

    @app.exception_handler(HTTPException)
    async def refused(_: Request, error: HTTPException) -> Response:
        if isinstance(error.__cause__, MedspanError):  # FastAPI wraps whatever is raised while it reads a body
            return await known(_, error.__cause__)
        code = HTTPStatus(error.status_code).phrase.lower().replace(" ", "_")
        return problem_response(error.status_code, code, f"{error.detail}. /docs describes the calls.", error.headers)

    @app.exception_handler(Exception)
    async def unexpected(_: Request, error: Exception) -> Response:
        return problem_response(500, "internal_error", "medspan failed unexpectedly. The server's log has the cause.")
