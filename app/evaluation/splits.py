"""The BioASQ split by edition: train up to 9b, dev 10b, test 11b and 12b."""

from pathlib import Path
from typing import Literal

from app.answering.records import Kind
from app.errors import NotFound
from app.evaluation.datasets import LabelledQuestion, read_labelled

Split = Literal["train", "dev", "test"]

EDITIONS: dict[Split, tuple[str, ...]] = {
    "train": ("early", "4b", "5b", "6b", "7b", "8b", "9b"),
    "dev": ("10b",),
    "test": ("11b", "12b"),
}


def read_split(data_folder: Path, split: Split, kind: Kind | None = None) -> list[LabelledQuestion]:
    return [question for edition in EDITIONS[split] for question in read_edition(data_folder, edition, kind)]


def read_edition(data_folder: Path, edition: str, kind: Kind | None = None) -> list[LabelledQuestion]:
    """`edition` is `early` (1b to 3b, in one file) or a name such as `10b`."""
    pattern = "bioasq/early.json" if edition == "early" else f"bioasq/golden/{edition.upper()}*_golden.json"
    files = sorted(data_folder.glob(pattern))
    if not files:
        raise NotFound("data_not_found", f"{data_folder} has no {pattern}. Name the folder that holds bioasq/.")
    return [question for file in files for question in read_labelled(file) if kind in (None, question.kind)]
