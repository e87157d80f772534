"""Factoid questions with their snippets given: accuracy and total time beside Haystack."""

from collections.abc import Sequence

from app.evaluation.metrics import bootstrap, paired_bootstrap
from app.evaluation.splits import EDITIONS, read_edition
from benchmarks.peer import Haystack
from benchmarks.server import serve
from benchmarks.suite import Run, Trial, ask_in_turn, column
from benchmarks.tables import table

_METRICS = ("strict", "lenient", "mrr")


def run(run: Run) -> str:
    editions = {name: read_edition(run.data, name, "factoid")[: run.limit] for name in EDITIONS[run.split]}
    with serve(run.scratch) as server:
        ours = {name: ask_in_turn(run, f"medspan, {name}", server.ranked, part) for name, part in editions.items()}
    peer = Haystack()
    theirs = {name: ask_in_turn(run, f"Haystack, {name}", peer.ranked, part) for name, part in editions.items()}

    rows = [row for name in editions for row in _rows(name, ours[name], theirs[name])]
    if len(editions) > 1:
        together = ([trial for part in trials.values() for trial in part] for trials in (ours, theirs))
        rows += _rows(" + ".join(editions), *together)
    return table(["Questions", "System", "Strict", "Lenient", "MRR", "Total time"], rows)


def _rows(name: str, ours: Sequence[Trial], theirs: Sequence[Trial]) -> list[list[object]]:
    our_seconds, their_seconds = (sum(trial.seconds for trial in trials) for trials in (ours, theirs))
    differences = [paired_bootstrap(column(ours, metric), column(theirs, metric)) for metric in _METRICS]
    return [
        [f"{name} ({len(ours)})", "medspan", *_estimates(ours), f"{our_seconds:.1f} s"],
        ["", "Haystack", *_estimates(theirs), f"{their_seconds:.1f} s"],
        ["", "difference", *differences, f"ratio {their_seconds / our_seconds:.1f}"],
    ]


def _estimates(trials: Sequence[Trial]) -> list[object]:
    return [bootstrap(column(trials, metric)) for metric in _METRICS]
