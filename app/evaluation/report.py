"""An evaluation's results, as JSON for programs and as text for people."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from app.evaluation.metrics import Estimate, bootstrap, yes_no_macro_f1
from app.evaluation.scoring import Outcome, QuestionSet

Report = dict[str, Any]

_METRIC_LABELS = {
    "strict": "Factoid strict accuracy",
    "lenient": "Factoid lenient accuracy",
    "mrr": "Factoid MRR",
    "em": "Factoid exact match",
    "f1": "Factoid token F1",
    "has_answer_em": "Exact match, answerable",
    "has_answer_f1": "F1, answerable",
    "no_answer_em": "Declined, unanswerable",
    "yesno_accuracy": "Yes/no accuracy",
    "yesno_macro_f1": "Yes/no macro F1",
    "list_precision": "List precision",
    "list_recall": "List recall",
    "list_f1": "List F1",
    "summary_rouge2_f1": "Summary ROUGE-2 F1",
    "rouge2_recall": "Ideal ROUGE-2 recall",
    "rouge2_f1": "Ideal ROUGE-2 F1",
    "rouge_su4_recall": "Ideal ROUGE-SU4 recall",
    "rouge_su4_f1": "Ideal ROUGE-SU4 F1",
    "documents_precision": "Documents precision",
    "documents_recall": "Documents recall",
    "documents_f1": "Documents F1",
    "documents_map": "Documents MAP",
    "snippets_precision": "Snippets precision",
    "snippets_recall": "Snippets recall",
    "snippets_f1": "Snippets F1",
    "snippets_map": "Snippets MAP",
    "kind_accuracy": "Kind recognised",
    "factoid_recognised": "  of factoid questions",
    "list_recognised": "  of list questions",
    "yesno_recognised": "  of yes/no questions",
    "summary_recognised": "  of summary questions",
}


def report(scored: Sequence[tuple[QuestionSet, Sequence[Outcome]]]) -> Report:
    """All the questions together, with each file's own figures under `files`."""
    everything = [outcome for _, outcomes in scored for outcome in outcomes]
    left_out = sum((part.left_out for part, _ in scored), Counter[str]())
    summaries = [_summary(outcomes, part.left_out) for part, outcomes in scored]
    files = [{"file": part.name} | summary for (part, _), summary in zip(scored, summaries, strict=True)]
    return (summaries[0] if len(scored) == 1 else _summary(everything, left_out)) | {"files": files}


def _summary(outcomes: Sequence[Outcome], left_out: Counter[str]) -> Report:
    return {
        "questions": len(outcomes),
        "kinds": dict(sorted(Counter(outcome.question.kind for outcome in outcomes).items())),
        "unanswerable": sum(outcome.question.unanswerable for outcome in outcomes),
        "left_out": dict(sorted(left_out.items())),
        "metrics": {name: asdict(estimate) for name, estimate in estimates(outcomes).items()},
    }


def estimates(outcomes: Sequence[Outcome]) -> dict[str, Estimate]:
    """Each metric covers the questions that it applies to."""
    columns = {name: [each.scores[name] for each in outcomes if name in each.scores] for name in _METRIC_LABELS}
    found = {name: bootstrap(values) for name, values in columns.items() if values}
    if judged := [each for each in outcomes if "yesno_accuracy" in each.scores]:
        gold, given = (
            [each.question.synonyms[0] for each in judged],
            [each.prediction.chosen.lower() for each in judged],
        )
        found["yesno_macro_f1"] = yes_no_macro_f1(gold, given)
    return {name: found[name] for name in _METRIC_LABELS if name in found}


def report_text(whole: Report) -> str:
    blocks = [_block(part["file"], part) for part in whole["files"]]
    if len(blocks) > 1:
        blocks.append(_block("All files", whole))
    return "\n\n".join([*blocks, "In brackets: 95% confidence intervals."])


def _block(title: str, summary: Report) -> str:
    heading = f"{title}: {summary['questions']:,} scored"
    if len(summary["kinds"]) > 1:
        heading += " (" + ", ".join(f"{count:,} {kind}" for kind, count in summary["kinds"].items()) + ")"
    if summary["unanswerable"]:
        heading += f", {summary['unanswerable']:,} of them unanswerable"
    if left_out := summary["left_out"]:
        heading += "; left out " + ", ".join(f"{count:,} {reason}" for reason, count in left_out.items())
    rows = [f"  {_METRIC_LABELS[name]:<26}{Estimate(**estimate)}" for name, estimate in summary["metrics"].items()]
    return "\n".join([heading, *rows])


def detail_line(file: str, outcome: Outcome) -> str:
    question = outcome.question
    gold = {"list": question.answers, "summary": question.ideal_answers}.get(question.kind, question.synonyms)
    asked = {"file": file, "id": question.id, "type": question.kind, "question": question.text, "gold": gold}
    given = {name: value for name, value in asdict(outcome.prediction).items() if value is not None}
    return json.dumps(asked | given | outcome.scores) + "\n"
