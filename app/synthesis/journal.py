"""A run over a whole collection, written down one document a line, so that it resumes where it was stopped."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from filelock import FileLock, Timeout

from app.answering.records import Span
from app.corpus.documents import Document
from app.errors import Conflict
from app.inference.catalogue import active_bundle
from app.settings import Settings
from app.synthesis.loading import find_generator
from app.synthesis.pipeline import Synthesiser
from app.synthesis.records import Harvest, Options, Pair


@dataclass(slots=True)
class Tally:
    documents: int = 0
    pairs: int = 0
    dropped: Counter[str] = field(default_factory=Counter)

    def add(self, harvest: Harvest) -> None:
        self.documents += 1
        self.pairs += len(harvest.pairs)
        self.dropped.update(harvest.dropped)

    def report(self) -> dict[str, Any]:
        return {"documents": self.documents, "pairs": self.pairs, "dropped": dict(self.dropped.most_common())}


def run_name(settings: Settings, options: Options, *inputs: object) -> str:
    """After everything that shapes the pairs, so that a changed run never resumes an old one."""
    bundles = [active_bundle(stage, settings) for stage in ("tagger", "terminology", "reader")]
    models = [each and each.fingerprint for each in [*bundles, find_generator(options.generator, settings)]]
    return hashlib.sha256(repr((options, models, inputs)).encode()).hexdigest()[:16]


class Journal:
    def __init__(self, settings: Settings, name: str) -> None:
        self._path = settings.data_dir / "pairs" / f"{name}.jsonl"

    def harvests(self) -> Iterator[Harvest]:
        return (_harvest(json.loads(line)) for line in self._whole_lines())

    def fill(
        self, synthesiser: Synthesiser, documents: Iterable[Document], options: Options, limit: int | None = None
    ) -> Iterator[Tally]:
        """Adds the documents that it lacks, up to `limit` in all. Gives the totals at the start and after each."""
        self._path.parent.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self._path.with_suffix(".lock")).acquire(timeout=0)
        except Timeout:
            raise Conflict(
                "already_running", "The same pairs are being written by another process. Wait for it."
            ) from None
        with lock, self._path.open("ab") as file:
            file.truncate(sum(map(len, self._whole_lines())))
            tally, done, asked = Tally(), set(), []
            for harvest in self.harvests():
                tally.add(harvest)
                done.add(harvest.document.id)
                asked += [pair.question for pair in harvest.pairs]
            yield tally
            fresh = islice((each for each in documents if each.id not in done), limit and max(limit - len(done), 0))
            for harvest in synthesiser.harvest_all(fresh, options, asked):
                file.write(json.dumps(_record(harvest)).encode() + b"\n")
                file.flush()
                tally.add(harvest)
                yield tally

    def delete(self) -> None:
        for path in (self._path, self._path.with_suffix(".lock")):
            path.unlink(missing_ok=True)

    def _whole_lines(self) -> Iterator[bytes]:
        """A kill can leave half a line at the end."""
        if self._path.exists():
            with self._path.open("rb") as file:
                yield from (line for line in file if line.endswith(b"\n"))


def _record(harvest: Harvest) -> dict[str, Any]:
    """With its text, so that the offsets stay true whatever happens to the collection."""
    document = harvest.document
    pairs = [
        [pair.question, (pair.answer.start, pair.answer.end), (pair.context.start, pair.context.end), pair.score]
        for pair in harvest.pairs
    ]
    return {"document": [document.id, document.text, document.title], "pairs": pairs, "dropped": harvest.dropped}


def _harvest(record: dict[str, Any]) -> Harvest:
    document = Document(*record["document"])
    pairs = [
        Pair(question, Span(document, "text", *answer), Span(document, "text", *context), score)
        for question, answer, context, score in record["pairs"]
    ]
    return Harvest(document, pairs, Counter(record["dropped"]))
