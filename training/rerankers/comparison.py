"""The ablation table: each part, algorithm and feature group, cross-validated."""

from collections.abc import Iterator, Sequence

import numpy as np

from app.answering.reranking.features import FEATURE_GROUPS
from app.evaluation.metrics import paired_bootstrap
from training.rerankers.algorithms import ALGORITHMS
from training.rerankers.lists import AnswerList, out_of_fold_chances
from training.rerankers.readings import GIVEN


def comparison_table(lists: Sequence[AnswerList], algorithm: str, groups: Sequence[str], seed: int) -> Iterator[str]:
    """Markdown, a line at a time."""
    lists = [each for each in lists if each.answerable]
    given = np.array([each.case.setting == GIVEN for each in lists])

    def ranks(chances: Sequence[Sequence[float]], merged: bool = True) -> np.ndarray:
        return np.array([each.reciprocal_rank(own, merged) for each, own in zip(lists, chances, strict=True)])

    chosen = out_of_fold_chances(lists, algorithm, groups, seed)
    reference = ranks(chosen)

    def row(label: str, found: np.ndarray) -> str:
        retrieved = f"{found[~given].mean():.3f}" if not given.all() else ""
        change = paired_bootstrap(found.tolist(), reference.tolist())
        return f"| {label} | {np.mean(found[given] == 1):.3f} | {found[given].mean():.3f} | {retrieved} | {change} |"

    yield "| System | Strict | MRR | MRR, retrieved | Change in MRR over both (95% interval) |"
    yield "|---|---|---|---|---|"
    yield row(f"**{algorithm}**", reference)
    yield row("no merging of variants", ranks(chosen, merged=False))
    yield row("no reranker", ranks([each.pooled_scores for each in lists]))
    yield row("no reranker or pooling", ranks([each.best_span_scores for each in lists]))
    for other in ALGORITHMS:
        if other != algorithm:
            yield row(other, ranks(out_of_fold_chances(lists, other, groups, seed)))
    for group in FEATURE_GROUPS:
        changed = [each for each in FEATURE_GROUPS if (each in groups) != (each == group)]
        if changed:
            label = f"{'without' if group in groups else 'with'} features: {group}"
            yield row(label, ranks(out_of_fold_chances(lists, algorithm, changed, seed)))
