"""The chance that a person would find a pair sensible, specific and rightly answered, judged from its words."""

import re
from dataclasses import replace

from app.corpus.documents import Document
from app.synthesis.faithfulness import reorderings
from app.synthesis.quality_weights import WEIGHTS
from app.synthesis.records import WRITTEN, Draft, Proposal
from app.synthesis.rules.names import Names
from app.synthesis.rules.titles import LONGEST_TITLE
from app.synthesis.sections import Outline
from app.synthesis.vocabularies import Vocabularies, words_of
from app.text.terminology import Terminology
from app.text.terms import search_terms

# In log odds: a pair is kept if its chance is 55% or more, once the sceptical reader's margin is counted.
_LEAST_ODDS = 0.2
_USUAL_MARGIN, _ODDS_PER_MARGIN = 13.0, 0.1
_LEAST_MARGIN, _MOST_MARGIN = 5.0, 16.0
# Three quarters of the tagger's answers bring less than this, and a question seldom makes up for them.
_LEAST_ANSWER_ODDS = -0.3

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
_ASIDE = re.compile(r" \([^)]*\)")
_NAMING_GROUPS = frozenset({"DISO", "CHEM", "GENE", "ANAT", "DEVI"})
_OPENING_CHARACTERS = 250


class Appraiser:
    """For one passage's drafts."""

    def __init__(self, terminology: Terminology, vocabularies: Vocabularies, outline: Outline) -> None:
        self._terminology = terminology
        self._vocabularies = vocabularies
        self._outline = outline
        self._names = Names(terminology, outline.long_forms)

    def appraised(self, draft: Draft) -> Draft:
        """The weaker its words, the surer the reader must be of it. Past what readers ever are, it is `weak`."""
        odds = _odds(self._of_answer(draft.proposal) | self._of_question(draft))
        margin = _USUAL_MARGIN + (_LEAST_ODDS - odds) / _ODDS_PER_MARGIN
        fault = "weak" if margin > _MOST_MARGIN else None
        return replace(draft, fault=fault, least_margin=max(margin, _LEAST_MARGIN))

    def is_worth_a_question(self, proposal: Proposal) -> bool:
        return _odds(self._of_answer(proposal)) >= _LEAST_ANSWER_ODDS

    def _of_answer(self, proposal: Proposal) -> dict[str, float]:
        span = proposal.span
        answer = self._names.expanded(span.quote)
        given = set(search_terms(answer))
        return _matches("answer", span.quote, _IN_ANSWER) | {
            "answer names": self._has_a_name(answer),
            "answer rare word": self._rare_words(span.quote) > 0,
            "answer is a term": bool(self._terminology.lookup(answer)),
            "answer on topic": len(given & _topic(span.document)) / max(len(given), 1),
            "opens the text": span.start < _OPENING_CHARACTERS,
            "proposal": proposal.score,
        }

    def _of_question(self, draft: Draft) -> dict[str, float]:
        span = draft.proposal.span
        question, sentence = _ASIDE.sub("", _POPULATION.sub("", draft.question)), self._outline.sentence_of(span).quote
        asked, said = set(search_terms(question)), set(search_terms(_ASIDE.sub("", sentence)))
        covered = asked | set(search_terms(self._names.expanded(span.quote)))
        topic, length = _topic(span.document), len(question.split())
        return _matches("question", question, _IN_QUESTION) | {
            "bias": 1,
            f"kind {draft.kind}": 1,
            "question short": max(8 - length, 0),
            "question long": max(length - 18, 0) / 5,
            "question names": self._has_a_name(question),
            "question rare words": min(self._rare_words(question), 3),
            "question on topic": min(len(asked & topic), 4),
            "share of topic": len(covered & topic) / max(len(topic), 1),
            "share of sentence": len(covered & said) / max(len(said), 1),
            "reorderings": min(reorderings(question, sentence), 3) if draft.kind == WRITTEN else 0,
        }

    def _has_a_name(self, text: str) -> bool:
        return any(not _NAMING_GROUPS.isdisjoint(each.concepts[0].groups) for each in self._terminology.find(text))

    def _rare_words(self, text: str) -> int:
        return len({word.lower() for word in words_of(text) if not self._vocabularies.is_general(word)})


def _odds(features: dict[str, float]) -> float:
    return sum(WEIGHTS[name] * value for name, value in features.items())


def _matches(part: str, text: str, patterns: dict[str, str]) -> dict[str, float]:
    return {f"{part} {name}": bool(re.search(pattern, text)) for name, pattern in patterns.items()}


def _topic(document: Document) -> set[str]:
    """Without a title, the opening says what a passage is about."""
    return set(search_terms((document.title or document.text[: _OPENING_CHARACTERS // 2])[:LONGEST_TITLE]))
