"""The one middleware: who may call, when the call runs, and what is recorded of it."""

import asyncio
import logging
import time
from collections.abc import Sequence

from starlette.requests import ClientDisconnect
from starlette.routing import BaseRoute
from starlette.types import ASGIApp, Receive, Scope, Send

from app.api.admission import Admission
from app.api.calls import Call, Calls, Permission
from app.api.exchange import Exchange
from app.api.keys import Keys
from app.api.lanes import make_lanes
from app.api.metrics import Metrics
from app.api.problems import PROBLEM_CODE
from app.api.sites import Sites
from app.errors import MedspanError, MethodNotAllowed, Unavailable
from app.logs import request_id
from app.service import Service

_CLIENT_LEFT = 499  # as nginx logs it

log = logging.getLogger(__name__)


class Gate:
    def __init__(self, app: ASGIApp, service: Service, routes: Sequence[BaseRoute], metrics: Metrics) -> None:
        self._app = app
        self._metrics = metrics
        self._calls = Calls(routes)
        self._sites = Sites(service.settings)
        self._keys = Keys(service.settings)
        self._admission = Admission(app, service, make_lanes(service.settings, metrics))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        started, exchange, call = time.perf_counter(), Exchange(scope, receive, send), self._calls.find(scope)
        request_id.set(exchange.id)
        try:
            await self._serve(exchange, call)
        except ClientDisconnect:
            pass
        except (Exception, asyncio.CancelledError) as error:
            if exchange.status:
                raise  # The server drops the connection, so that a download cut short is not taken for whole.
            await exchange.refuse(_as_known(error))
        finally:
            self._record(exchange, call, time.perf_counter() - started)

    async def _serve(self, exchange: Exchange, call: Call) -> None:
        needed = call.policy.permission if call.policy else Permission.READ
        self._sites.check(exchange.scope, exchange.headers, is_open=needed == Permission.OPEN)
        if call.allowed_methods:
            raise MethodNotAllowed(call.allowed_methods)
        self._keys.check(exchange.headers, needed)
        if call.policy and call.policy.lane:
            await self._admission.serve(exchange, call.policy)
        else:
            await self._app(exchange.scope, exchange.receive, exchange.send)

    def _record(self, exchange: Exchange, call: Call, seconds: float) -> None:
        status, queued = exchange.status or _CLIENT_LEFT, exchange.queued_seconds
        self._metrics.record_request(call.method, call.route, status, seconds, queued)
        is_routine = call.policy and not call.policy.lane and (status < 400 or status == Unavailable.status)
        fields = {
            "method": call.method,
            "route": call.route,
            "status": status,
            "code": exchange.scope.get(PROBLEM_CODE) if exchange.status else None,
            "ms": round(seconds * 1000, 1),
            "queued_ms": None if queued is None else round(queued * 1000, 1),
            "client": (exchange.scope.get("client") or [None])[0],
        }
        log.log(logging.DEBUG if is_routine else logging.INFO, "request", extra={"fields": fields})


def _as_known(error: BaseException) -> MedspanError:
    if isinstance(error, MedspanError):
        return error
    if isinstance(error, asyncio.CancelledError):
        return Unavailable("shutting_down", "The server stopped before the request was done. Send it again.")
    log.error("Unexpected failure", exc_info=error)
    return MedspanError("internal_error", "medspan failed unexpectedly. The server's log has it, by X-Request-ID.")
