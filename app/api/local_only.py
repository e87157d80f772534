"""Keeps other sites' pages away from a server on loopback, which a visitor's own browser could otherwise reach."""

import ipaddress
import re

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from app.api.problems import problem_response

_PORT = re.compile(r":\d+$")


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class LocalOnly:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        handler = self._app
        if scope["type"] == "http":
            headers = Headers(scope=scope)
            host, origin = headers.get("host", "localhost"), headers.get("origin")
            if not is_loopback(_PORT.sub("", host)):
                detail = "This server answers to localhost only. A proxy in front of it must send that as the Host."
                handler = problem_response(403, "foreign_host", detail)
            elif origin is not None and origin.partition("://")[2] != host:
                handler = problem_response(403, "foreign_origin", "Another site's page may not call this server.")
        await handler(scope, receive, send)
