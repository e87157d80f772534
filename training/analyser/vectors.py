"""The analyser's word vectors: GloVe for general English, and vectors factorised from abstracts for biomedicine."""

from collections import Counter
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from app.text.word_vectors import WordVectors, stand_in, vector_words
from training.files import json_lines, read_lines

GENERAL_WORDS, DOMAIN_WORDS, STAND_INS = 28_000, 16_000, 600
DIMENSIONS = 64
_CONTEXT_WORDS = 6_000
_WINDOW = 6
_LEVELS = 7


def general_vectors(glove: Path) -> WordVectors:
    rows = [row for line in read_lines(glove) if (row := line.split(" "))[0].isalpha()][:GENERAL_WORDS]
    return _quantised([row[0] for row in rows], np.array([row[1:] for row in rows], np.float32))


def domain_vectors(abstracts: Path) -> WordVectors:
    """Positive pointwise mutual information between near neighbours, reduced by SVD."""
    records = json_lines(abstracts)
    text = [word for record in records for word in vector_words(f"{record['title']} {record['abstract']}")]
    common = {word for word, _ in Counter(map(str.lower, text)).most_common(DOMAIN_WORDS)}
    filed_under = {word: word.lower() if word.lower() in common else stand_in(word) for word in set(text)}
    counts = Counter(filed_under[word] for word in text)
    words = [word for word, _ in counts.most_common(DOMAIN_WORDS + STAND_INS)]
    rows = {word: row for row, word in enumerate(words)}
    ids = np.array([row for word in text if (row := rows.get(filed_under[word])) is not None], np.int32)
    pairs = sparse.csr_matrix((len(words), len(words)), dtype=np.float32)
    for distance in range(1, _WINDOW + 1):
        weights = np.full(len(ids) - distance, 1 / distance, np.float32)
        pairs += sparse.csr_matrix((weights, (ids[:-distance], ids[distance:])), shape=pairs.shape)
    pairs = (pairs + pairs.T)[:, :_CONTEXT_WORDS].tocoo()
    word_totals, context_totals = np.ravel(pairs.sum(axis=1)), np.ravel(pairs.sum(axis=0)) ** 0.75
    expected = word_totals[pairs.row] * context_totals[pairs.col] / context_totals.sum()
    pairs.data = np.maximum(np.log(pairs.data / expected), 0)
    left, strengths, _ = randomized_svd(pairs.tocsr(), DIMENSIONS, random_state=0)
    return _quantised(words, left * np.sqrt(strengths))


def _quantised(words: list[str], vectors: np.ndarray) -> WordVectors:
    """Centred, then 15 levels to a dimension. Only directions are used, so each row takes its own scale."""
    vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    vectors = vectors - vectors.mean(axis=0)
    return WordVectors(words, np.round(_LEVELS * vectors / np.abs(vectors).max(axis=1, keepdims=True)).astype(np.int8))
