"""Which kind of answer a question wants: a phrase, a list, a yes or no, or a summary."""

import re
from itertools import pairwise
from typing import cast

from app.answering.analysis import QuestionAnalyser, read_classifier
from app.answering.kinds.closed import asking_sentence, closed_kind
from app.answering.kinds.phrasing import without_courtesy
from app.answering.question_features import QuestionFeatures
from app.answering.question_phrases import lexical_type, parse_question
from app.answering.records import Kind
from app.inference.bundle import Bundle
from app.text.sentences import asking_part

WEIGHTS_FILE = "kinds.npz"

_SUMMARY_ASKED = re.compile(r"\b(?:summari[sz]e|(?:summary|overview) (?:of|on|about))\b", re.IGNORECASE)
_COUNT = re.compile(r"[2-9]|1\d|two|three|four|five|six|seven|eight|nine|ten|some|all|several")
_PLURAL = re.compile(r".*(?<![siu'])s|.*ae|criteria|bacteria|loci|fungi|viruses|nuclei|stimuli")


class KindClassifier:
    """Grammar finds the closed questions, and a linear model sorts the open ones."""

    def __init__(self, bundle: Bundle, analyser: QuestionAnalyser) -> None:
        self.bundle = bundle
        self._analyser = analyser
        self._open_kinds = read_classifier(bundle, WEIGHTS_FILE)

    def classify(self, question: str) -> Kind:
        asked = asking_part(question)
        if kind := closed_kind(asked):
            return kind
        if _SUMMARY_ASKED.search(asked):
            return "summary"
        probabilities = self._open_kinds.probabilities(kind_features(asked, self._analyser))
        return cast(Kind, max(probabilities, key=probabilities.__getitem__))


def kind_features(question: str, analyser: QuestionAnalyser) -> QuestionFeatures:
    """Blind to letter case and the end mark, so that hasty typing gets the same kind."""
    parsed = parse_question(without_courtesy(asking_sentence(question)).lower().rstrip("?.! ") + "?")
    shared = analyser.features(parsed)
    words = [word for word in parsed.words if word != "?"]
    head = parsed.phrase[-1] if parsed.phrase else ""
    number = f"plural {bool(_PLURAL.fullmatch(head))}"
    opening, follows = " ".join(words[:2]), parsed.after[0] if parsed.after else ""
    verb = next((word for word in words if word in ("is", "are", "was", "were", "has", "have", "does", "do")), "")
    cues = [
        f"first {words[:1]}",
        f"opening {opening}",
        f"opening {words[:3]}",
        f"exact head {head}",
        f"verb {verb}",
        f"{parsed.asking}/{parsed.link} {number}",
        f"{parsed.asking}/{parsed.link} {number} {verb} names kind {bool(lexical_type(parsed))}",
        f"{opening} {number} then {follows}",
        f"{opening} length {min(len(words), 12) // 2}",
        f"counted {any(map(_COUNT.fullmatch, words[: len(words) - len(parsed.after)]))}",
        f"early plural {parsed.asking}/{parsed.link} {any(map(_PLURAL.fullmatch, words[1:4]))}",
        f"optional plural {'(s)' in question}",
    ]
    named = shared.named | {f"cue {cue}": 0.8 for cue in cues}
    named |= {f"exact {word}": 0.4 for word in words} | {f"exact {one} {two}": 0.3 for one, two in pairwise(words)}
    return QuestionFeatures(named, shared.dense)
