"""Synthetic questions to train on, from a collection and within a time limit."""

import heapq
import time
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from rich.progress import Progress

from app.cli.console import stderr
from app.cli.output import written_whole
from app.corpus.documents import Document
from app.evaluation.datasets import LabelledQuestion
from app.inference.bundle import Bundle
from app.service import Service
from app.synthesis.journal import Journal
from app.synthesis.records import DESCRIPTION, Options
from app.synthesis.round_trip import LenientJudge, extractor
from app.synthesis.sections import Outline

_PAIRS_PER_SECTION = 4


@dataclass(frozen=True)
class Request:
    """`long_answers` is the share of descriptions among the answers proposed; None is the tagger's own."""

    collection: str
    minutes: float
    pairs: int
    long_answers: float | None
    generator: str | None
    teacher: str | None
    seed: int


def write_pairs(
    service: Service, request: Request, judge: Bundle, journal: Journal, clock: Path, seconds: float
) -> None:
    """Until there are enough, the collection runs out, or `seconds` have gone in all sittings, which `clock` counts."""
    # A reader learns from the generator's plain drafts, which are many and varied.
    synthesiser = service.synthesisers.get(request.generator).plain()
    synthesiser = replace(
        synthesiser,
        answer_mix=with_long_answers(synthesiser.answer_mix, request.long_answers),
        judge=LenientJudge(extractor(judge, service.settings)),
    )
    sections = _shuffled_sections(service.library.documents(request.collection), request.pairs, request.seed)
    started = time.monotonic() - (float(clock.read_bytes()) if clock.exists() else 0)
    with Progress(console=stderr, transient=True, disable=not stderr.is_terminal) as progress:
        task = progress.add_task("Writing pairs", total=request.pairs)
        for tally in journal.fill(synthesiser, sections, Options(_PAIRS_PER_SECTION, seed=request.seed)):
            spent = time.monotonic() - started
            with written_whole(clock) as file:
                file.write(str(spent).encode())
            progress.update(task, completed=max(tally.pairs, request.pairs * spent / seconds))
            if tally.pairs >= request.pairs or spent >= seconds:
                break


def with_long_answers(mix: Mapping[str, float], share: float | None) -> Mapping[str, float]:
    if share is None:
        return mix
    others = {name: own for name, own in mix.items() if name != DESCRIPTION}
    return {name: own * (1 - share) / sum(others.values()) for name, own in others.items()} | {DESCRIPTION: share}


def synthetic_questions(journal: Journal, documents: Iterator[Document]) -> list[LabelledQuestion]:
    """Each is asked of its whole document, where a reader must also learn which sentences to pass over."""
    harvests = [(each.document.id.partition(":")[2], each) for each in journal.harvests()]
    wanted = {source for source, _ in harvests}
    sources = {document.id: document for document in documents if document.id in wanted}
    return [
        LabelledQuestion(
            f"{harvest.document.id}#{pair.answer.start}",
            pair.question,
            "factoid",
            (sources[source],),
            ((pair.answer.quote,),),
        )
        for source, harvest in harvests
        for pair in harvest.pairs
        if source in sources
    ]


def _shuffled_sections(documents: Iterator[Document], most: int, seed: int) -> list[Document]:
    """Each as a document of its own, so that a long paper gives pairs in proportion."""

    def place(document: Document) -> int:
        return zlib.crc32(f"{seed} {document.id}".encode())

    sections = [
        Document(f"{section.start}:{document.id}", section.quote, document.title)
        for document in heapq.nsmallest(2 * most, documents, key=place)
        for section in Outline.of(document).sections
    ]
    return sorted(sections, key=place)
