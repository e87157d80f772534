"""Reading a large JSON body without holding up other requests."""

import asyncio
import json
from collections.abc import Callable, Coroutine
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


class LargeBodyRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_yielding(request: Request) -> Response:
            return await handle(_YieldingRequest(request.scope, request.receive))

        return handle_yielding
