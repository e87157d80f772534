"""The stages, joined: propose answers, write questions, filter."""

import random
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice

from app.answering.records import Candidate, Span
from app.corpus.documents import Document
from app.evaluation.metrics import squad_scores
from app.inference.cores import usable_cores
from app.synthesis.filters import Screen, question_key, repeats
from app.synthesis.mix import in_mix
from app.synthesis.prompts import cue_at
from app.synthesis.proposing import Proposer
from app.synthesis.records import Harvest, Options, Pair, Proposal
from app.synthesis.sections import Outline
from app.synthesis.writers import Writer

AGREEMENT_F1 = 0.8

# Always the same, because int8 scales come from the whole batch: a question must not depend on `max_pairs`.
_BATCH = 8
_TRIES_PER_PAIR = 4

Extract = Callable[[str, Sequence[Document], int], list[Candidate]]


@dataclass(frozen=True)
class Synthesiser:
    proposer: Proposer
    answer_mix: Mapping[str, float]
    writer: Writer
    screen: Screen
    extract: Extract

    def harvest_all(
        self, documents: Iterable[Document], options: Options, earlier_questions: Iterable[str] = ()
    ) -> Iterator[Harvest]:
        """In order, with a document in flight on each core. A question is kept only the first time it comes up."""
        asked = set(map(question_key, earlier_questions))
        waiting = iter(documents)
        pending: deque[Future[Harvest]] = deque()
        pool = ThreadPoolExecutor(usable_cores(), thread_name_prefix="synthesis")
        try:
            while True:
                room = 2 * usable_cores() - len(pending)
                pending += (pool.submit(self.harvest, document, options) for document in islice(waiting, room))
                if not pending:
                    return
                yield _without_repeats(pending.popleft().result(), asked)
        finally:
            pool.shutdown(cancel_futures=True)

    def harvest(self, document: Document, options: Options) -> Harvest:
        """Depends on nothing but the document's text and title, the options and the models."""
        harvest, outline = Harvest(document), Outline.of(document)
        for proposal, question in self._drafts(document, outline, options):
            answer, context = proposal.span, outline.section_of(proposal.span)
            fault = self.screen.fault(question, answer.quote, f"{document.title or ''} {context.quote}")
            if not fault and repeats(question, (pair.question for pair in harvest.pairs)):
                fault = "duplicate"
            if fault or (score := self._round_trip(question, answer, context)) is None:
                harvest.dropped[fault or "round_trip"] += 1
                continue
            harvest.pairs.append(Pair(question, answer, context, score))
            if len(harvest.pairs) == options.max_pairs:
                break
        return harvest

    def _drafts(self, document: Document, outline: Outline, options: Options) -> Iterator[tuple[Proposal, str]]:
        ranked = self.proposer.propose([Span(document, "text", *each) for each in outline.sentences], options.pruning)
        proposals = in_mix(ranked, self.answer_mix, random.Random(f"{options.seed} {document.text}"))
        for _ in range(0, max(options.max_pairs * _TRIES_PER_PAIR, 2 * _BATCH), _BATCH):
            if not (batch := list(islice(proposals, _BATCH))):
                return
            places = [(each.span.start, each.span.end) for each in batch]
            cues = [cue_at(document.text, outline.sentences, *place, self.writer.context) for place in places]
            yield from zip(batch, self.writer.write(cues), strict=True)

    def _round_trip(self, question: str, answer: Span, context: Span) -> float | None:
        """The reader's score, if it gives this answer from the whole context."""
        for best in self.extract(question, [Document(answer.document.id, context.quote)], 1):
            if best.margin > 0 and squad_scores(best.span.quote, [answer.quote])["f1"] >= AGREEMENT_F1:
                return best.score
        return None


def _without_repeats(harvest: Harvest, asked: set[frozenset[str]]) -> Harvest:
    fresh = [pair for pair in harvest.pairs if question_key(pair.question) not in asked]
    asked.update(question_key(pair.question) for pair in fresh)
    if repeated := len(harvest.pairs) - len(fresh):
        harvest.dropped["duplicate"] += repeated
    return Harvest(harvest.document, fresh, harvest.dropped)
