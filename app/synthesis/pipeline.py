"""The stages, joined: draft questions, screen their words, ask them back."""

import random
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice

from app.corpus.documents import Document
from app.inference.in_order import in_order
from app.synthesis.definitions import abbreviations_in
from app.synthesis.drafting import PlainDrafter
from app.synthesis.editing import Editor
from app.synthesis.filters import Screen, question_key, repeats
from app.synthesis.mix import Mix
from app.synthesis.records import Draft, Harvest, Options, Pair
from app.synthesis.round_trip import Judge
from app.synthesis.sections import Outline


@dataclass(frozen=True)
class Synthesiser:
    drafter: Editor | PlainDrafter
    answer_mix: Mapping[str, float]
    screen: Screen
    judge: Judge

    def plain(self) -> "Synthesiser":
        return replace(self, drafter=self.drafter.plain())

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
        drafts = self._screened(harvest, outline, options)
        while wanted := options.max_pairs - len(harvest.pairs):
            # As many at once as could all be kept: the cores share one passage, and no reading is wasted.
            judged = list(in_order(lambda draft: (draft, self.judge(draft, outline)), islice(drafts, wanted)))
            for draft, verdict in judged:
                if isinstance(verdict := _duplication(draft, harvest) or verdict, str):
                    harvest.dropped[verdict] += 1
                else:
                    answer = draft.proposal.span
                    harvest.pairs.append(Pair(draft.question, answer, outline.section_of(answer), verdict))
            if len(judged) < wanted:
                break
        return harvest

    def _screened(self, harvest: Harvest, outline: Outline, options: Options) -> Iterator[Draft]:
        """The drafts that are worth a reader's time. The others are counted in `harvest`."""
        document = harvest.document
        mix = Mix(self.answer_mix, random.Random(f"{options.seed} {document.text}"))
        for draft in self.drafter.drafts(outline, options, mix):
            answer = draft.proposal.span
            section = outline.section_of(answer).quote
            source = " ".join([document.title or "", section, *abbreviations_in(section, outline.long_forms).values()])
            fault = self.screen.fault(draft.question, answer.quote, source)
            if fault := fault or draft.fault or _duplication(draft, harvest):
                harvest.dropped[fault] += 1
            else:
                yield draft


def _duplication(draft: Draft, harvest: Harvest) -> str | None:
    return "duplicate" if repeats(draft.question, (pair.question for pair in harvest.pairs)) else None


def _without_repeats(harvest: Harvest, asked: set[frozenset[str]]) -> Harvest:
    fresh = [pair for pair in harvest.pairs if question_key(pair.question) not in asked]
    asked.update(question_key(pair.question) for pair in fresh)
    if repeated := len(harvest.pairs) - len(fresh):
        harvest.dropped["duplicate"] += repeated
    return Harvest(harvest.document, fresh, harvest.dropped)
