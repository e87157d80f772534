"""A run over a whole collection that carries on from what it has saved, wherever that is kept."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import TYPE_CHECKING, Any

from app.answering.records import Span
from app.corpus.documents import Document
from app.synthesis.records import Harvest, Options, Pair

if TYPE_CHECKING:
    from app.synthesis.pipeline import Synthesiser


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


def resume(
    saved: Iterable[Harvest],
    synthesiser: "Synthesiser",
    documents: Iterable[Document],
    options: Options,
    limit: int | None,
) -> tuple[Tally, Iterator[Harvest]]:
    """The totals so far, and the harvests of the documents not yet done, up to `limit` in all."""
    tally, done, asked = Tally(), set(), []
    for harvest in saved:
        tally.add(harvest)
        done.add(harvest.document.id)
        asked += [pair.question for pair in harvest.pairs]
    fresh = islice((each for each in documents if each.id not in done), limit and max(limit - len(done), 0))
    return tally, synthesiser.harvest_all(fresh, options, asked)


def to_record(harvest: Harvest) -> dict[str, Any]:
    """With its text, so that the offsets stay true whatever happens to the collection."""
    document = harvest.document
    pairs = [
        [pair.question, (pair.answer.start, pair.answer.end), (pair.context.start, pair.context.end), pair.score]
        for pair in harvest.pairs
    ]
    return {"document": [document.id, document.text, document.title], "pairs": pairs, "dropped": harvest.dropped}


def from_record(record: dict[str, Any]) -> Harvest:
    document = Document(*record["document"])
    pairs = [
        Pair(question, Span(document, "text", *answer), Span(document, "text", *context), score)
        for question, answer, context, score in record["pairs"]
    ]
    return Harvest(document, pairs, Counter(record["dropped"]))
