"""Collections' indexes in OpenSearch, which every host shares."""

import zlib
from contextlib import AbstractContextManager
from uuid import uuid4

from app.corpus import engine
from app.corpus.database import Database
from app.corpus.engine import Written
from app.corpus.filters import Filters
from app.corpus.opensearch.bodies import bulk_bodies, index_body, search_body
from app.corpus.opensearch.cluster import Cluster
from app.settings import Settings

_WRITE_SECONDS = 120
# How long the cluster may wait for its manager before it gives up.
_MANAGER_WAIT = "5s"
_SUPERSEDED = 409


class OpenSearch:
    is_shared = True

    def __init__(self, settings: Settings, database: Database) -> None:
        self._cluster = Cluster(settings)
        self._settings = settings
        self._database = database

    def index(self, name: str) -> "RemoteIndex":
        return RemoteIndex(self._cluster, self._settings, name)

    def lock(self, name: str, wait_seconds: float) -> AbstractContextManager[None]:
        return self._database.lock(name, wait_seconds)

    def local_names(self) -> set[str]:
        return set()

    def drop(self, name: str) -> None:
        self.index(name).drop()

    def check(self) -> None:
        self._cluster.call("GET", "/medspan-check*/_alias", local="true")

    def close(self) -> None:
        self._cluster.close()


class RemoteIndex:
    """An alias names the generation in use. The revision reached is the version of an empty document in it, so it is
    lost, copied and restored together with the rest."""

    def __init__(self, cluster: Cluster, settings: Settings, name: str) -> None:
        self.revision: int | None = None
        self._cluster = cluster
        self._settings = settings
        self._stem = f"medspan-{name}"
        self._alias = f"{self._stem}-v{engine.INDEX_FORMAT}"

    def refresh(self) -> None:
        state = self._cluster.call("GET", f"/{self._alias}/_doc/revision")
        self.revision = state["_version"] if state else None

    def rebuild(self, written: Written, revision: int) -> None:
        self.drop(keep_live=True)
        generation = f"{self._stem}-{uuid4().hex[:12]}"
        draft = f"{generation}-draft"
        self._manage("PUT", f"/{generation}", index_body(self._settings, draft))
        self._write(draft, written, [], revision)
        swap = [{"remove_index": {"index": name}} for name in self._generations() if name != generation]
        self._manage("POST", "/_aliases", {"actions": [{"add": {"index": generation, "alias": self._alias}}, *swap]})
        self.refresh()

    def update(self, written: Written, removed: list[int], revision: int) -> None:
        self._write(self._alias, written, removed, revision)
        self.revision = revision

    def search(self, terms: list[str], top_k: int, filters: Filters | None) -> list[tuple[int, float]] | None:
        reply = self._cluster.call(
            "POST",
            f"/{self._alias}/_search",
            search_body(terms, top_k, filters),
            # Without it, each shard would weigh terms by its own documents.
            search_type="dfs_query_then_fetch",
            allow_partial_search_results="false",
            # Copies of a shard merge deletions away at different times, so a query keeps to the same ones.
            preference=str(zlib.crc32(" ".join(terms).encode())),
        )
        if reply is None:
            self.revision = None
            return None
        return [(hit["sort"][1], hit["sort"][0]) for hit in reply["hits"]["hits"]]

    def drop(self, keep_live: bool = False) -> None:
        for name, aliases in self._generations().items():
            if not (keep_live and self._alias in aliases):
                self._manage("DELETE", f"/{name}")

    def _generations(self) -> dict[str, dict[str, object]]:
        found = self._cluster.call("GET", f"/{self._stem}-*/_alias") or {}
        return {name: each["aliases"] for name, each in found.items()}

    def _manage(self, method: str, path: str, body: object = None) -> None:
        self._cluster.call(method, path, body, _WRITE_SECONDS, cluster_manager_timeout=_MANAGER_WAIT)

    def _write(self, alias: str, written: Written, removed: list[int], revision: int) -> None:
        for body in bulk_bodies(written, removed, revision):
            self._bulk(alias, body)
        refreshed = self._cluster.call("POST", f"/{alias}/_refresh", None, _WRITE_SECONDS)
        if not refreshed or refreshed["_shards"]["failed"]:
            raise self._cluster.failure(503, None)
        self._bulk(
            alias, f'{{"index":{{"_id":"revision","version":{revision},"version_type":"external_gte"}}}}\n{{}}\n'
        )

    def _bulk(self, alias: str, body: str) -> None:
        # Were the index deleted meanwhile, a plain write would make a new one without the mapping.
        options = {"require_alias": "true", "filter_path": "errors,items.*.error,items.*.status"}
        reply = self._cluster.call("POST", f"/{alias}/_bulk", body, _WRITE_SECONDS, **options)
        if reply is None:
            raise self._cluster.failure(404, None)
        for item in reply["items"] if reply["errors"] else ():
            (outcome,) = item.values()
            if "error" in outcome and outcome["status"] != _SUPERSEDED:
                raise self._cluster.failure(outcome["status"], outcome)
