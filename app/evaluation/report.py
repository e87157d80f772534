"""An evaluation's results, as JSON for programs and as text for people."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from app.evaluation.metrics import Estimate, bootstrap
from app.evaluation.scoring import Outcome, QuestionSet

Report = dict[str, Any]

_METRIC_LABELS = {
    "strict": "Strict accuracy",
    "lenient": "Lenient accuracy",
    "mrr": "MRR",
    "em": "Exact match",
    "f1": "F1",
    "has_answer_em": "Exact match, answerable",
    "has_answer_f1": "F1, answerable",
    "no_answer_em": "Declined, unanswerable",
}


def report(scored: Sequence[tuple[QuestionSet, Sequence[Outcome]]]) -> Report:
    """All the questions together, with each file's own figures under `files`."""
    everything = [outcome for _, outcomes in scored for outcome in outcomes]
    left_out = sum((part.left_out for part, _ in scored), Counter[str]())
    files = [{"file": part.name} | _summary(outcomes, part.left_out) for part, outcomes in scored]
    return _summary(everything, left_out) | {"files": files}


def _summary(outcomes: Sequence[Outcome], left_out: Counter[str]) -> Report:
    """Each metric covers the questions that it applies to."""
    columns = {name: [each.scores[name] for each in outcomes if name in each.scores] for name in _METRIC_LABELS}
    return {
        "questions": len(outcomes),
        "unanswerable": sum(outcome.question.unanswerable for outcome in outcomes),
        "left_out": dict(sorted(left_out.items())),
        "metrics": {name: asdict(bootstrap(values)) for name, values in columns.items() if values},
    }


def report_text(whole: Report) -> str:
    blocks = [_block(part["file"], part) for part in whole["files"]]
    if len(blocks) > 1:
        blocks.append(_block("All files", whole))
    return "\n\n".join([*blocks, "In brackets: 95% confidence intervals."])


def _block(title: str, summary: Report) -> str:
    heading = f"{title}: {summary['questions']:,} scored"
    if summary["unanswerable"]:
        heading += f", {summary['unanswerable']:,} of them unanswerable"
    if left_out := summary["left_out"]:
        heading += "; left out " + ", ".join(f"{count:,} {reason}" for reason, count in left_out.items())
    rows = [f"  {_METRIC_LABELS[name]:<25}{Estimate(**estimate)}" for name, estimate in summary["metrics"].items()]
    return "\n".join([heading, *rows])


def detail_line(file: str, outcome: Outcome) -> str:
    question = outcome.question
    asked = {"file": file, "id": question.id, "question": question.text, "gold": question.synonyms}
    return json.dumps(asked | asdict(outcome.prediction) | outcome.scores) + "\n"
