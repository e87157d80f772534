"""Items that a text names only to rule them out."""

import re
from collections.abc import Sequence
from dataclasses import replace

from app.answering.records import Answer, Candidate

_ASKS_NEGATIVE = re.compile(r"\b(?:no|not|never|cannot|without|lack\w*|absent|unchanged|unaffected)\b|n['’]t\b", re.I)
# Dropping a right item is the worse error, so only plain wordings count. In capitals, NO is nitric oxide.
_DENIES = re.compile(
    r"(?:\b(?:but not|and not|rather than|[Nn]either|nor|denie[ds]|negative for|(?<!with )[Nn]o|but without)"
    r"|, (?:not|without)|\b(?:do|does|did) not (?:\w+ly )?\w+(?: to| with)?|\bnot (?:associated with|linked to))"
    r"(?= )(?! (?:only|just|longer|doubt|more|less|fewer|limited|all|\w+ly)\b)"
)
# Any of these between a denial and a name means that the denial was of something else.
_NEW_CLAUSE = re.compile(
    r"[;:()]|, (?:the|an?|we|it|and)\b|\b(?:but|whereas|while|although|though|however|except|besides|other|than|instead"
    r"|which|who|that|because|due|if|when|until|unless|in|to|by|from|with|for|on|between|after|is|are|was|were|has|have"
    r"|had|can|may|[a-z]{2,}ed|(?:include|cause|inhibit|induce|bind|activate|show|increase|reduce)s?)\b"
)
_MEMBERS = r"(?:(?:,? (?:and|or) |, )[^\s,]+(?: [^\s,]+)?){0,8}"
_OR_FOLLOWS = re.compile(rf"{_MEMBERS},? n?or ")
_DENIED_AFTER = re.compile(
    rf"{_MEMBERS}(?: levels?)? (?:was|were|is|are|did|do|does|remained) (?:unchanged|unaffected|not(?=[.,;]|$)|not "
    r"(?:significantly )?(?:seen|observed|found|detected|reported|associated|linked|increased|elevated|altered))"
)
_OPENS_CLAUSE = re.compile(
    r"(?:^|[;:] |\b(?:but|whereas|while|although|[Hh]owever,) )(?:[^\s,]+(?: [^\s,]+)?(?:,? (?:and|or) |, )){0,8}$"
)
_REACH = 120
_LEAST_SHARE = 0.05


def without_ruled_out(items: Sequence[Answer], question: str) -> list[Answer]:
    """A denial is no evidence, unless the question asks for it: then what comes before "but not" is none."""
    is_against = _precedes_but_not if _ASKS_NEGATIVE.search(question) else _is_denied
    kept = (replace(item, evidence=tuple(each for each in item.evidence if not is_against(each))) for item in items)
    # With the leading items gone, the dregs must not take their place.
    return [item for item in kept if item.evidence and item.score >= items[0].score * _LEAST_SHARE]


def _precedes_but_not(mention: Candidate) -> bool:
    return " but not " in mention.span.source[mention.span.end : mention.context.end]


def _is_denied(mention: Candidate) -> bool:
    span, sentence = mention.span, mention.context
    name_start = span.end - len(span.quote.removeprefix("without "))
    before = span.source[max(sentence.start, span.start - _REACH) : name_start]
    if _DENIED_AFTER.match(span.source, span.end, sentence.end) and _OPENS_CLAUSE.search(before):
        return True
    *ahead, scope = _DENIES.split(before)
    if not ahead or _NEW_CLAUSE.search(scope):
        return False
    # "No rash, fever or pain" is one denial. In "With no response, rituximab was given" the comma ends it.
    is_one_run = " or " in scope or _OR_FOLLOWS.match(span.source, span.end, sentence.end)
    return bool("," not in scope or is_one_run or before.endswith(f"but not{scope}"))
