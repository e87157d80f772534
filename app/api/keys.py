"""API keys: one that may do anything, and one that may only ask and read."""

import hmac
from hashlib import sha256
from typing import Any

from fastapi import FastAPI
from starlette.datastructures import Headers

from app.api.calls import Permission, policy_of
from app.errors import Forbidden, Unauthorized
from app.settings import Settings

_SCHEME = "key"


class Keys:
    def __init__(self, settings: Settings) -> None:
        keys = {Permission.READ: settings.read_key, Permission.CHANGE: settings.api_key}
        # Digests are all of one length, so comparing them does not give away a key's.
        self._digests = {each: sha256(key.get_secret_value().encode()).digest() for each, key in keys.items() if key}

    def check(self, headers: Headers, needed: Permission) -> None:
        if not self._digests or needed == Permission.OPEN:
            return
        scheme, _, key = headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not key.strip():
            raise Unauthorized("key_required", "This server needs a key. Send the header Authorization: Bearer KEY.")
        offered = sha256(key.strip().encode("latin-1")).digest()
        granted = [each for each, digest in self._digests.items() if hmac.compare_digest(offered, digest)]
        if not granted:
            raise Unauthorized("wrong_key", "That is not a key of this server. Ask whoever runs it for one.")
        if max(granted) < needed:
            raise Forbidden("read_only_key", "This key may ask and read, but not change. That needs the full key.")


def describe_keys(app: FastAPI) -> None:
    """Marks the calls that need a key in the OpenAPI document, which gives Swagger UI its Authorize button."""
    plain = app.openapi

    def with_keys() -> dict[str, Any]:
        document = plain()
        document["components"]["securitySchemes"] = {_SCHEME: {"type": "http", "scheme": "bearer"}}
        for route, operations in document["paths"].items():
            for method, operation in operations.items():
                if policy_of(method.upper(), route).permission != Permission.OPEN:
                    operation["security"] = [{_SCHEME: []}]
        return document

    app.openapi = with_keys  # type: ignore[method-assign]
