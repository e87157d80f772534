"""Cutting BioASQ's training editions short, to test on the ones after."""

from pathlib import Path

from app.evaluation.datasets import Kind, LabelledQuestion
from app.evaluation.splits import EDITIONS, read_edition

# One file holds 1b to 3b.
_FILED_UNDER = {"3b": "early"}


def split_after(
    data: Path, last_edition: str, kind: Kind | None = None
) -> tuple[list[LabelledQuestion], list[LabelledQuestion]]:
    """The training questions up to `last_edition`, and the later ones."""
    names = EDITIONS["train"]
    cut = names.index(_FILED_UNDER.get(last_edition, last_edition)) + 1
    earlier, later = (
        [question for name in part for question in read_edition(data, name, kind)]
        for part in (names[:cut], names[cut:])
    )
    return earlier, later
