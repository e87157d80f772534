"""Drafts for people to read: rule-made ones first, then a generator's, and of both only the promising."""

import math
import random
from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from app.answering.records import Span
from app.synthesis.definitions import spelled_out
from app.synthesis.faithfulness import adds_words, is_whole_phrase, states_a_fact
from app.synthesis.mix import answer_class, in_mix
from app.synthesis.prompts import Cue, cue_at
from app.synthesis.proposing import Proposer
from app.synthesis.quality import Appraiser
from app.synthesis.records import BATCH, WRITTEN, Draft, Options, Proposal
from app.synthesis.rules.names import Names
from app.synthesis.rules.questions import ask_by_rule
from app.synthesis.sections import Outline
from app.synthesis.vocabularies import Vocabularies
from app.text.terminology import Terminology

_TRIES_PER_PAIR = 1.5


@dataclass(frozen=True)
class Editor:
    """Without `write`, there are only the rules."""

    proposer: Proposer
    answer_mix: Mapping[str, float]
    terminology: Terminology
    vocabularies: Vocabularies
    write: Callable[[Sequence[Cue]], list[str]] | None = None

    def drafts(self, outline: Outline, options: Options, chooser: random.Random) -> Iterator[Draft]:
        names, appraiser = Names(self.terminology, outline.defined), Appraiser(self.terminology, self.vocabularies)

        def appraised(draft: Draft) -> Draft:
            question = spelled_out(draft.question, draft.proposal.span.quote, outline.defined)
            return appraiser.appraised(replace(draft, question=question), _sentence_of(draft, outline), names)

        by_rule = sorted(map(appraised, self._by_rule(outline, options)), key=lambda draft: draft.least_margin)
        promising = [draft for draft in by_rule if not draft.fault]
        yield from in_mix(promising, self.answer_mix, chooser)
        yield from by_rule[len(promising) :]
        for draft in self._written(outline, options, chooser, {each.proposal.span.start for each in promising}):
            unfaithful = adds_words(draft.question, _sentence_of(draft, outline))
            yield replace(draft, fault="unfaithful") if unfaithful else appraised(draft)

    def _by_rule(self, outline: Outline, options: Options) -> Iterator[Draft]:
        for kind, question, answer in ask_by_rule(outline.spans, outline.defined, self.terminology):
            if options.pruning == "binary" or self.vocabularies.has_biomedical_word(answer.quote):
                yield Draft(question, Proposal(answer, answer_class(answer.quote, self.terminology), 0.0), kind)

    def _written(self, outline: Outline, options: Options, chooser: random.Random, taken: set[int]) -> Iterator[Draft]:
        """`taken` is where the answers start that a rule has asked for."""
        if self.write is None:
            return
        ranked = self.proposer.propose([each for each in outline.spans if states_a_fact(each.quote)], options.pruning)
        whole = [each for each in ranked if each.span.start not in taken and is_whole_phrase(_cue(each.span, outline))]
        proposals = in_mix(whole, self.answer_mix, chooser)
        for _ in range(math.ceil(options.max_pairs * _TRIES_PER_PAIR / BATCH)):
            if batch := list(islice(proposals, BATCH)):
                questions = self.write([_cue(each.span, outline) for each in batch])
                yield from (Draft(question, each, WRITTEN) for question, each in zip(questions, batch, strict=True))


def _cue(answer: Span, outline: Outline) -> Cue:
    """The answer's sentence alone, so that the question cannot borrow from another."""
    return cue_at(answer.source, outline.sentences, answer.start, answer.end, (0, 0))


def _sentence_of(draft: Draft, outline: Outline) -> str:
    place = bisect_right(outline.sentences, draft.proposal.span.start, key=lambda each: each[0])
    return outline.spans[max(place - 1, 0)].quote
