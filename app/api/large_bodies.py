"""Reading a large JSON body without holding up other requests."""

import asyncio
import inspect
import json
from collections.abc import Callable, Coroutine
from functools import wraps
from typing import Any

from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.routing import APIRoute
from starlette.types import Message, Send


async def off_the_event_loop(respond: Callable[[Send], Coroutine[Any, Any, None]], send: Send) -> None:
    """FastAPI parses and validates on its event loop, so this gives it one of its own, on a thread."""
    messages: list[Message] = []

    async def keep(message: Message) -> None:
        messages.append(message)

    await run_in_threadpool(lambda: asyncio.run(respond(keep)))
    for message in messages:
        await send(message)


class _YieldingRequest(Request):
    async def json(self) -> Any:
        # The parser keeps the interpreter lock from start to end, unless it has Python code to call.
        return json.loads(await self.body(), object_hook=lambda fields: fields)


def _on_a_thread(endpoint: Callable[..., Any]) -> Callable[..., Any]:
    """FastAPI would do this too, and then go to a thread once more, just to check the response's type."""

    @wraps(endpoint)
    async def run(**arguments: Any) -> Any:
        return await run_in_threadpool(endpoint, **arguments)

    return endpoint if inspect.iscoroutinefunction(endpoint) else run


class LargeBodyRoute(APIRoute):
    def __init__(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        super().__init__(path, _on_a_thread(endpoint), **options)

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_yielding(request: Request) -> Response:
            return await handle(_YieldingRequest(request.scope, request.receive))

        return handle_yielding
