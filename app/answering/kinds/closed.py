"""Closed questions, which grammar alone gives away: those that want a yes or no, and those that offer a choice."""

import re
from typing import Literal

from app.answering.kinds.choices import offers_choice
from app.answering.kinds.phrasing import OPENERS, without_courtesy
from app.answering.question_words import ASKING, AUXILIARIES
from app.text.sentences import split_sentences

_WORD = re.compile(r"[^\W_]+(?:[-'’][^\W_]+)*")
_ASIDE = re.compile(r"\([^()]*\)")
_CLAUSE_BREAK = re.compile(r"[,:;] | [-–—] ")
_EITHER = r"(?:yes ?(?:or|/) ?no|true ?(?:or|/) ?false)\b"
_SAYS_SO = re.compile(
    rf"^{_EITHER}|\b{_EITHER}(?! \w)|\bis (?:that|this) (?:true|right|correct)\W*$"
    r"|^(?:whether|any evidence)\b|^if (?!.*\b(?:what|which|how)\b)[^,]+$"
)
_NEGATED = re.compile(r"(?<=can)(?:['’]?t|not)$|(?<!ca)n['’]?t$")
_PREPOSITIONS = frozenset({"in", "on", "at", "to", "for", "from", "with", "by", "of", "through", "under", "between"})
_VERBS = AUXILIARIES | {"wo"}  # what "won't" leaves
_EFFECTS = "cause|reduce|increase|decrease|improve|prevent|inhibit|treat|lower|raise|bind|regulate|induce|affect"
_EFFECTS += "|protect|activate|promote"
# Not the verb of "drugs that can cause lupus", nor the noun of "common causes of anaemia".
_CLAIM = re.compile(
    rf"(?<!\bthat)(?<!\bwho) (?:{'|'.join(sorted(AUXILIARIES))}"
    rf"|(?:(?:{_EFFECTS})s|(?<=s )(?:{_EFFECTS}))(?! (?:of|and|or)\b)|(?<!s )(?:safe|effective) (?:in|for|during)) "
)
_UNFINISHED = AUXILIARIES | _PREPOSITIONS | {"as", "the", "a", "an", "called"}


def closed_kind(question: str) -> Literal["yesno", "factoid"] | None:
    """None for an open question. A choice, as in "Is it dominant or recessive?", is a factoid."""
    asking = without_courtesy(asking_sentence(_ASIDE.sub("", question))).lower()
    if _SAYS_SO.search(" ".join(question.lower().split())) or _SAYS_SO.search(asking):
        return "yesno"
    clauses = [words for part in _CLAUSE_BREAK.split(asking) if (words := _WORD.findall(part))]
    if not clauses or _ends_open(clauses):
        return None
    for place, words in enumerate(clauses):
        if _NEGATED.sub("", words[0]) in _VERBS:
            return "factoid" if offers_choice([word for clause in clauses[place:] for word in clause]) else "yesno"
        # "When taken at night, does it ..." opens with a question word, but does not ask with it.
        is_preamble = words[0] == "when" and AUXILIARIES.isdisjoint(words[1:2])
        if not is_preamble and not OPENERS.isdisjoint(words[: 2 if words[0] in _PREPOSITIONS else 1]):
            return None
    return "yesno" if _is_claim(_WORD.findall(asking)) else None


def asking_sentence(question: str) -> str:
    """The first with a question mark, or else the last. A full stop ends one in lower case too."""
    sentences = [" ".join(question[start:end].split()) for start, end in split_sentences(question)] or [""]
    asking = next((each for each in sentences if each.endswith("?")), sentences[-1])
    *preamble, last = re.split(r"(?<=\w{3})\. ", asking)
    # Once the question has begun, a full stop is an abbreviation's.
    has_begun = preamble and not (OPENERS | AUXILIARIES).isdisjoint(_WORD.findall(asking.lower())[:1])
    return asking if has_begun else last


def _ends_open(clauses: list[list[str]]) -> bool:
    """As in "He has fever, is confused: what is the cause?" and "WAS is mutated in which disease?"."""
    last = clauses[-1]
    if len(last) > 2 and last[-3] in _PREPOSITIONS and last[-2] in ("which", "what"):
        return True
    return last[0] in ("what", "which", "how", "why") and clauses[0][0] not in AUXILIARIES


def _is_claim(words: list[str]) -> bool:
    """A statement put forward for checking. One that breaks off, as in "The cause of gout is", wants its ending."""
    is_whole = words[-1] not in _UNFINISHED and (ASKING - {"who"}).isdisjoint(words)
    return is_whole and _CLAIM.search(" ".join(words)) is not None
