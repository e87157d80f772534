"""Every failure as an RFC 9457 problem document."""

import json
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException
from starlette.types import Receive, Scope, Send

from app.errors import InvalidInput, MedspanError, MethodNotAllowed, Overloaded, Unauthorized, Unavailable

MEDIA_TYPE = "application/problem+json"
# Where in a request's scope its problem's code is left, for the log.
PROBLEM_CODE = "medspan.problem"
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


class ProblemResponse(Response):
    media_type = MEDIA_TYPE

    def __init__(self, error: MedspanError, status: int | None = None) -> None:
        status = status or error.status
        problem = Problem(title=HTTPStatus(status).phrase, status=status, code=error.code, detail=error.detail)
        # ASCII JSON, because a detail may repeat a lone surrogate from the request.
        super().__init__(json.dumps(dict(problem)), status, _headers(error))
        self._code = error.code

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        scope.setdefault(PROBLEM_CODE, self._code)  # After a 504, the handler's own failure reaches nobody.
        await super().__call__(scope, receive, send)


def _headers(error: MedspanError) -> dict[str, str]:
    match error:
        case Overloaded() | Unavailable():
            return {"Retry-After": str(error.retry_after_seconds)}
        case Unauthorized():
            return {"WWW-Authenticate": "Bearer"}
        case MethodNotAllowed():
            return {"Allow": error.allowed}
    return {}


def _describe(error: Mapping[str, Any]) -> str:
    if error["type"] == "json_invalid":
        return f"The body is not valid JSON: {error['ctx']['error']} at character {error['loc'][-1]}"
    if isinstance(error.get("input"), bytes):
        return "Send the body as JSON, with the header Content-Type: application/json"
    place = ".".join(str(step)[:80] for step in error["loc"][1:]) or error["loc"][0]
    return f"{place}: {error['msg'].removeprefix('Value error, ').rstrip('.')}"


def handle_problems(app: FastAPI) -> None:
    """Unexpected failures are left to the gate, which logs them."""

    @app.exception_handler(MedspanError)
    async def known(_: Request, error: MedspanError) -> Response:
        return ProblemResponse(error)

    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> Response:
        detail = "; ".join(_describe(each) for each in error.errors()[:_ERRORS_LISTED])
        return ProblemResponse(InvalidInput("invalid_request", f"{detail}."))

    @app.exception_handler(HTTPException)
    async def refused(_: Request, error: HTTPException) -> Response:
        code = HTTPStatus(error.status_code).phrase.lower().replace(" ", "_")
        return ProblemResponse(MedspanError(code, f"{error.detail}. /docs describes the calls."), error.status_code)
