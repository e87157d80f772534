"""Plain drafts: every proposal goes to the writer, which has a free hand. They are many, and rough."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from app.synthesis.definitions import spelled_out
from app.synthesis.filters import is_about_one_study
from app.synthesis.mix import Mix
from app.synthesis.prompts import Cue
from app.synthesis.proposing import Proposer
from app.synthesis.records import WRITTEN, Draft, Options, Proposal
from app.synthesis.sections import Outline
from app.synthesis.writers import Writer

# Always the same, because int8 scales come from the whole batch: a question must not depend on `max_pairs`.
BATCH = 8


@dataclass(frozen=True)
class PlainDrafter:
    proposer: Proposer
    writer: Writer

    def drafts(self, outline: Outline, options: Options, mix: Mix) -> Iterator[Draft]:
        proposals = mix.draw(self.proposer.propose(outline.spans, options.pruning))
        for draft in written(proposals, options.max_pairs + 1, self.writer.write, outline, self.writer.context):
            yield spelled(draft.faulted("needs_passage") if is_about_one_study(draft.question) else draft, outline)

    def plain(self) -> "PlainDrafter":
        return self


def spelled(draft: Draft, outline: Outline) -> Draft:
    return replace(draft, question=spelled_out(draft.question, draft.proposal.span.quote, outline.long_forms))


def written(
    proposals: Iterable[Proposal],
    most_batches: int,
    write: Callable[[Sequence[Cue]], list[str]],
    outline: Outline,
    context: Sequence[int],
) -> Iterator[Draft]:
    """A batch is written only once the one before has been used up."""
    waiting = iter(proposals)
    for _ in range(most_batches):
        if not (batch := list(islice(waiting, BATCH))):
            return
        questions = write([outline.cue(each.span, context) for each in batch])
        for proposal, question in zip(batch, questions, strict=True):
            yield Draft(question, proposal, WRITTEN)
