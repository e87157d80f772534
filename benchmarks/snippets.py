"""Factoid questions with their snippets given: accuracy and total time beside the peers."""

from collections.abc import Callable, Mapping, Sequence

from app.evaluation.metrics import bootstrap, paired_bootstrap
from app.evaluation.splits import EDITIONS, read_edition
from app.inference.catalogue import active_bundle
from app.settings import Settings
from benchmarks.peer import Haystack
from benchmarks.same_weights import PlainLoop, checkpoint
from benchmarks.server import serve
from benchmarks.suite import Run, System, Trial, ask_in_turn, column
from benchmarks.tables import table

Trials = Mapping[str, Sequence[Trial]]


def run(run: Run) -> str:
    editions = {name: read_edition(run.data, name, "factoid")[: run.limit] for name in EDITIONS[run.split]}
    together = " + ".join(editions)

    def ask(label: str, system: System) -> Trials:
        trials = {name: ask_in_turn(run, f"{label}, {name}", system, part) for name, part in editions.items()}
        return trials | {together: [trial for part in trials.values() for trial in part]}

    with serve(run.scratch) as server:
        ours = ask("medspan", server.ranked)
    peers = {label: ask(label, load()) for label, load in _peers(run).items()}

    accuracy = [["medspan", *_scores(ours[together]), ""]]
    times = [["medspan", *(f"{_seconds(part):.1f} s" for part in ours.values())]]
    for label, theirs in peers.items():
        lead = paired_bootstrap(column(ours[together], "mrr"), column(theirs[together], "mrr"))
        accuracy.append([label, *_scores(theirs[together]), str(lead)])
        times.append([label, *(_time_and_ratio(theirs[name], ours[name]) for name in ours)])
    return "\n\n".join(
        [
            table(["Total time (ratio)", *(f"{name}, {len(part)} questions" for name, part in ours.items())], times),
            table([f"Accuracy on {together}", "Strict", "Lenient", "MRR", "medspan's lead in MRR"], accuracy),
        ]
    )


def _peers(run: Run) -> dict[str, Callable[[], System]]:
    """Each loads when its turn comes, so that only one holds threads and memory."""
    settings = Settings(data_dir=run.scratch)
    reader = active_bundle("reader", settings)
    return {
        "Haystack": lambda: Haystack().ranked,
        "Haystack, same weights": lambda: Haystack(model=str(checkpoint(reader, run.scratch / "reader"))).ranked,
        "ONNX Runtime loop, same weights": lambda: PlainLoop(reader, settings).ranked,
    }


def _scores(trials: Sequence[Trial]) -> list[str]:
    return [str(bootstrap(column(trials, metric))) for metric in ("strict", "lenient", "mrr")]


def _seconds(trials: Sequence[Trial]) -> float:
    return sum(trial.seconds for trial in trials)


def _time_and_ratio(theirs: Sequence[Trial], ours: Sequence[Trial]) -> str:
    return f"{_seconds(theirs):.1f} s ({_seconds(theirs) / _seconds(ours):.1f})"
