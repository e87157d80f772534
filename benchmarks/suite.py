"""What every suite is given, and the loop that asks a system its questions."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from rich.progress import track

from app.cli.console import stderr
from app.evaluation.datasets import LabelledQuestion
from app.evaluation.metrics import factoid_scores
from app.evaluation.splits import Split, read_edition

_WARM_UP_QUESTIONS = 3

System = Callable[[LabelledQuestion], list[str]]


class Skipped(Exception):
    """This machine cannot run the suite. That is a failure only if the suite was asked for by name."""


@dataclass(frozen=True, slots=True)
class Run:
    """`scratch` is the suite's own empty folder; figures go in `output`."""

    data: Path
    scratch: Path
    output: Path
    split: Split = "test"
    limit: int | None = None

    @property
    def abstracts(self) -> Path:
        return self.data / "pubmed/abstracts.jsonl.gz"

    @property
    def excerpts(self) -> Path:
        return self.data / "pubmed/excerpts.jsonl.gz"


@dataclass(frozen=True, slots=True)
class Trial:
    question: LabelledQuestion
    scores: dict[str, float]
    seconds: float


def warm_up(run: Run, system: System) -> None:
    """With other questions than are timed, so that no cache can flatter a time."""
    for question in read_edition(run.data, "4b", "factoid")[-_WARM_UP_QUESTIONS:]:
        system(question)


def ask_in_turn(run: Run, label: str, system: System, questions: Sequence[LabelledQuestion]) -> list[Trial]:
    """One question at a time."""
    warm_up(run, system)
    trials = []
    for question in track(questions, label, console=stderr, auto_refresh=False):
        started = time.perf_counter()
        ranked = system(question)
        seconds = time.perf_counter() - started
        trials.append(Trial(question, factoid_scores(ranked, question.synonyms), seconds))
    return trials


def column(trials: Sequence[Trial], metric: str) -> list[float]:
    return [trial.scores[metric] for trial in trials]
