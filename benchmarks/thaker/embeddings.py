"""The thesis's Table 4.2 over many word pairs, and how well and how fast Soft-Impute fills what is missing."""

import random
import time
from dataclasses import replace

import numpy as np

from benchmarks.tables import table
from benchmarks.thaker.models import domain_vectors, general_vectors
from benchmarks.thaker.study import Study
from training.embeddings.files import Vectors, read_vectors
from training.embeddings.neighbours import cosines
from training.embeddings.projection import join
from training.embeddings.soft_impute import soft_impute

# Our rank, and the thesis's rank, cosine and neighbour's place at the same share of the dimensions.
_THESIS = {120: (400, 0.34, 67), 75: (250, 0.56, 4), 30: (100, 0.58, 13)}
_MOST_PAIRS = 1000
_ENDINGS = ("s", "d", "ed")
_HELD_OUT_WORDS = 1000


def similarities(study: Study) -> str:
    """Pairs like infiltrate and infiltrates: forms of one word, of which the general vectors have only one."""
    general, domain = read_vectors(general_vectors(study)), read_vectors(domain_vectors(study))
    forms = ((word, word + ending) for word in domain.words if word.isalpha() and len(word) > 4 for ending in _ENDINGS)
    pairs = [
        (one, other) if one in general.rows else (other, one)
        for one, other in forms
        if other in domain.rows and (one in general.rows) != (other in general.rows)
    ]
    pairs = random.Random(0).sample(pairs, min(len(pairs), _MOST_PAIRS))
    joined = join(general, domain)
    rows = [
        ["Biomedical alone", 0.89, "", *_closeness(domain, pairs)],
        ["Concatenated", 0.39, 19, *_closeness(joined.vectors, pairs)],
        *(
            [f"Projected to {rank} (thesis: {theirs})", cosine, place, *_closeness(joined.project(rank), pairs)]
            for rank, (theirs, cosine, place) in _THESIS.items()
        ),
    ]
    header = ["Thesis: cosine", "Thesis: place", "Mean cosine", "Median place", "In the first 10"]
    return table([f"Space ({len(pairs):,} pairs)", *header], rows)


def _closeness(vectors: Vectors, pairs: list[tuple[str, str]]) -> list[str]:
    similar = cosines(vectors, [known for known, _ in pairs])
    own = similar[range(len(pairs)), [vectors.rows[other] for _, other in pairs]]
    places = (similar > own[:, None]).sum(axis=1) + 1
    return [f"{own.mean():.2f}", f"{np.median(places):,.0f}", f"{(places <= 10).mean():.0%}"]


def recovery(study: Study) -> str:
    """Some words that are in both files lose their general vector, and as many their biomedical one."""
    joined = join(read_vectors(general_vectors(study)), read_vectors(domain_vectors(study)))
    truth, general, domain = joined.vectors.matrix, slice(joined.split), slice(joined.split, None)
    both = np.random.default_rng(0).permutation(np.flatnonzero(joined.in_general & joined.in_domain))
    no_general, no_domain, whole = np.split(both, [_HELD_OUT_WORDS, 2 * _HELD_OUT_WORDS])
    hidden = replace(joined, in_general=joined.in_general.copy(), in_domain=joined.in_domain.copy())
    hidden.in_general[no_general] = hidden.in_domain[no_domain] = False

    def regressed(given: slice, wanted: slice) -> np.ndarray:
        return truth[:, given] @ np.linalg.lstsq(truth[whole, given], truth[whole, wanted])[0]

    estimates = {"Zeros": np.zeros_like(truth), "The mean vector": np.broadcast_to(truth[whole].mean(0), truth.shape)}
    for rank in sorted(_THESIS):
        completion = hidden.complete(rank)
        estimates[f"Soft-Impute, rank {rank}"] = completion.vectors @ completion.axes.T
    estimates["Least squares, for reference"] = np.hstack([regressed(domain, general), regressed(general, domain)])
    blocks = ((no_general, general), (no_domain, domain))
    rows = [
        [name, *(cell for block in blocks for cell in _agreement(estimate[block], truth[block]))]
        for name, estimate in estimates.items()
    ]
    return table(["Filled with", "General: error", "General: cosine", "Biomedical: error", "Biomedical: cosine"], rows)


def _agreement(estimate: np.ndarray, truth: np.ndarray) -> list[str]:
    lengths = (np.linalg.norm(estimate, axis=1) * np.linalg.norm(truth, axis=1)).clip(1e-12)
    error = np.square(estimate - truth).sum() / np.square(truth).sum()
    return [f"{error:.2f}", f"{((estimate * truth).sum(axis=1) / lengths).mean():.2f}"]


def speed(_: Study) -> str:
    """Random vectors with the thesis's sizes: 9,842 words in both files and 7,558 in the biomedical one alone."""
    words, dimensions, split, rank = 117_644, 500, 300, 250
    generator = np.random.default_rng(0)
    mixing = generator.standard_normal((dimensions, dimensions), np.float32)
    strengths = np.arange(1, dimensions + 1, dtype=np.float32)[:, None] ** -0.5
    matrix = generator.standard_normal((words, dimensions), np.float32) @ (strengths * mixing)
    rows = np.arange(words)
    started, cpu = time.perf_counter(), time.process_time()
    completion = soft_impute(matrix, split, rows >= 7558, rows < 7558 + 9842, rank)
    row = [f"{words:,} x {dimensions}", rank, completion.iterations, f"{time.process_time() - cpu:.1f} s"]
    return table(
        ["Matrix", "Rank", "Iterations", "CPU time", "Wall time"], [[*row, f"{time.perf_counter() - started:.1f} s"]]
    )
