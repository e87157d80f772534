"""The TREC class that a candidate answer looks like, to compare with the class its question asks for."""

import re

from app.text.spelling import NUMBER_WORDS, without_article
from app.text.terminology import Terminology

_MONTHS = "january|february|march|april|may|june|july|august|september|october|november|december"
_NUMERIC = re.compile(
    rf"""(?:(?:about|around|approximately|nearly|almost|over|under|between|from|in|up\ to|at\ least|(?:more|less)\ than
    |{_MONTHS})\s+|[~≈<>≤≥$€£+−-]\s*)*
    (?:\.?\d[\d.,·]*(?:s|st|nd|rd|th|[kmµμn]?[gml]|[km]b|bp|kda|h)?|{"|".join(NUMBER_WORDS)}|half|hundreds?|thousands?)
    (?:$|[\s%‰/:±–°]|-(?:\d|{"|".join(NUMBER_WORDS)}|fold|year|month|week|day|hour|third|quarter))""",
    re.VERBOSE | re.IGNORECASE,
)
_PERSON = re.compile(r"(?:(?:[A-Z][a-z]+|[A-Z]\.) ){1,3}(?:[A-Z][a-z]+|et al\.?)")
_INITIALS = re.compile(r"[A-Z]{2,8}s?")
_LONGEST_NAME = 6


def answer_class(text: str, terminology: Terminology | None = None) -> str:
    text = without_article(text)
    if terminology and (concepts := terminology.lookup(text)):
        return "location" if "GEOG" in concepts[0].groups else "entity"
    if _NUMERIC.match(text):
        return "numeric"
    if len(text.split()) > _LONGEST_NAME:
        return "description"
    if _INITIALS.fullmatch(text):
        return "abbreviation"
    return "human" if _PERSON.fullmatch(text) else "entity"
