"""Calls to NCBI's E-utilities: paced, retried, and with the API key kept out of logs and errors."""

import threading
import time
from collections.abc import Callable
from typing import TypeVar

import httpx

from app.errors import InvalidInput, Unavailable
from app.settings import Settings

Parsed = TypeVar("Parsed")

# NCBI allows 3 requests a second, or 10 with a key. The margin is for jitter on the way there.
INTERVAL_SECONDS = 0.36
KEYED_INTERVAL_SECONDS = 0.11
RETRY_WAITS_SECONDS = (1.0, 2.0, 4.0, 8.0, 16.0)
_LONGEST_RETRY_AFTER_SECONDS = 120


class BadReply(Exception):
    """NCBI reports some passing faults inside a 200 reply, so a parser raises this to have the call made again."""


class _Pace:
    """NCBI counts by address or key, so every import in the process shares one."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._last = float("-inf")

    def wait(self, interval: float) -> None:
        with self._lock:
            time.sleep(max(0, self._last + interval - time.monotonic()))
            self._last = time.monotonic()


_pace = _Pace()


class EUtilities:
    def __init__(self, settings: Settings) -> None:
        self._url = settings.ncbi_url
        self._key = settings.ncbi_api_key.get_secret_value().strip() if settings.ncbi_api_key else ""
        identity = {"db": "pubmed", "tool": "medspan", "email": settings.ncbi_email, "api_key": self._key}
        self._identity = {name: value for name, value in identity.items() if value}
        self._client = httpx.Client(timeout=httpx.Timeout(120, connect=10))

    def close(self) -> None:
        self._client.close()

    def call(self, utility: str, parameters: dict[str, str], parse: Callable[[bytes], Parsed]) -> Parsed:
        for wait in (*RETRY_WAITS_SECONDS, 0):
            _pace.wait(KEYED_INTERVAL_SECONDS if self._key else INTERVAL_SECONDS)
            try:
                # A POST takes long queries and id lists, and keeps the key out of the URL, which httpx logs.
                reply = self._client.post(f"{self._url}/{utility}.fcgi", data=self._identity | parameters)
                if reply.status_code == 200:
                    return parse(reply.content)
                self._refuse_if_final(reply)
                fault = f"HTTP {reply.status_code}"
                if wait and (asked := reply.headers.get("Retry-After", "")).isdecimal():
                    wait = max(wait, min(int(asked), _LONGEST_RETRY_AFTER_SECONDS))
            except (httpx.HTTPError, BadReply) as error:
                fault = str(error) or type(error).__name__
            time.sleep(wait)
        raise Unavailable(
            "pubmed_unavailable",
            f"PubMed failed {len(RETRY_WAITS_SECONDS) + 1} times in a row ({self._without_key(fault)[:200]}). "
            "Check the network and run the import again.",
        )

    def _refuse_if_final(self, reply: httpx.Response) -> None:
        if reply.status_code in (408, 429) or reply.is_server_error:
            return
        if "API key" in reply.text:
            # Its reply repeats the key.
            raise InvalidInput("invalid_ncbi_api_key", "NCBI refused the API key. Check MEDSPAN_NCBI_API_KEY.")
        # Under load NCBI also answers 400 to requests that it serves a moment later.
        if reply.status_code != 400:
            detail = f"PubMed refused the request (HTTP {reply.status_code}). Check any proxy, and MEDSPAN_NCBI_URL."
            raise Unavailable("pubmed_unavailable", detail)

    def _without_key(self, message: str) -> str:
        return message.replace(self._key, "***") if self._key else message
