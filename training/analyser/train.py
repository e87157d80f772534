"""Training the question analyser and writing its bundle."""

import io
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from app.answering.analysis import COARSE_FILE, DOMAIN_VECTORS_FILE, GENERAL_VECTORS_FILE, GROUP_FILE, LinearClassifier
from app.answering.question_features import question_features
from app.answering.question_phrases import lexical_type, parse_question
from app.evaluation.splits import read_split
from app.inference.bundle import Bundle
from app.text.spelling import spelling_key
from app.text.terminology import Terminology
from app.text.word_vectors import vector_words
from training.analyser import labels
from training.analyser.classifiers import Row, accuracy, fit_classifier
from training.analyser.vectors import domain_vectors, general_vectors
from training.bundles import check_destination, write_bundle
from training.data_folder import split_after

# Labels that rules derived count for less than those that people gave.
_DERIVED_WEIGHT = 0.3
_COARSE_COST = 0.3
# Low, because the reranker learns from this classifier's output on the very questions that it was fitted to.
_GROUP_COST = 0.015


def train_analyser(data: Path, terminology: Terminology, out: Path, last_edition: str = "9b") -> Bundle:
    check_destination(out)
    (train, later), dev = split_after(data, last_edition), read_split(data, "dev")
    trec_test = labels.read_trec(data / "question-types/TREC_10.label")
    tested = {example.question for example in trec_test}
    trec = [e for e in labels.read_trec(data / "question-types/train_5500.label") if e.question not in tested]
    marked, heads = labels.read_biomedlat(
        data / "question-types/biomedlat.jsonl", later + dev + read_split(data, "test")
    )
    general = general_vectors(data / "vectors/glove.6B.50d.top50k.txt.gz")
    domain = domain_vectors(data / "pubmed/abstracts.jsonl.gz")

    def rows(examples: list[labels.Example], weight: float = 1.0) -> list[Row]:
        return [
            Row(question_features(parse_question(e.question), general, domain, terminology), e.labels, weight)
            for e in examples
        ]

    coarse_rows = [_doubting_defined_quantities(row) for row in rows(trec)] + rows(labels.quantity_examples())
    coarse_rows += rows(labels.coarse_examples(train, terminology), _DERIVED_WEIGHT)
    coarse, coarse_right = fit_classifier(coarse_rows, _COARSE_COST, least_count=2)
    # One example of each question, or cross-validation would test on what it trained on.
    biomedical = {spelling_key(e.question): e for e in labels.group_examples(train, terminology) + marked if e.labels}
    group_rows = rows(list(biomedical.values()))
    open_domain = rows(labels.open_domain_groups(trec)[::4], _DERIVED_WEIGHT)
    group, group_right = fit_classifier(group_rows + open_domain, _GROUP_COST, least_count=5)
    scores = {
        "coarse_trec_cross_validation": coarse_right[: len(trec)].mean(),
        "coarse_trec_10": accuracy(coarse, rows(trec_test)),
        "coarse_bioasq_dev": accuracy(coarse, rows(labels.coarse_examples(dev, terminology))),
        "group_training_questions": accuracy(group, group_rows),
        "group_cross_validation": group_right[: len(group_rows)].mean(),
        "group_bioasq_dev": accuracy(group, rows(labels.group_examples(dev, terminology))),
        "lexical_biomedlat_held_out": _head_word_accuracy(heads),
    }
    files = {
        GENERAL_VECTORS_FILE: _packed(words=general.words, vectors=general.vectors),
        DOMAIN_VECTORS_FILE: _packed(words=domain.words, vectors=domain.vectors),
        COARSE_FILE: packed_classifier(coarse),
        GROUP_FILE: packed_classifier(group),
    }
    return write_bundle(
        out,
        files,
        stage="analyser",
        licence="MIT",
        training_data=[
            "TREC question classes",
            "BioMedLAT",
            f"BioASQ 1b-{last_edition}",
            "GloVe 6B",
            "PubMed abstracts",
        ],
        scores={name: round(float(score), 3) for name, score in scores.items()},
    )


def _doubting_defined_quantities(row: Row) -> Row:
    """TREC files a few questions for a half-life or the like as definitions. In medicine they want a number."""
    return replace(row, weight=0.01) if "quantity" in row.features.named and row.labels == ("description",) else row


def _head_word_accuracy(heads: list[labels.Example]) -> float:
    """How often the lexical type ends in a marked head word, where the mark is more than a question word."""
    right = []
    for example in heads:
        if not example.labels[0].lower().startswith(("how", "what", "where")):
            marked = {spelling_key(word) for label in example.labels for word in vector_words(label)}
            found = vector_words(lexical_type(parse_question(example.question)) or "")
            right.append(bool(found) and spelling_key(found[-1]) in marked)
    return float(np.mean(right))


def packed_classifier(classifier: LinearClassifier) -> bytes:
    weights = classifier.weights.astype(np.float16)
    return _packed(classes=classifier.classes, names=classifier.names, weights=weights)


def _packed(**contents: list[str] | np.ndarray) -> bytes:
    arrays: dict[str, Any] = {
        name: np.frombuffer("\n".join(content).encode(), np.uint8) if isinstance(content, list) else content
        for name, content in contents.items()
    }
    file = io.BytesIO()
    np.savez_compressed(file, **arrays)
    return file.getvalue()
