"""Stands between medspan and a real server, to be unplugged, to hang, or to add TLS and a password."""

import select
import socket
import threading
from contextlib import suppress
from urllib.parse import urlsplit


class Relay:
    def __init__(self, url, tls=None, required=b""):
        self._target, self._tls, self._required = urlsplit(url), tls, required
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = url.replace(f":{self._target.port}", f":{self._listener.getsockname()[1]}")
        self.is_up = True
        self.is_hung = False
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self):
        self.is_up = False
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                threading.Thread(target=self._pass_on, args=self._listener.accept()[:1], daemon=True).start()

    def _pass_on(self, accepted):
        with (
            suppress(OSError),
            self._tls.wrap_socket(accepted, server_side=True) if self._tls else accepted as client,
            socket.create_connection((self._target.hostname, self._target.port)) as server,
        ):
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            required = self._required
            while True:
                source = select.select([client, server], [], [])[0][0]
                if not (data := source.recv(1 << 16)) or not self.is_up:
                    return
                if self.is_hung:
                    continue
                if required not in data:
                    client.sendall(b"HTTP/1.1 401 Unauthorized\r\nContent-Length: 0\r\n\r\n")
                    return
                required = b""
                (server if source is client else client).sendall(data)
