"""Drafts for people to read: rule-made ones first, then a generator's, and of both only the promising."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from app.synthesis.drafting import BATCH, PlainDrafter, spelled, written
from app.synthesis.faithfulness import is_unfaithful, is_whole_phrase, states_a_fact
from app.synthesis.mix import Mix, answer_class
from app.synthesis.proposing import Proposer
from app.synthesis.quality import Appraiser
from app.synthesis.records import Draft, Options, Proposal
from app.synthesis.rules.questions import ask_by_rule
from app.synthesis.sections import Outline
from app.synthesis.vocabularies import Vocabularies
from app.synthesis.writers import NeuralWriter
from app.text.terminology import Terminology

_TRIES_PER_PAIR = 1.5
# So that a question cannot borrow from another sentence.
_OWN_SENTENCE = (0, 0)


@dataclass(frozen=True)
class Editor:
    """Without a `writer`, there are only the rules."""

    terminology: Terminology
    vocabularies: Vocabularies
    proposer: Proposer
    writer: NeuralWriter | None = None

    def drafts(self, outline: Outline, options: Options, mix: Mix) -> Iterator[Draft]:
        appraiser = Appraiser(self.terminology, self.vocabularies, outline)
        by_rule = sorted(map(appraiser.appraised, self._by_rule(outline, options)), key=lambda each: each.least_margin)
        promising = [draft for draft in by_rule if not draft.fault]
        yield from mix.draw(promising)
        yield from by_rule[len(promising) :]
        if self.writer is None:
            return
        taken = {draft.proposal.span.start for draft in promising}
        proposals = [
            each
            for each in self.proposer.propose(list(filter(states_a_fact, outline.spans)), options.pruning)
            if each.span.start not in taken
            and is_whole_phrase(outline.cue(each.span, _OWN_SENTENCE))
            and appraiser.is_worth_a_question(each)
        ]
        batches = math.ceil(options.max_pairs * _TRIES_PER_PAIR / BATCH)
        write = partial(self.writer.write, closely=True)
        for draft in written(mix.draw(proposals), batches, write, outline, _OWN_SENTENCE):
            unfaithful = is_unfaithful(draft.question, outline.cue(draft.proposal.span, _OWN_SENTENCE))
            yield draft.faulted("unfaithful") if unfaithful else appraiser.appraised(spelled(draft, outline))

    def plain(self) -> "PlainDrafter | Editor":
        """The generator on its own. The rules alone have no plainer form."""
        return PlainDrafter(self.proposer, self.writer) if self.writer else self

    def _by_rule(self, outline: Outline, options: Options) -> Iterator[Draft]:
        for kind, question, answer in ask_by_rule(outline, self.terminology):
            if options.pruning == "binary" or self.vocabularies.has_biomedical_word(answer.quote):
                proposal = Proposal(answer, answer_class(answer.quote, self.terminology), 0.0)
                yield spelled(Draft(question, proposal, kind), outline)
