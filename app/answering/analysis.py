"""What kind of answer a question expects."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from app.answering.question_features import QuestionFeatures, lexical_concepts, question_features
from app.answering.question_phrases import QuestionPhrases, lexical_type, parse_question
from app.inference.bundle import Bundle
from app.text.terminology import Concept, Terminology
from app.text.word_vectors import WordVectors

GENERAL_VECTORS_FILE = "general-vectors.npz"
DOMAIN_VECTORS_FILE = "domain-vectors.npz"
COARSE_FILE = "coarse.npz"
GROUP_FILE = "group.npz"

_CLASSES_WITH_GROUP = ("entity", "human", "location")
_LEAST_GROUP_PROBABILITY = 0.4


@dataclass(frozen=True, slots=True)
class ExpectedAnswerType:
    """`coarse` is a TREC class, `semantic_group` a UMLS group, `lexical` the question's own words for the kind of
    answer, and `concepts` what those words name in the terminology."""

    coarse: str
    semantic_group: str | None
    lexical: str | None
    concepts: tuple[Concept, ...] = ()
    coarse_probabilities: Mapping[str, float] = field(default_factory=dict)
    group_probabilities: Mapping[str, float] = field(default_factory=dict)


class LinearClassifier:
    """`weights` has a column for each class, and a row for each named feature, then each dense one, then the bias."""

    def __init__(self, classes: list[str], names: list[str], weights: np.ndarray) -> None:
        self.classes = classes
        self.names = names
        self.weights = weights.astype(np.float32)
        self._rows = {name: row for row, name in enumerate(names)}

    def probabilities(self, features: QuestionFeatures) -> dict[str, float]:
        known = [name for name in features.named if name in self._rows]
        scores = np.array([features.named[name] for name in known]) @ self.weights[[self._rows[name] for name in known]]
        scores += features.dense @ self.weights[len(self.names) : -1] + self.weights[-1]
        odds = np.exp(scores - scores.max())
        return dict(zip(self.classes, (odds / odds.sum()).tolist(), strict=True))


class QuestionAnalyser:
    def __init__(self, bundle: Bundle, terminology: Terminology) -> None:
        self._terminology = terminology
        self._general = _read_vectors(bundle, GENERAL_VECTORS_FILE)
        self._domain = _read_vectors(bundle, DOMAIN_VECTORS_FILE)
        self._coarse = read_classifier(bundle, COARSE_FILE)
        self._group = read_classifier(bundle, GROUP_FILE)

    def analyse(self, question: str) -> ExpectedAnswerType:
        parsed = parse_question(question)
        features = self.features(parsed)
        classes, groups = self._coarse.probabilities(features), self._group.probabilities(features)
        coarse, group = max(classes, key=classes.__getitem__), max(groups, key=groups.__getitem__)
        has_group = coarse in _CLASSES_WITH_GROUP and groups[group] >= _LEAST_GROUP_PROBABILITY
        lexical = lexical_type(parsed)
        concepts = lexical_concepts(lexical, self._terminology)
        return ExpectedAnswerType(coarse, group if has_group else None, lexical, concepts, classes, groups)

    def features(self, parsed: QuestionPhrases) -> QuestionFeatures:
        return question_features(parsed, self._general, self._domain, self._terminology)

    def similarities(self, lexical: str | None, answers: Sequence[str]) -> list[float]:
        """The cosine between the lexical answer type and each answer's words; 0 when there is nothing to compare."""
        return self._domain.cosines(lexical or "", answers)


def _read_vectors(bundle: Bundle, name: str) -> WordVectors:
    with np.load(bundle.file(name)) as arrays:
        return WordVectors(_lines(arrays["words"]), arrays["vectors"])


def read_classifier(bundle: Bundle, name: str) -> LinearClassifier:
    with np.load(bundle.file(name)) as arrays:
        return LinearClassifier(_lines(arrays["classes"]), _lines(arrays["names"]), arrays["weights"])


def _lines(array: np.ndarray) -> list[str]:
    return array.tobytes().decode().splitlines()
