"""How many took part in a study."""

import re
from collections.abc import Sequence

from app.answering.records import Span
from app.tables.study.facts import PEOPLE, Fact, about_this_study

_WORD = (
    r"(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|(?:thir|four|fif|six|seven|eigh|nine)teen"
    r"|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand)"
)
NUMBER = rf"(?:\d{{1,3}}(?:[,\s]\d{{3}}){{1,2}}|\d{{1,8}}|{_WORD}(?:(?:,? and |-and-|[ -]){_WORD}){{0,6}})"
# These end a noun phrase, or make the number a measure of something else.
_NOT_A_MODIFIER = (
    r"(?:of|in|on|to|for|from|with|among|per|by|at|the|a|all|was|were|had|that|when|after|fewer|more|million|billion"
    r"|percent|(?:hour|day|week|month|year|time|group|site|cent(?:er|re)|hospital|trial|dose)s?|studies|mg|kg|ml),?\s"
)
_COUNTED = re.compile(
    rf"(?i)(?<![\w.,/=<>-])(?:{NUMBER} (?:study|case|treated|male|female) and )?{NUMBER}\s(?!and |or )"
    rf"(?:(?!{_NOT_A_MODIFIER}|(?<!type )\d+\s)[\w/+-]+,?\s){{0,5}}?{PEOPLE}(?: and {PEOPLE})?\b"
)
# "35 patients and 64 controls" and "12 men and 9 women" are one sample.
_AND_OTHERS = re.compile(rf"(?i) (?:\w+ ){{0,4}}and {NUMBER} (?:[\w-]+ ){{0,3}}(?:controls|{PEOPLE})\b")
_GIVEN_AS_N = re.compile(rf"\b[nN]\s?=\s?({NUMBER})\b")
_TAKING_PART = re.compile(
    r"(?i)\b(?:enrol|recruit|includ(?:ed|ing)|participated|assign|allocat|studied|review|analy[sz]ed|evaluated"
    r"|identified|underwent|sample|cohort|total|conducted|performed|examined|compris|consecutive|investigated"
    r"|treated|received)"
)
_RANDOMISED = re.compile(r"(?i)\brandom")
_NOT_THE_SAMPLE_BEFORE = re.compile(
    r"(?i)\b(?:\d+ of(?: the)?|incl\.|per|every|remaining|exclusion of|planned to \w+|(?:1|one) in|screened"
    r"|approached|than|approximately|about|estimated|affects|phase|type|stage"
    r"|grade|day|week|month|year|aged?|covid|since|until|through)\s$"
)
_NOT_THE_SAMPLE_AFTER = re.compile(
    r"(?i)\s(?:\w+ ){0,2}(?:screened|approached|invited|excluded|died|withdrew)|\s[(\[]\d[\d.]*\s?%"
)
_YEAR = re.compile(r"(?:19[5-9]|20[0-3])\d\s")
_BEFORE_A_YEAR = re.compile(r"(?i)\b(?:in|and|to|from|\w+(?:ary|ber)|march|april|may|june|july|august)\s$")


def sample_size(sentences: Sequence[Span]) -> Fact | None:
    """The first count of people in a sentence about taking part, or else the sizes of the arms, as `24 + 25`."""
    return max(filter(None, map(_count, about_this_study(sentences))), key=_promise, default=None)


def _promise(fact: Fact) -> tuple[bool, bool]:
    text = fact.sentence.quote
    takes_part = bool(_TAKING_PART.search(text) or _RANDOMISED.search(text))
    return takes_part and "=" not in fact.answer and "+ " not in fact.answer, takes_part


def _count(sentence: Span) -> Fact | None:
    text = sentence.quote
    counted = [match for match in _COUNTED.finditer(text) if _is_a_sample(text[: match.start()], match)]
    if counted:
        first, *others = counted
        joined = _AND_OTHERS.match(text, first.end())
        if others and re.search(r"(?i)\b(?:of|among) (?:the )?$", text[: first.start()]) and _RANDOMISED.search(text):
            return Fact(others[0][0], sentence)
        return Fact(first[0] + (joined[0] if joined else ""), sentence)
    sizes = list(_GIVEN_AS_N.finditer(text))
    if len(sizes) > 1:
        return Fact(" + ".join(size[1] for size in sizes), sentence)
    is_everyone = re.search(PEOPLE, text, re.IGNORECASE) and not re.search(r"\b(?:group|arm)s?\b", text)
    return Fact(sizes[0][0], sentence) if sizes and is_everyone else None


def _is_a_sample(before: str, match: re.Match[str]) -> bool:
    is_a_year = _YEAR.match(match[0]) and _BEFORE_A_YEAR.search(before)
    return not (
        is_a_year or _NOT_THE_SAMPLE_BEFORE.search(before) or _NOT_THE_SAMPLE_AFTER.match(match.string, match.end())
    )
