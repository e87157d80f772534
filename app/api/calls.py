"""What a request needs, told from its method and path alone: a permission, and a lane to wait in."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from http import HTTPMethod

from fastapi.routing import iter_route_contexts
from starlette.routing import BaseRoute, Mount, get_route_path
from starlette.types import Scope

from app.api.lanes import LaneName

LARGE_BODY_BYTES = 256 * 2**10


class Permission(IntEnum):
    OPEN = 0
    READ = 1
    CHANGE = 2


@dataclass(frozen=True, slots=True)
class Policy:
    permission: Permission
    lane: LaneName | None
    # A question with a longer body than this is bulk work.
    bulk_over_bytes: int = LARGE_BODY_BYTES
    streams_its_body: bool = False

    def lane_for(self, body_bytes: int) -> LaneName:
        assert self.lane
        return "long_questions" if self.lane == "questions" and body_bytes > self.bulk_over_bytes else self.lane


_OPEN = Policy(Permission.OPEN, None)
_QUESTION = Policy(Permission.READ, "questions")
_READ = Policy(Permission.READ, "reads")
_DOWNLOAD = Policy(Permission.READ, "transfers")
_CHANGE = Policy(Permission.CHANGE, "changes")

# A GET that is not here reads, and any other call changes. Mounted folders hold static files, and are open.
_POLICIES = {
    "GET /": _OPEN,
    "GET /docs": _OPEN,
    "GET /openapi.json": _OPEN,
    "GET /health": _OPEN,
    "GET /ready": _OPEN,
    "GET /metrics": Policy(Permission.READ, None),
    "GET /models": _QUESTION,  # It waits for the models, as a question does.
    "POST /answer": _QUESTION,
    "POST /retrieve": _QUESTION,
    "POST /select": _QUESTION,
    "POST /rerank": _QUESTION,
    "POST /extract": Policy(Permission.READ, "questions", bulk_over_bytes=16 * 2**10),  # The reader gets every word.
    "POST /answer/batch": Policy(Permission.READ, "batches"),
    "POST /generate-qa": Policy(Permission.READ, "generation"),
    "GET /collections/{name}/export": _DOWNLOAD,
    "GET /jobs/{id}/result": _DOWNLOAD,
    "POST /collections/{name}/imports": Policy(Permission.CHANGE, "transfers", streams_its_body=True),
}


def policy_of(method: str, route: str) -> Policy:
    return _POLICIES.get(f"{method} {route}") or (_READ if method == "GET" else _CHANGE)


@dataclass(frozen=True, slots=True)
class Call:
    """`method` and `route` come from short lists, and hold nothing that the client wrote."""

    method: str
    route: str
    policy: Policy | None
    allowed_methods: frozenset[str] = frozenset()


class Calls:
    def __init__(self, routes: Sequence[BaseRoute]) -> None:
        self._routes = [
            (each.path_regex, each.path_format or "", each.methods or {"GET"}, isinstance(each.original_route, Mount))
            for each in iter_route_contexts(routes)
        ]

    def find(self, scope: Scope) -> Call:
        """The first match, as the router takes it. A call that does not exist has no policy."""
        method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "OTHER"
        wanted = "GET" if method == "HEAD" else method
        path = get_route_path(scope)
        nearest, allowed = "other", set[str]()
        for pattern, route, methods, is_mount in self._routes:
            if pattern.match(path):
                if wanted in methods:
                    return Call(method, route, _OPEN if is_mount else policy_of(wanted, route))
                nearest, allowed = route, allowed | methods
        return Call(method, nearest, None, frozenset(allowed))
