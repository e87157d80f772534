"""Requests to an OpenSearch cluster, which go to whichever of its nodes answers."""

import logging
import re
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from app.corpus.addresses import import_client, split_credentials
from app.corpus.disk import disk_full
from app.errors import InvalidInput, Outage, Unavailable
from app.settings import Settings

_CONNECT_SECONDS = 2
_QUICK_SECONDS = 10
_DEAD_NODE_SECONDS = 2


class Cluster:
    def __init__(self, settings: Settings) -> None:
        assert settings.search_url
        self._client = import_client("opensearchpy", "opensearch", "MEDSPAN_SEARCH_URL")
        # It would log a traceback for each failed try, and the query or documents with it.
        for name in ("opensearch", "opensearchpy.trace"):
            logging.getLogger(name).setLevel(logging.ERROR)
        nodes, credentials = parse_nodes(settings.search_url.get_secret_value())
        if settings.search_ca_file and not settings.search_ca_file.is_file():
            raise InvalidInput("invalid_setting", f"MEDSPAN_SEARCH_CA_FILE: there is no {settings.search_ca_file}.")
        self.place = "OpenSearch at " + ", ".join(f"{node['host']}:{node['port']}" for node in nodes)
        self._transport = self._client.Transport(
            nodes,
            http_auth=credentials,
            ca_certs=settings.search_ca_file and str(settings.search_ca_file),
            pool_maxsize=16,
            max_retries=len(nodes) - 1,
            retry_on_timeout=True,
            dead_timeout=_DEAD_NODE_SECONDS,
        )

    def call(self, method: str, path: str, body: Any = None, seconds: float = _QUICK_SECONDS, **options: str) -> Any:
        """The reply, or None if what the path names does not exist."""
        from urllib3 import Timeout

        try:
            timeout = Timeout(connect=_CONNECT_SECONDS, read=seconds)
            return self._transport.perform_request(method, path, options, body, timeout)
        except self._client.NotFoundError:
            return None
        except self._client.ConnectionError as error:
            trust = ", and MEDSPAN_SEARCH_CA_FILE" if isinstance(error, self._client.SSLError) else ""
            cause = re.sub(r"^\w+\(host=.*?\): |<.*?>: ", "", str(error.error))
            detail = f"Cannot reach {self.place}: {cause}. Check the cluster and MEDSPAN_SEARCH_URL{trust}."
            raise Outage("search_unavailable", detail) from None
        except self._client.TransportError as error:
            raise self.failure(error.status_code, error.info) from None
        except self._client.SerializationError:
            raise Outage("search_unavailable", f"What answers as {self.place} is something else.") from None

    def failure(self, status: int, reply: Any) -> Unavailable:
        """Names the error's type alone, as its reason may quote a query or a document."""
        cause = f"HTTP {status}"
        with suppress(KeyError, TypeError, IndexError):
            cause = reply["error"]["type"]
            cause = reply["error"]["root_cause"][0]["type"]
        if "flood-stage watermark" in str(reply):
            return disk_full(self.place)
        if status in (401, 403):
            detail = f"{self.place} refused ({cause}). Check MEDSPAN_SEARCH_URL's user, and its rights on medspan-*."
            return Outage("search_unavailable", detail)
        if status == 400:
            return Unavailable("index_unavailable", f"{self.place} refused ({cause}). Its log has the reason.")
        return Outage("search_unavailable", f"{self.place} failed ({cause}). Check the cluster's health; retry.")

    def close(self) -> None:
        self._transport.close()


def parse_nodes(urls: str) -> tuple[list[dict[str, Any]], tuple[str, str] | None]:
    """The credentials in any of the URLs serve for all."""
    nodes, credentials = [], None
    for url in re.split(r"[,\s]+(?=https?://)", urls.strip(", \n"), flags=re.IGNORECASE):
        bare, user, password = split_credentials(url)
        credentials = credentials or ((user, password or "") if user else None)
        try:
            parts = urlsplit(bare)
            usual_port = {"http": 80, "https": 443}[parts.scheme]
            if not parts.hostname or parts.query or re.search(r"[@,\s]", bare):
                raise ValueError
            node = {"host": parts.hostname, "port": parts.port or usual_port, "url_prefix": parts.path.rstrip("/")}
        except (KeyError, ValueError):
            detail = (
                "MEDSPAN_SEARCH_URL must be http://HOST:PORT or https://USER:PASSWORD@HOST:PORT; put commas between."
            )
            raise InvalidInput("invalid_setting", detail) from None
        nodes.append(node | {"use_ssl": parts.scheme == "https"})
    return nodes, credentials
