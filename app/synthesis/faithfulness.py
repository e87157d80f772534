"""Keeping a generator to its sentence: which answers to give it, and whether its question says what the text does."""

import re
from itertools import pairwise

from app.answering.records import Span
from app.synthesis.prompts import Cue
from app.synthesis.rules.claims import claims_of
from app.synthesis.rules.doubts import DENIED, HEDGED
from app.synthesis.rules.verbs import ADVERB, PREPOSITION, VERB
from app.text.terms import search_terms

_ABOUT_THE_STUDY = re.compile(
    r"""(?x)\b(?:[Ww]e|authors|study|randomi[sz]ed|randomly|enrolled|recruited|received|will|(?:was|were)\ (?:\w+ly\ )?
    (?:assessed|evaluated|measured|determined|studied|analy[sz]ed|examined|followed|obtained|performed|included|used
    |given|treated|compared|collected|recorded|administered|carried))\b|(?:\+/-|±)"""
)
_ENDS_A_PHRASE = re.compile(
    rf"[.;:]?$|[,;] | ?[(\[]| (?:{PREPOSITION}|{VERB}|{ADVERB}|that|which|who|when|but|compared"
    r"|gene|protein|treatment|therapy|administration)\b"
)
_STARTS_A_PHRASE = re.compile(
    rf"(?i)(?:^|[,;:] |\b(?:{PREPOSITION}|{VERB}|that|the|an?|called|\w+ing|\w+(?:or|ist|tic)) )$"
)
_IN_A_LIST = re.compile(r",? (?:and|or) |(?:, [\w-]+(?: [\w-]+)?)+,? (?:and|or) ")
# What a question may call its answer without the sentence's doing so.
_KINDS_OF_ANSWER = frozenset(
    search_terms("agent condition disease disorder drug effect enzyme gene kind method name protein receptor syndrome")
    + search_terms("treatment type used")
)


def states_a_fact(sentence: Span) -> bool:
    """As opposed to a guess, or to what a study set out to do and how."""
    return (" that " in sentence.quote or not _ABOUT_THE_STUDY.search(sentence.quote)) and bool(claims_of(sentence))


def is_whole_phrase(cue: Cue) -> bool:
    """Not "serum" in "serum morphine levels", nor one item of several."""
    is_bounded = _STARTS_A_PHRASE.search(cue.before[-40:]) and _ENDS_A_PHRASE.match(cue.after)
    return bool(is_bounded) and not _IN_A_LIST.match(cue.after)


def is_unfaithful(question: str, cue: Cue) -> bool:
    """A generator invents a relation by bringing a word of its own, such as "approved", or losing "not" or "may"."""
    around = f"{cue.before} {cue.after}"
    if any(bool(words.search(question)) != bool(words.search(around)) for words in (DENIED, HEDGED)):
        return True
    return not set(search_terms(question)) - _KINDS_OF_ANSWER <= set(search_terms(cue.before + cue.answer + cue.after))


def reorderings(question: str, sentence: str) -> int:
    """How often the question jumps back in its sentence. Each is a chance to swap cause and effect."""
    terms = search_terms(sentence)
    places = [terms.index(term) for term in search_terms(question) if term in terms]
    return sum(later < earlier for earlier, later in pairwise(places))
