"""Why a question is not worth keeping, as far as its words can tell."""

import re
from collections.abc import Iterable
from itertools import pairwise

from app.synthesis.vocabularies import Vocabularies, words_of
from app.text.spelling import spelling_key, spelling_tokens
from app.text.terminology import Terminology
from app.text.terms import search_terms

_ASKS = re.compile(r"(?i)\b(?:what|which|who|whom|whose|where|when|why|how)\b")
_NEEDS_PASSAGE = re.compile(
    r"""(?ix)\b(?:this|these|(?<!than\ )(?<!with\ )those|here|herein|we|our|us(?-i:(?<!US))|above
    |aforementioned|former|latter|authors?|also|following\?|respectively
    |another|(?<!than\ )(?<!and\ )(?<!with\ )other|else|besides
    |(?:the|a|an|each|both|all)\ (?:present\ |current\ |new\ |recent\ |first\ |second\ |two\ |three\ )?
     (?:study|studies|trial|paper|article|review|report|text|passage|survey|experiments?|analysis|cohort|sample|case
     |patients?(?!\ with)|subjects|participants
     |(?:control\ |placebo\ |treatment\ )?groups?(?!\ of)|results|findings)
    |(?:table|figure|fig\.?)\ \d|group\ (?-i:[A-D1-4I]+\b))(?!\w)
    |^(?:\w+\ ){1,3}(?:it|they|he|she|its|their)\b"""
)
_AMONG_OTHERS = re.compile(r"(?i)\b(?:those|other)\b")
_PAST = re.compile(r"(?i)\b(?:was|were|did)\b")
_HISTORY = re.compile(r"(?i)\b(?:first|discovered|approved|described|introduced|developed|invented|(?:19|20)\d\d)\b")
_NAMING_GROUPS = frozenset({"DISO", "CHEM", "GENE", "PROC", "ANAT", "DEVI", "PHYS", "LIVB"})
_FEWEST_TERMS = 2
_DUPLICATE_OVERLAP = 0.75


class Screen:
    def __init__(self, terminology: Terminology, vocabularies: Vocabularies) -> None:
        self._terminology = terminology
        self._vocabularies = vocabularies

    def fault(self, question: str, answer: str, passage: str) -> str | None:
        """The first reason to drop it, if there is one."""
        if loops(question):
            return "loop"
        if not is_well_formed(question):
            return "malformed"
        if leaks(question, answer):
            return "answer_leaked"
        if _NEEDS_PASSAGE.search(question):
            return "needs_passage"
        if self._invents_a_name(question, passage):
            return "unsupported_name"
        if not self._is_specific(question):
            return "vague"
        return None

    def _invents_a_name(self, question: str, passage: str) -> bool:
        """Also catches a name that was copied wrongly, such as IL-1 for IL-1β."""
        if any(not character.isascii() and character not in passage for character in question):
            return True
        rare = {word for word in words_of(question) if not (word.isalpha() and self._vocabularies.is_general(word))}
        given = set(words_of(passage))
        return not rare <= given and not set(map(spelling_key, rare)) <= set(map(spelling_key, given))

    def _is_specific(self, question: str) -> bool:
        if len(set(search_terms(question))) < _FEWEST_TERMS:
            return False
        named = (group for mention in self._terminology.find(question) for group in mention.concepts[0].groups)
        return self._vocabularies.has_biomedical_word(question) or not _NAMING_GROUPS.isdisjoint(named)


def is_about_one_study(question: str) -> bool:
    """A blunt test, for a question that nothing ties to its population. The past tense passes only for history."""
    return bool(_AMONG_OTHERS.search(question) or (_PAST.search(question) and not _HISTORY.search(question)))


def is_well_formed(question: str) -> bool:
    balanced = all(question.count(opening) == question.count(closing) for opening, closing in ("()", "[]"))
    return balanced and question.find("?") == len(question) - 1 and bool(_ASKS.search(question))


def loops(question: str) -> bool:
    """A word twice running, or the same three words twice."""
    words = re.findall(r"[\w-]+", question.lower())
    triples = list(zip(words, words[1:], words[2:], strict=False))
    return any(one == other for one, other in pairwise(words)) or len(set(triples)) < len(triples)


def leaks(question: str, answer: str) -> bool:
    """Whether the question holds every word of the answer, however it spells or orders them."""
    asked, given = ({token.key for token in spelling_tokens(text)} for text in (question, answer))
    return given <= asked or set(search_terms(answer)) <= set(search_terms(question))


def question_key(question: str) -> frozenset[str]:
    return frozenset(search_terms(question))


def repeats(question: str, earlier: Iterable[str]) -> bool:
    own = question_key(question)
    return any(len(own & other) >= _DUPLICATE_OVERLAP * len(own | other) for other in map(question_key, earlier))
