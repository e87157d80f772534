"""Writes through the API, remembers what was acknowledged, and afterwards holds the store to it."""

import json
import random
import time
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, field
from itertools import count
from typing import Any

import httpx

from app.corpus.library import Library
from app.errors import Unavailable
from app.settings import Settings
from benchmarks.tables import table

COLLECTION = "written"
_DOCUMENTS = f"/collections/{COLLECTION}/documents"
_COMMON_WORD = "insulin"
_BROKEN_EVERY = 100
_PATIENCE_SECONDS = 900


@dataclass
class Ledger:
    acknowledged: int = 0
    unacknowledged: int = 0
    # Each text ends in a number of its own. A write with no reply may or may not have happened; None is absent.
    _allowed: dict[str, set[int | None]] = field(default_factory=dict)
    _written: dict[int, str] = field(default_factory=dict)
    _untouched: list[str] = field(default_factory=list)
    _records_by_job: dict[str, int] = field(default_factory=dict)
    _numbers: "count[int]" = field(default_factory=lambda: count(1))
    _choice: random.Random = field(default_factory=lambda: random.Random(0))

    def write(self, client: httpx.Client, padding: int = 0) -> httpx.Response | None:
        """Adds a document, or replaces or deletes an earlier one. None if no reply came."""
        action = self._choice.choice(["add", "add", "replace", "delete"]) if self._untouched else "add"
        number = next(self._numbers)
        name = f"w{number}" if action == "add" else self._untouched.pop()
        outcome = None if action == "delete" else number
        self._allowed.setdefault(name, {None}).add(outcome)
        self._written[number] = name
        reply = None
        with suppress(httpx.TransportError):
            document = {"id": name, "text": f"{_COMMON_WORD} {'padding ' * padding}{number}"}
            if outcome:
                reply = client.post(_DOCUMENTS, json={"documents": [document]})
            else:
                reply = client.delete(f"{_DOCUMENTS}/{name}")
        if reply is not None and reply.is_success:
            self._allowed[name] = {outcome}
            self._untouched += [name] if action == "add" else []
            self.acknowledged += 1
        else:
            self.unacknowledged += 1
        return reply

    def start_import(self, client: httpx.Client, records: int) -> str:
        """The job's address. Some of the file's lines are broken, so that it has a result to get right as well."""
        names = (f"i{len(self._records_by_job)}-{line}" for line in range(records))
        lines = [json.dumps({"id": name, "text": f"{_COMMON_WORD} imported"}) for name in names]
        lines[_BROKEN_EVERY - 1 :: _BROKEN_EVERY] = "{" * (records // _BROKEN_EVERY)
        reply = client.post(f"/collections/{COLLECTION}/imports", files={"file": ("a.jsonl", "\n".join(lines))})
        self._records_by_job[address := reply.raise_for_status().headers["Location"]] = records
        return address

    def audit(self, client: httpx.Client, settings: Settings) -> list[tuple[str, object]]:
        """Rows for the table. Raises unless every promise was kept."""
        wait_for(lambda: all(is_finished(client, job) for job in self._records_by_job))
        with closing(Library(settings)) as library:
            collection = library.collection(COLLECTION)
            texts = {document.id: document.text for document in library.documents(COLLECTION)}
            stored = {name: int(text.split()[-1]) for name, text in texts.items() if name in self._allowed}

            def found(query: object, most: int = 2) -> list[str]:
                return [hit.document.id for hit in library.search(COLLECTION, str(query), most)]

            # Asked directly, because a search hides an entry that SQL lacks.
            entries = len(library.indexes.search(collection, _COMMON_WORD, len(texts) + 1000, None))
            differences = abs(entries - len(texts)) + len(set(texts) - set(found(_COMMON_WORD, len(texts))))
            differences += sum(found(n) != [name] * (stored.get(name) == n) for n, name in self._written.items())
        imported = sum(records - records // _BROKEN_EVERY for records in self._records_by_job.values())
        lost = sum(stored.get(name) not in allowed for name, allowed in self._allowed.items())
        faults = {
            "Acknowledged writes lost or undone": lost,
            "Imported documents missing or doubled": abs(len(texts) - len(stored) - imported),
            "Differences between SQL and the index": differences + abs(collection.documents - len(texts)),
            "Jobs not finished exactly once": sum(not self._is_exact(client, job) for job in self._records_by_job),
        }
        if any(faults.values()):
            raise Unavailable("promise_broken", table(["Fault", "Count"], faults.items()))
        return [
            ("Writes acknowledged; refused or cut off", f"{self.acknowledged:,}; {self.unacknowledged:,}"),
            ("Import jobs; their documents", f"{len(self._records_by_job)}; {imported:,}"),
            *faults.items(),
        ]

    def _is_exact(self, client: httpx.Client, job: str) -> bool:
        records, report = self._records_by_job[job], client.get(f"{job}/result").json()
        broken = [f"a.jsonl, line {line}" for line in range(_BROKEN_EVERY, records + 1, _BROKEN_EVERY)]
        found = (client.get(job).json()["status"], report["added"], [skip["place"] for skip in report["skipped"]])
        return report["records"] == records and found == ("succeeded", records - len(broken), broken)


def is_finished(client: httpx.Client, job: str) -> bool:
    return client.get(job).json()["status"] not in ("queued", "running")


def wait_for(condition: Callable[[], Any], every_seconds: float = 0.2) -> float:
    """The seconds that it took."""
    started = time.monotonic()
    while not condition():
        if time.monotonic() - started > _PATIENCE_SECONDS:
            raise Unavailable("benchmark_stalled", f"Nothing changed in {_PATIENCE_SECONDS} s.")
        time.sleep(every_seconds)
    return time.monotonic() - started


def expect(holds: object, promise: str) -> None:
    if not holds:
        raise Unavailable("promise_broken", f"This did not hold: {promise}.")
