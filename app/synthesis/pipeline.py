"""The stages, joined: propose answers, write questions, filter."""

import random
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice

from app.corpus.documents import Document
from app.inference.in_order import in_order
from app.synthesis.definitions import spelled_out
from app.synthesis.editing import Editor
from app.synthesis.filters import Screen, is_about_one_study, question_key, repeats
from app.synthesis.mix import in_mix
from app.synthesis.prompts import cue_at
from app.synthesis.proposing import Proposer
from app.synthesis.records import BATCH, WRITTEN, Draft, Harvest, Options, Pair
from app.synthesis.round_trip import Judge
from app.synthesis.sections import Outline
from app.synthesis.writers import Writer

_TRIES_PER_PAIR = 8


@dataclass(frozen=True)
class Synthesiser:
    """Without an `editor`, the writer gets every proposal and a free hand: more pairs, and rougher."""

    proposer: Proposer
    answer_mix: Mapping[str, float]
    writer: Writer
    screen: Screen
    judge: Judge
    editor: Editor | None = None

    def harvest_all(
        self, documents: Iterable[Document], options: Options, earlier_questions: Iterable[str] = ()
    ) -> Iterator[Harvest]:
        """In order. A question is kept only the first time it comes up."""
        asked = set(map(question_key, earlier_questions))
        for harvest in in_order(lambda document: self.harvest(document, options), documents):
            yield _without_repeats(harvest, asked)

    def harvest(self, document: Document, options: Options) -> Harvest:
        """Depends on nothing but the document's text and title, the options and the models."""
        harvest, outline = Harvest(document), Outline.of(document)
        drafts = self.editor.drafts if self.editor else self._drafts
        for draft in drafts(outline, options, random.Random(f"{options.seed} {document.text}")):
            answer, context = draft.proposal.span, outline.section_of(draft.proposal.span)
            source = " ".join([document.title or "", context.quote, *(each.long for each in outline.defined)])
            verdict = (
                self.screen.fault(draft.question, answer.quote, source)
                or draft.fault
                or (repeats(draft.question, (pair.question for pair in harvest.pairs)) and "duplicate")
                or self.judge(draft, context)
            )
            if isinstance(verdict, str):
                harvest.dropped[verdict] += 1
                continue
            harvest.pairs.append(Pair(draft.question, answer, context, verdict))
            if len(harvest.pairs) == options.max_pairs:
                break
        return harvest

    def _drafts(self, outline: Outline, options: Options, chooser: random.Random) -> Iterator[Draft]:
        proposals = in_mix(self.proposer.propose(outline.spans, options.pruning), self.answer_mix, chooser)
        for _ in range(0, (options.max_pairs + 1) * _TRIES_PER_PAIR, BATCH):
            if not (batch := list(islice(proposals, BATCH))):
                return
            spans, context = [each.span for each in batch], self.writer.context
            cues = [cue_at(each.source, outline.sentences, each.start, each.end, context) for each in spans]
            for proposal, written in zip(batch, self.writer.write(cues), strict=True):
                question = spelled_out(written, proposal.span.quote, outline.defined)
                yield Draft(question, proposal, WRITTEN, "needs_passage" if is_about_one_study(question) else None)


def _without_repeats(harvest: Harvest, asked: set[frozenset[str]]) -> Harvest:
    fresh = [pair for pair in harvest.pairs if question_key(pair.question) not in asked]
    asked.update(question_key(pair.question) for pair in fresh)
    if repeated := len(harvest.pairs) - len(fresh):
        harvest.dropped["duplicate"] += repeated
    return Harvest(harvest.document, fresh, harvest.dropped)
