"""Scores for retrieved documents and snippets, as BioASQ's evaluator gives them from edition 9 on."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from app.evaluation.bioasq import Snippet
from app.evaluation.metrics import overlap_scores

MOST_RETRIEVED = 10


def document_scores(given: Sequence[str], gold: Sequence[str]) -> dict[str, float]:
    given = given[:MOST_RETRIEVED]
    ranks = [rank for rank, pmid in enumerate(given, 1) if pmid in gold]
    precisions = sum(found / rank for found, rank in enumerate(ranks, 1))
    scores = overlap_scores("documents", len(ranks), len(given), len(gold))
    return scores | {"documents_map": precisions / min(len(gold), MOST_RETRIEVED)}


def snippet_scores(given: Sequence[Snippet], gold: Sequence[Snippet]) -> dict[str, float]:
    """By shared characters. The evaluator takes any snippet of a gold snippet's article as a relevant rank, so its
    average precision can pass 1."""
    given, gold = _merged(given[:MOST_RETRIEVED]), _merged(gold)
    shared = [sum(_shared(snippet, other) for other in gold) for snippet in given]
    sizes = [_size(snippet) for snippet in given]
    articles = {snippet.pmid for snippet in gold}
    so_far = zip(given, accumulate(shared), accumulate(sizes), strict=True)
    precisions = sum(found / size for snippet, found, size in so_far if snippet.pmid in articles)
    scores = overlap_scores("snippets", sum(shared), sum(sizes), sum(map(_size, gold)))
    return scores | {"snippets_map": precisions / min(len(gold), MOST_RETRIEVED)}


def _size(snippet: Snippet) -> int:
    """The evaluator counts the character at `end` too."""
    return snippet.end - snippet.start + 1


def _shared(one: Snippet, other: Snippet) -> int:
    if (one.pmid, one.section) != (other.pmid, other.section):
        return 0
    return max(0, min(one.end, other.end) - max(one.start, other.start) + 1)


def _merged(snippets: Sequence[Snippet]) -> list[Snippet]:
    """Overlapping snippets become one, at the rank of the first."""
    merged: list[Snippet] = []
    for snippet in snippets:
        touched = [each for each in merged if _shared(each, snippet)]
        place = merged.index(touched[0]) if touched else len(merged)
        merged = [each for each in merged if each not in touched]
        start, end = min(each.start for each in [snippet, *touched]), max(each.end for each in [snippet, *touched])
        merged.insert(place, replace(snippet, start=start, end=end))
    return merged
