"""The chance that a person would find a pair sensible, specific and rightly answered, judged from its words.

It is a logistic regression, fitted on model-labelled pairs (docs/synthesis.md).
"""

import re
from dataclasses import replace

from app.synthesis.faithfulness import reorderings
from app.synthesis.records import WRITTEN, Draft
from app.synthesis.rules.names import Names
from app.synthesis.rules.titles import LONGEST_TITLE
from app.synthesis.vocabularies import Vocabularies, words_of
from app.text.terminology import Terminology
from app.text.terms import search_terms

# In log odds: a pair is kept if its chance is 55% or more, once the sceptical reader's margin is counted.
_LEAST_ODDS = 0.2
_USUAL_MARGIN, _ODDS_PER_MARGIN, _MARGINS = 13.0, 0.1, (5.0, 16.0)
_WEIGHTS: dict[str, float] = {
    "answer definite": -0.34,
    "answer is a term": 0.39,
    "answer names": 0.35,
    "answer number": -0.13,
    "answer on topic": 0.2,
    "answer people": -0.53,
    "answer quantified": -0.7,
    "answer rare word": 0.53,
    "answer study": -0.25,
    "bias": -1.81,
    "kind abbreviation": 0.61,
    "kind attribute": -0.27,
    "kind comparison": 0.48,
    "kind definition": -0.27,
    "kind described": -0.21,
    "kind effect": 1.0,
    "kind means": -0.48,
    "kind name": -1.24,
    "kind object": -0.67,
    "kind subject": -0.88,
    "kind written": 0.11,
    "opens the text": 0.48,
    "proposal": 0.44,
    "question advice": -0.39,
    "question comma": -0.32,
    "question comparative": -0.24,
    "question definite": -0.46,
    "question denial": -0.21,
    "question long": -0.23,
    "question medical": 0.27,
    "question names": 0.6,
    "question number": -0.58,
    "question on topic": 0.12,
    "question past": -0.8,
    "question pronoun": -0.88,
    "question rare words": 0.18,
    "question short": -0.13,
    "question study": -0.48,
    "question superlative": 0.11,
    "question typed": 0.69,
    "reorderings": -0.58,
    "share of sentence": 0.92,
    "share of topic": 0.93,
}

_OF_ONE_STUDY = r"""(?ix)\b(?:groups?|stud(?:y|ies|ied)|trials?|baseline|scores?|mean|end\ ?points?|weeks?|months?
    |rates?|follow-up|periods?|regimens?|model|data|analysis|visits?
    |evaluat\w+|assess\w+|measure\w*|observed|research)\b"""
_NUMBER = r"(?<![\w-])\d[\d.]*(?![\w-])"
_IN_QUESTION = {
    "typed": r"(?i)\b(?:which|what) (?:drug|agent|disorder|disease|condition|enzyme|receptor|syndrome|treatment|gene)",
    "past": r"\b(?:was|were|did|had)\b|^(?i:what|which \w+) (?:\w+ly )?\w+ed ",
    "advice": r"\b(?:should|must|would|might|could)\b",
    "denial": r"\b(?:not|no|cannot)\b",
    "number": _NUMBER,
    "study": _OF_ONE_STUDY,
    "pronoun": r"\b(?:its|their|them|it|they|such(?! as)|both|either|each|same|two)\b",
    "definite": r"\b[Tt]he (?:[\w-]+ )?[\w-]+(?= (?:is|was|were|did|in|by|at|and|than|with|compared|have)\b|[?,])",
    "comma": ",",
    "medical": r"treat|effective|prevent|caus|risk|characteri",
    "superlative": r"\b(?:most|first|main|only|major|leading)\b",
    "comparative": r" (?:than|as \w+ as) ",
}
_IN_ANSWER = {
    "definite": r"(?i)^the ",
    "quantified": r"(?i)^(?:both|most|many|various|new|newer|recent|further|all|some|a number|effective|significant)\b",
    "people": r"(?i)patient|subject|\b(?:wo)?men\b|children|person|users|ians\b",
    "number": rf"{_NUMBER}|(?i:\b(?:one|two|three|four|five|six|seven|eight|nine|ten|\w+teen)\b)",
    "study": _OF_ONE_STUDY,
}
_POPULATION = re.compile(r"^(?:In|Among|After|During|Following) [^,]+, (?=wh|how)")
_NAMING_GROUPS = frozenset({"DISO", "CHEM", "GENE", "ANAT", "DEVI"})
_OPENING_CHARACTERS = 250


class Appraiser:
    def __init__(self, terminology: Terminology, vocabularies: Vocabularies) -> None:
        self._terminology = terminology
        self._vocabularies = vocabularies

    def appraised(self, draft: Draft, sentence: str, names: Names) -> Draft:
        """The weaker its words, the surer the reader must be of it. Past what readers ever are, it is `weak`."""
        odds = sum(_WEIGHTS.get(name, 0.0) * value for name, value in self.features(draft, sentence, names).items())
        margin = _USUAL_MARGIN + (_LEAST_ODDS - odds) / _ODDS_PER_MARGIN
        fault = "weak" if margin > _MARGINS[1] else None
        return replace(draft, fault=fault, least_margin=max(margin, _MARGINS[0]))

    def features(self, draft: Draft, sentence: str, names: Names) -> dict[str, float]:
        span = draft.proposal.span
        question = re.sub(r" \([^)]*\)", "", _POPULATION.sub("", draft.question))
        answer, length = names.expanded(span.quote), len(question.split())
        asked, given = set(search_terms(question)), set(search_terms(answer))
        # Without a title, the opening says what a passage is about.
        title = span.document.title or span.document.text[: _OPENING_CHARACTERS // 2]
        topic = set(search_terms(title[:LONGEST_TITLE]))
        said = set(search_terms(re.sub(r" \([^)]*\)", "", sentence)))
        features: dict[str, float] = {
            "bias": 1,
            f"kind {draft.kind}": 1,
            "question short": max(8 - length, 0),
            "question long": max(length - 18, 0) / 5,
            "question names": self._names(question) > 0,
            "question rare words": min(self._rare_words(question), 3),
            "question on topic": min(len(asked & topic), 4),
            "answer names": self._names(answer) > 0,
            "answer rare word": self._rare_words(span.quote) > 0,
            "answer is a term": bool(self._terminology.lookup(answer)),
            "answer on topic": len(given & topic) / max(len(given), 1),
            "share of topic": len((asked | given) & topic) / max(len(topic), 1),
            "share of sentence": len((asked | given) & said) / max(len(said), 1),
            "opens the text": span.start < _OPENING_CHARACTERS,
            "reorderings": min(reorderings(question, sentence), 3) if draft.kind == WRITTEN else 0,
            "proposal": draft.proposal.score,
        }
        for part, text, patterns in (("question", question, _IN_QUESTION), ("answer", span.quote, _IN_ANSWER)):
            features |= {f"{part} {name}": bool(re.search(pattern, text)) for name, pattern in patterns.items()}
        return features

    def _names(self, text: str) -> int:
        return sum(not _NAMING_GROUPS.isdisjoint(each.concepts[0].groups) for each in self._terminology.find(text))

    def _rare_words(self, text: str) -> int:
        return len({word.lower() for word in words_of(text) if not self._vocabularies.is_general(word)})
