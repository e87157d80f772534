"""One of a server's several processes. processes.py starts it, and hands it connections."""

import asyncio
import os
import socket
import sys
import threading
from pathlib import Path

import uvicorn

from app.api.application import create_app
from app.api.connections import WatchedConnection
from app.api.server import configure, exit_at_once, run_until_stopped
from app.api.siblings import FOLDER_VARIABLE, Siblings
from app.inference.cores import share_cores
from app.inference.devices import choose_device
from app.logs import configure_logging
from app.service import Service
from app.settings import Settings


class _HandedServer(uvicorn.Server):
    """Listens on nothing. It stops when the parent closes the channel, or dies."""

    def __init__(self, config: uvicorn.Config, channel: socket.socket) -> None:
        super().__init__(config)
        self._channel = channel
        self._opening: set[asyncio.Task[object]] = set()

    async def main_loop(self) -> None:
        loop = asyncio.get_running_loop()
        loop.add_reader(self._channel, self._receive, loop)
        await super().main_loop()
        loop.remove_reader(self._channel)
        # uvicorn must know of every connection, to close those that are idle.
        await asyncio.gather(*self._opening, return_exceptions=True)

    def _receive(self, loop: asyncio.AbstractEventLoop) -> None:
        message, descriptors, *_ = socket.recv_fds(self._channel, 1, 1)
        if not message:
            loop.remove_reader(self._channel)
            self.should_exit = True
        for descriptor in descriptors:
            task = loop.create_task(loop.connect_accepted_socket(self._protocol, socket.socket(fileno=descriptor)))
            self._opening.add(task)
            task.add_done_callback(self._opening.discard)

    def _protocol(self) -> asyncio.Protocol:
        return WatchedConnection(self.config, self.server_state, self.lifespan.state)


def main() -> None:
    settings = Settings()
    configure_logging(settings)
    share_cores(settings.processes)
    choose_device(settings.device, settings.precision)  # before two threads start CUDA at once
    siblings = Siblings(Path(os.environ[FOLDER_VARIABLE]), settings.processes)
    with Service(settings) as service:
        _ = service.library
        service.load_in_background()
        threading.Thread(target=siblings.announce, args=[service], name="announce", daemon=True).start()
        config = configure(create_app(service, siblings), settings)
        run_until_stopped(_HandedServer(config, socket.socket(fileno=sys.stdin.fileno())))
    exit_at_once()


if __name__ == "__main__":
    main()
