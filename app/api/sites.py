"""Keeps other sites' pages away from the server, which a visitor's own browser could otherwise reach for them."""

import ipaddress
import re

from starlette.datastructures import Headers
from starlette.types import Scope

from app.errors import Forbidden
from app.settings import Settings

_PORT = re.compile(r":\d+$")
_REMEDY = "Behind a proxy, put its public name in MEDSPAN_ALLOWED_HOSTS."


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _name_in(address: str) -> str:
    return _PORT.sub("", address.strip().rpartition("://")[2].rstrip("/")).strip("[]").lower()


class Sites:
    def __init__(self, settings: Settings) -> None:
        self._allowed = set(filter(None, map(_name_in, settings.allowed_hosts.split(","))))
        # A page that points its own name at this machine has no key to send.
        self._takes_any_host = settings.needs_key and not self._allowed

    def check(self, scope: Scope, headers: Headers, is_open: bool) -> None:
        host = headers.get("host", "localhost").lower()
        if not self._takes_any_host and not self._is_own(_name_in(host), scope):
            raise Forbidden("foreign_host", f"This server does not answer to that Host. {_REMEDY}")
        if self._is_another_sites(headers, host, is_open):
            raise Forbidden("foreign_origin", f"Another site's page may not call this server. {_REMEDY}")

    def _is_own(self, name: str, scope: Scope) -> bool:
        listening_address = (scope.get("server") or [None])[0]
        return name == listening_address or name in self._allowed or is_loopback(name)

    def _is_another_sites(self, headers: Headers, host: str, is_open: bool) -> bool:
        origin, site = headers.get("origin"), headers.get("sec-fetch-site")
        if site in ("cross-site", "same-site"):
            # An image or a script comes with no Origin. So does a link, which may lead to the page.
            return origin is not None or not is_open
        if origin is None or site == "same-origin":
            return False
        return origin.partition("://")[2].lower() != host and _name_in(origin) not in self._allowed
