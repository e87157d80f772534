"""The GPU check's tables, and whether it passed."""

from collections.abc import Sequence
from statistics import mean

from app.errors import MedspanError
from app.evaluation.datasets import LabelledQuestion
from app.evaluation.metrics import factoid_scores
from benchmarks.gpu.agreement import SHARE_REQUIRED, Agreement
from benchmarks.gpu.speed import Speed
from benchmarks.tables import table

RATIO_REQUIRED = 10


def verdict(
    hardware: str,
    agreements: Sequence[Agreement],
    speeds: dict[str, Speed[list[str]]],
    baseline: Speed[list[str]],
    factoids: Sequence[LabelledQuestion],
) -> str:
    """The tables. If a target is missed, they come in an error."""

    def row(name: str, speed: Speed[list[str]]) -> list[object]:
        scores = (factoid_scores(ranked, each.synonyms) for ranked, each in zip(speed.results, factoids, strict=True))
        ratio, mrr = speed.per_second / baseline.per_second, mean(each["mrr"] for each in scores)
        return [name, f"{speed.per_second:,.1f}", f"{ratio:.1f}", speed.gpu_busy, f"{mrr:.3f}"]

    compared = table(
        ["Compared with the CPU", "Agree", "Largest change in a score"],
        [[each.compared, f"{each.agreed} of {each.total}", f"{each.largest_gap:.4f}"] for each in agreements],
    )
    raced = table(
        ["System", "Questions/s", "Ratio", "GPU busy", "MRR"],
        [row(*each) for each in {"transformers, fp32": baseline, **speeds}.items()],
    )
    misses = [f"under {SHARE_REQUIRED:.0%} agree in: {each.compared}" for each in agreements if not each.passes]
    if max(each.per_second for each in speeds.values()) < RATIO_REQUIRED * baseline.per_second:
        misses.append(f"throughput is under {RATIO_REQUIRED} times that of transformers")
    tables = f"On {hardware}.\n\n{compared}\n\n{raced}"
    if misses:
        raise MedspanError("target_missed", f"The check failed: {'; '.join(misses)}.\n\n{tables}")
    return tables
