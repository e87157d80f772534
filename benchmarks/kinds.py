"""Yes/no, list and summary questions: with the kind given, with `auto`, and over a collection."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean, median
from typing import get_args

from rich.progress import track

from app.answering.records import Kind
from app.cli.console import stderr
from app.evaluation.datasets import LabelledQuestion
from app.evaluation.metrics import bootstrap
from app.evaluation.report import estimates
from app.evaluation.rouge import rouge_2
from app.evaluation.scoring import Outcome, Prediction, scores_of
from app.evaluation.splits import read_edition, read_split
from app.evaluation.submissions import entries
from benchmarks.literature import COLLECTION
from benchmarks.server import Server, medspan, serve
from benchmarks.suite import Run
from benchmarks.tables import table

_ACCURACY = {
    "Factoid MRR": "mrr",
    "Yes/no macro F1": "yesno_macro_f1",
    "Yes/no accuracy": "yesno_accuracy",
    "List F1": "list_f1",
    "Summary ROUGE-2 F1": "summary_rouge2_f1",
}
_NAMES: dict[Kind, str] = {"factoid": "factoid", "yesno": "yes/no", "list": "list", "summary": "summary"}


@dataclass(frozen=True, slots=True)
class _Asked:
    outcome: Outcome
    seconds: float


def run(run: Run) -> str:
    by_kind = {kind: read_split(run.data, run.split, kind)[: run.limit] for kind in get_args(Kind)}
    questions = [question for part in by_kind.values() for question in part]
    # Recognition needs only the question, so these are asked of no text.
    typed_plainly = [replace(each, text=each.text.lower().rstrip("? "), passages=()) for each in questions]
    medspan(run.scratch, "ingest", run.abstracts, run.excerpts, "--collection", COLLECTION)
    with serve(run.scratch) as server:
        for kind in by_kind:  # Warms up each model, on a question that is not timed.
            _ask(server, read_edition(run.data, "4b", kind)[-1], auto=False)
        settings = {
            "Kind given": _ask_all(server, questions, auto=False),
            "`auto`": _ask_all(server, questions, auto=True),
            "`auto`, over a collection": _ask_all(server, questions, auto=True, collection=COLLECTION),
        }
        recognition = {
            "As written": settings["`auto`"],
            "Lower case, no `?`": _ask_all(server, typed_plainly, auto=True),
        }
    counts = ", ".join(f"{len(by_kind[kind])} {name}" for kind, name in _NAMES.items())
    figures = {name: _figures(asked) for name, asked in settings.items()}
    recognised = {name: _recognised(asked) for name, asked in recognition.items()}
    return f"{counts} questions.\n\n{_side_by_side('', figures)}\n\n{_side_by_side('Kind recognised', recognised)}"


def _ask_all(
    server: Server, questions: Sequence[LabelledQuestion], auto: bool, collection: str | None = None
) -> list[_Asked]:
    return [
        _ask(server, each, auto, collection) for each in track(questions, "Kinds", console=stderr, auto_refresh=False)
    ]


def _ask(server: Server, question: LabelledQuestion, auto: bool, collection: str | None = None) -> _Asked:
    started = time.perf_counter()
    reply = server.ask(question, "auto" if auto else question.kind, collection)
    seconds = time.perf_counter() - started
    texts = [answer["text"] for answer in reply["answers"]]
    prediction = Prediction(
        entries(question.kind, texts),
        "".join(texts[:1]),
        ideal=" ".join(texts) if question.kind == "summary" else None,
        recognised=reply["type"] if auto else None,
    )
    return _Asked(Outcome(question, prediction, scores_of(question, prediction)), seconds)


def _figures(asked: Sequence[_Asked]) -> dict[str, object]:
    found = estimates([each.outcome for each in asked])
    summaries = [each.outcome for each in asked if "summary_rouge2_f1" in each.outcome.scores]
    first = bootstrap([_first_snippets_f1(each) for each in summaries])
    times = {kind: median(each.seconds for each in asked if each.outcome.question.kind == kind) for kind in _NAMES}
    return {
        **{label: found[metric] for label, metric in _ACCURACY.items()},
        "First gold snippets, equal length": first,
        "Summary over first snippets": f"{found['summary_rouge2_f1'].mean / first.mean - 1:+.0%}" if first.mean else "",
        "Summary length": f"{fmean(len((each.prediction.ideal or '').split()) for each in summaries):.0f} words",
        **{f"Median time, {name}": f"{times[kind] * 1000:.0f} ms" for kind, name in _NAMES.items()},
        "Yes/no time over factoid time": f"{times['yesno'] / times['factoid']:.1f}",
    }


def _first_snippets_f1(summary: Outcome) -> float:
    """The question's snippets in the file's order, cut to as many words as the summary has."""
    words = [word for passage in summary.question.passages for word in passage.text.split()]
    length = len((summary.prediction.ideal or "").split())
    return rouge_2(" ".join(words[:length]), summary.question.ideal_answers)["rouge2_f1"]


def _recognised(asked: Sequence[_Asked]) -> dict[str, object]:
    found = estimates([each.outcome for each in asked])
    return {"all": found["kind_accuracy"]} | {name: found[f"{kind}_recognised"] for kind, name in _NAMES.items()}


def _side_by_side(corner: str, columns: dict[str, dict[str, object]]) -> str:
    labels = next(iter(columns.values()))
    return table([corner, *columns], [[label, *(column[label] for column in columns.values())] for label in labels])
