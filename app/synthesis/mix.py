"""Classes of answer, and drawing proposals in the proportions that real questions have."""

import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from app.answering.answer_class import answer_class as coarse_class
from app.synthesis.records import Draft, Proposal
from app.text.terminology import Terminology

Classed = TypeVar("Classed", Proposal, Draft)

_GROUP_CLASSES = {"GENE": "gene", "CHEM": "chemical", "DISO": "disorder"}


def answer_class(answer: str, terminology: Terminology) -> str:
    """The coarse class, but with genes, chemicals and disorders told from other entities."""
    groups = [group for concept in terminology.lookup(answer)[:1] for group in concept.groups]
    known = (name for group, name in _GROUP_CLASSES.items() if group in groups)
    return next(known, None) or coarse_class(answer, terminology)


@dataclass(frozen=True)
class Mix:
    shares: Mapping[str, float]
    chooser: random.Random

    def draw(self, ranked: Sequence[Classed]) -> Iterator[Classed]:
        """Each next one is the best left of a class drawn by its share."""
        queues: dict[str, list[Classed]] = {}
        for each in reversed(ranked):
            queues.setdefault(each.answer_class, []).append(each)
        while names := sorted(name for name, queue in queues.items() if queue and self.shares.get(name)):
            (name,) = self.chooser.choices(names, [self.shares[name] for name in names])
            yield queues[name].pop()
