"""Takes a request through its lane: refuses it, queues it, runs it, and gives it up when nobody is waiting."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Send

from app.api.body_limit import MAX_STORED_VALUES, MAX_VALUES, Bodies, check_shape
from app.api.calls import LARGE_BODY_BYTES, Permission, Policy
from app.api.exchange import Exchange
from app.api.lanes import Lane, LaneName
from app.api.large_bodies import off_the_event_loop
from app.errors import MedspanError, TimedOut, Unavailable
from app.inference.urgency import Work, current_work
from app.service import Service


class Admission:
    def __init__(self, app: ASGIApp, service: Service, lanes: dict[LaneName, Lane]) -> None:
        self._app = app
        self._service = service
        self._lanes = lanes
        self._bodies = Bodies()

    async def serve(self, exchange: Exchange, policy: Policy) -> None:
        lane = self._lanes[policy.lane_for(exchange.declared_bytes)]
        lane.check_room()
        if policy.streams_its_body:
            stream = partial(self._app, exchange.scope, exchange.receive, exchange.send)
            await self._supervise(stream, exchange, policy, lane, departure=asyncio.Future())
            return
        # The body comes first, so that a slow client holds neither a slot nor a place in the queue.
        async with self._bodies.read(exchange) as body:
            departure = asyncio.ensure_future(exchange.receive())
            try:
                handle = partial(self._handle, exchange, policy, body, departure)
                await self._supervise(handle, exchange, policy, self._lanes[policy.lane_for(len(body))], departure)
            finally:
                departure.cancel()

    async def _supervise(
        self,
        handle: Callable[[], Awaitable[None]],
        exchange: Exchange,
        policy: Policy,
        lane: Lane,
        departure: asyncio.Future[Any],
    ) -> None:
        work = Work(lane.is_bulk)
        task = asyncio.create_task(_in_turn(handle, exchange, lane, work))
        try:
            await asyncio.wait([task, departure], timeout=lane.deadline_seconds, return_when=asyncio.FIRST_COMPLETED)
            if task.done() or exchange.status:
                return await task
            if exchange.queued_seconds is None:
                raise ClientDisconnect if departure.done() else lane.overloaded()
            if policy.permission == Permission.CHANGE:
                return await task  # A change that has begun ends, so that a 504 never hides one.
            work.is_abandoned = True
            if not departure.done():
                await exchange.refuse(self._too_late(lane))
            exchange.hang_up()
            await task  # Its slot stays taken until its thread has stopped.
        finally:
            work.is_abandoned = True
            task.cancel()

    def _too_late(self, lane: Lane) -> MedspanError:
        try:
            self._service.check_ready()
        except Unavailable as not_ready:
            return not_ready
        detail = f"The request was not done within {lane.deadline_seconds:g} s. Send less at once, or start a job."
        return TimedOut("deadline_passed", detail)

    async def _handle(self, exchange: Exchange, policy: Policy, body: bytes, departure: Awaitable[Message]) -> None:
        async def run(send: Send) -> None:
            check_shape(body, MAX_STORED_VALUES if policy.permission == Permission.CHANGE else MAX_VALUES)
            await self._app(exchange.scope, _replay(body, departure), send)

        if len(body) > LARGE_BODY_BYTES and exchange.scope["method"] == "POST":
            await off_the_event_loop(run, exchange.send)
        else:
            await run(exchange.send)


async def _in_turn(handle: Callable[[], Awaitable[None]], exchange: Exchange, lane: Lane, work: Work) -> None:
    arrived = time.perf_counter()
    current_work.set(work)
    async with lane.turn():
        exchange.queued_seconds = time.perf_counter() - arrived
        await handle()


def _replay(body: bytes, departure: Awaitable[Message]) -> Receive:
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def receive() -> Message:
        return unread.pop() if unread else await asyncio.shield(departure)

    return receive
