"""The stages, joined: propose answers, write questions, filter."""

import random
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Future
from dataclasses import dataclass
from itertools import islice

from app.answering.records import Span
from app.corpus.documents import Document
from app.inference.cores import usable_cores
from app.inference.urgency import helper_threads
from app.synthesis.definitions import spelled_out
from app.synthesis.filters import Screen, question_key, repeats
from app.synthesis.mix import in_mix
from app.synthesis.prompts import cue_at
from app.synthesis.proposing import Proposer
from app.synthesis.records import Harvest, Options, Pair, Proposal
from app.synthesis.round_trip import Judge
from app.synthesis.sections import Outline
from app.synthesis.writers import Writer
from app.text.abbreviations import find_abbreviations

# Always the same, because int8 scales come from the whole batch: a question must not depend on `max_pairs`.
_BATCH = 8
_TRIES_PER_PAIR = 8


@dataclass(frozen=True)
class Synthesiser:
    proposer: Proposer
    answer_mix: Mapping[str, float]
    writer: Writer
    screen: Screen
    judge: Judge

    def harvest_all(
        self, documents: Iterable[Document], options: Options, earlier_questions: Iterable[str] = ()
    ) -> Iterator[Harvest]:
        """In order, with a document in flight on each core. A question is kept only the first time it comes up."""
        asked = set(map(question_key, earlier_questions))
        waiting = iter(documents)
        pending: deque[Future[Harvest]] = deque()
        pool = helper_threads(usable_cores(), "synthesis")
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
        harvest, outline, defined = Harvest(document), Outline.of(document), find_abbreviations(document.text)
        for proposal, draft in self._drafts(document, outline, options):
            answer, context = proposal.span, outline.section_of(proposal.span)
            question = spelled_out(draft, answer.quote, defined)
            source = " ".join([document.title or "", context.quote, *(each.long for each in defined)])
            verdict = (
                self.screen.fault(question, answer.quote, source)
                or (repeats(question, (pair.question for pair in harvest.pairs)) and "duplicate")
                or self.judge(question, proposal, context)
            )
            if isinstance(verdict, str):
                harvest.dropped[verdict] += 1
                continue
            harvest.pairs.append(Pair(question, answer, context, verdict))
            if len(harvest.pairs) == options.max_pairs:
                break
        return harvest

    def _drafts(self, document: Document, outline: Outline, options: Options) -> Iterator[tuple[Proposal, str]]:
        ranked = self.proposer.propose([Span(document, "text", *each) for each in outline.sentences], options.pruning)
        proposals = in_mix(ranked, self.answer_mix, random.Random(f"{options.seed} {document.text}"))
        for _ in range(0, (options.max_pairs + 1) * _TRIES_PER_PAIR, _BATCH):
            if not (batch := list(islice(proposals, _BATCH))):
                return
            places = [(each.span.start, each.span.end) for each in batch]
            cues = [cue_at(document.text, outline.sentences, *place, self.writer.context) for place in places]
            yield from zip(batch, self.writer.write(cues), strict=True)


def _without_repeats(harvest: Harvest, asked: set[frozenset[str]]) -> Harvest:
    fresh = [pair for pair in harvest.pairs if question_key(pair.question) not in asked]
    asked.update(question_key(pair.question) for pair in fresh)
    if repeated := len(harvest.pairs) - len(fresh):
        harvest.dropped["duplicate"] += repeated
    return Harvest(harvest.document, fresh, harvest.dropped)
