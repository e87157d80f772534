"""What int8 costs in accuracy, on train and dev together."""

from app.evaluation.metrics import bootstrap, paired_bootstrap
from app.evaluation.splits import read_split
from benchmarks.server import serve
from benchmarks.suite import Run, ask_in_turn, column
from benchmarks.tables import table

_METRICS = ("strict", "mrr")


def run(run: Run) -> str:
    factoids = read_split(run.data, "dev", "factoid") + read_split(run.data, "train", "factoid")
    questions = [question for question in factoids if question.answers][: run.limit]
    trials = {}
    for name, precision in {"int8": "auto", "fp32": "fp32"}.items():
        with serve(run.scratch, device="cpu", precision=precision) as server:
            trials[name] = ask_in_turn(run, name, server.ranked, questions)

    rows = [[name, *(bootstrap(column(part, metric)) for metric in _METRICS)] for name, part in trials.items()]
    differences = [paired_bootstrap(column(trials["int8"], name), column(trials["fp32"], name)) for name in _METRICS]
    rows.append(["difference", *differences])
    return f"{len(questions):,} questions.\n\n" + table(["Precision", "Strict", "MRR"], rows)
