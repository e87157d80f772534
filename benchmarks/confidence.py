"""Whether `score` is a probability, and whether text that lacks the answer gets none."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rich.progress import track

from app.cli.console import stderr
from app.evaluation.datasets import LabelledQuestion
from app.evaluation.metrics import (
    ReliabilityBin,
    bootstrap,
    expected_calibration_error,
    reciprocal_rank,
    reliability,
    threshold_keeping,
)
from app.evaluation.splits import read_split
from app.evaluation.unanswerable import swap_entities, swap_snippets
from app.inference.catalogue import find_bundle
from app.text.terminology import Terminology
from benchmarks.server import Server, serve
from benchmarks.suite import Run
from benchmarks.tables import table

_KEPT = 0.9
_PLOT = "reliability.svg"


@dataclass(frozen=True, slots=True)
class TopAnswer:
    score: float
    right: bool
    given_by_default: bool


def run(run: Run) -> str:
    questions = read_split(run.data, run.split, "factoid")
    terminology = Terminology(find_bundle("mesh-hgnc").file)
    with serve(run.scratch) as server:
        real = _top_answers(server, "own snippets", questions[: run.limit])
        other_snippets = _top_answers(server, "other snippets", swap_snippets(questions)[: run.limit])
        other_entity = _top_answers(server, "other entity", swap_entities(questions, terminology)[: run.limit])

    scores, right = [top.score for top in real], [top.right for top in real]
    _plot(reliability(scores, right), run.output / _PLOT)
    right_tops = [top for top in real if top.right]
    threshold = threshold_keeping([top.score for top in right_tops], _KEPT)
    rows = [
        _row("Right top answers kept", right_tops, threshold, answered=True),
        _row("Wrong top answers withheld", [top for top in real if not top.right], threshold, answered=False),
        _row("No answer when the snippets are swapped", other_snippets, threshold, answered=False),
        _row("No answer when the entity is swapped", other_entity, threshold, answered=False),
    ]
    header = ["Share", "Questions", f"Threshold that keeps {_KEPT:.0%} ({threshold:.3f})", "Default threshold"]
    return (
        f"Expected calibration error of the top answer, {len(real)} questions: "
        f"**{expected_calibration_error(scores, right):.3f}**.\n\n"
        f"![Accuracy against score]({_PLOT})\n\n{table(header, rows)}"
    )


def _top_answers(server: Server, label: str, questions: Sequence[LabelledQuestion]) -> list[TopAnswer]:
    return [_top_answer(server, question) for question in track(questions, label, console=stderr)]


def _top_answer(server: Server, question: LabelledQuestion) -> TopAnswer:
    answers = server.answers(question)
    if not answers:
        return TopAnswer(0.0, right=False, given_by_default=False)
    right = reciprocal_rank([answers[0]["text"]], question.synonyms) == 1
    return TopAnswer(answers[0]["score"], right, bool(server.answers(question, min_score=None)))


def _row(label: str, tops: Sequence[TopAnswer], threshold: float, answered: bool) -> list[object]:
    at_threshold = [(top.score >= threshold) == answered for top in tops]
    by_default = [top.given_by_default == answered for top in tops]
    return [label, len(tops), *(bootstrap(hits) if hits else "" for hits in (at_threshold, by_default))]


def _plot(bins: Sequence[ReliabilityBin], path: Path) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    figure = Figure(figsize=(4.5, 4.5), layout="constrained")
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], "--", color="grey", label="perfect calibration")
    axes.plot([part.confidence for part in bins], [part.accuracy for part in bins], "o-", label="medspan (questions)")
    for part in bins:
        axes.annotate(str(part.count), (part.confidence, part.accuracy), xytext=(5, -11), textcoords="offset points")
    axes.set(xlabel="Score of the top answer", ylabel="Share that is right", aspect="equal")
    axes.legend(loc="upper left")
    # Fixed ids and no date: equal results give an equal file.
    with rc_context({"svg.hashsalt": "medspan", "svg.fonttype": "none"}):
        figure.savefig(path, metadata={"Date": None})
