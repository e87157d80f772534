"""What the question classifiers see: weighted named features, and a row of word vectors."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from app.answering.question_phrases import QuestionPhrases, has_article, lexical_type
from app.answering.question_words import QUANTITIES
from app.text.spelling import spelling_key
from app.text.terminology import Concept, Terminology
from app.text.word_vectors import WordVectors, vector_words

_SAME_AS_WHAT = ("which", "name", "list")
_ARTICLES = ("a", "an", "the")
_LONGEST_CONCEPT = 4


@dataclass(frozen=True, slots=True)
class QuestionFeatures:
    named: dict[str, float]
    dense: np.ndarray


def question_features(
    parsed: QuestionPhrases, general: WordVectors, domain: WordVectors, terminology: Terminology
) -> QuestionFeatures:
    """The weights say how far to trust each kind of feature; they were set by cross-validation."""
    words = [word for word in parsed.words if word != "?"]
    keys = ["^", *(spelling_key(word) or word for word in words), "$"]
    asking = "what" if parsed.asking in _SAME_AS_WHAT else parsed.asking
    frame = f"{asking}/{parsed.link}"
    article = has_article(parsed)
    shape = _shape(parsed.phrase[-1]) if parsed.phrase else ""
    frames = [
        frame,
        f"{frame} then {parsed.after[0] if parsed.after else ''}",
        f"{frame} {[key for key in keys[3:4] if key in _ARTICLES]} then {parsed.after[:1]}",
        f"{frame} last {keys[-2]}",
        f"{frame} ends {article} {bool(parsed.after)}",
        f"{frame} lengths {article} {min(len(parsed.phrase), 3)} {min(len(parsed.after), 3)}",
        f"{frame} shape {shape} {bool(parsed.after)}",
        f"{frame} superlative {any(key.endswith('est') or key in ('most', 'first') for key in keys)}",
    ]
    named = {f"word {key}": 0.5 for key in keys} | {f"pair {one} {two}": 0.5 for one, two in pairwise(keys)}
    named |= {f"frame {name}": 0.6 for name in frames}
    # The phrase of "What is amyloid?" is its subject, and says nothing of the answer's kind.
    names_kind = asking == "what" and parsed.link != "do" and bool(lexical_type(parsed) or parsed.after)
    phrase = parsed.phrase if names_kind else ()
    if phrase:
        head = spelling_key(phrase[-1])
        named |= {f"phrase {spelling_key(word)}": 0.7 for word in phrase}
        named |= {f"head {head}": 1.0, f"head {parsed.link} {head}": 0.6, f"ending {head[-3:]}": 0.5}
        if phrase[-1].lower() in QUANTITIES or phrase[-1].lower()[:-1] in QUANTITIES:
            named["quantity"] = 2.0
        concepts = lexical_concepts(" ".join(phrase), terminology)
        named |= {f"group {group}": 1.0 for concept in concepts[:1] for group in concept.groups}
    parts = [(1.5, phrase[-1:]), (1.0, phrase), (2.0, words)]
    dense = [weight * general.mean(vector_words(" ".join(part))) for weight, part in parts]
    dense += [weight / 2 * domain.mean(vector_words(" ".join(part))) for weight, part in parts]
    dense.append(dense[0] * (0.0 if parsed.link else 0.7))
    return QuestionFeatures(named, np.concatenate(dense))


def lexical_concepts(lexical: str | None, terminology: Terminology) -> tuple[Concept, ...]:
    """The concepts of the longest ending of the lexical type that has any: "kinase" for "mutated kinase"."""
    words = (lexical or "").split()[-_LONGEST_CONCEPT:]
    return next((found for start in range(len(words)) if (found := terminology.lookup(" ".join(words[start:])))), ())


def _shape(word: str) -> str:
    if word.isupper() and len(word) > 1:
        return "capitals"
    return "title" if word[0].isupper() else "digit" if word[0].isdigit() else "lower"
