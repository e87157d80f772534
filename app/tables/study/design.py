"""A study's design, in its own words, and whether it has a given feature."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from app.answering.records import Span
from app.tables.study.facts import Fact, about_this_study

_NAMING = (
    r"(?:(?:non[- ]?|cluster[- ]|quasi-)?randomi[sz]ed|(?:\w+-)?blind(?:ed)?"
    r"|(?:double|single)[ -](?:blind|masked)(?:ed)?"
    r"|(?:\w+-|placebo |un)?controlled|placebo[- ]control|open[- ]label(?:l?ed)?|(?:pro|retro)spective"
    r"|observational|cohort|longitudinal"
    r"|cross[- ]sectional|case[- ]control|cross-?over|phase[ -](?:[1-4]|i{1,3}|iv)[ab]?(?:/\w{1,3})?|single[- ]arm"
    r"|population[- ]based|qualitative|pilot|genome-wide association|non-?inferiority|dose[- ](?:escalation|ranging))"
)
_DESCRIBING = (
    r"(?:(?:multi-?|single[- ])(?:cent(?:re|er|ric)|site|national|institutional)|parallel(?:[- ](?:group|arm))?"
    r"|clinical"
    r"|international|nationwide|comparative|descriptive|nested|matched|pragmatic|chart|open|double-dummy|follow-up"
    r"|\w+-(?:arm|week|month|year|period|way))"
)
_DESIGN = re.compile(
    rf"(?i)\b(?:(?:{_NAMING}|{_DESCRIBING}),? (?:and )?){{1,12}}(?:trial|study|design|analysis|review|survey"
    rf"|cohort|comparison|investigation|fashion)\b"
)
_NAMES = re.compile(rf"(?i)\b{_NAMING}\b")
_REVIEW = re.compile(
    r"(?i)\b(?:systematic (?:literature )?review(?: and (?:network )?meta-?analysis)?|(?:network )?meta-?analysis"
    r"|(?:scoping|narrative|literature) review)\b"
)
_REVIEWING = re.compile(r"(?i)\b(?:(?:this|present) review|to review the|an? (?:review|overview) of (?:its|the))\b")
_OWN_WORK = re.compile(r"(?i)\b(?:we|this|our|present|authors|conducted|performed|undertaken|design|methods?)\b")
_CASES = re.compile(r"(?i)\bcase (?:report|series)\b")
# A prospective trial may be "retrospectively registered".
_RETROSPECTIVE = r"(?<!registered )retrospective(?:ly)?(?! regist(?:ered|ration))"
_OBSERVED = rf"{_RETROSPECTIVE}|observational|case[- ]control|cross[- ]sectional|cohort study|case (?:report|series)"
_AT_RANDOM = (
    r"(?:randomi[sz](?:ed|ation)|randomly (?:assigned|allocated|divided|received)"
    r"|(?:assigned|allocated) (?:randomly|at random))"
)


@dataclass(frozen=True, slots=True)
class Feature:
    """`denied` outweighs `stated`, which outweighs `ruled_out`."""

    denied: str
    stated: str
    ruled_out: str

    def __call__(self, sentences: Sequence[Span]) -> Fact | None:
        own = about_this_study(sentences)
        if _review(own) or _first(_REVIEWING, own):  # What it says of design is about the studies that it reviews.
            return None
        patterns = (("no", self.denied), ("yes", self.stated), ("no", self.ruled_out))
        for answer, pattern in patterns:
            # A plural is about other studies.
            wanted = re.compile(rf"(?i)(?<![\w-])(?:{pattern})\b(?!,? (?:[\w-]+,? ){{0,3}}(?:trials|studies)\b)")
            if sentence := next((each for each in own if wanted.search(each.quote)), None):
                return Fact(answer, sentence)
        return None


RANDOMISED = Feature(
    r"(?:non[- ]?|un)randomi[sz]ed",
    rf"(?<!not )(?<!without )(?<!lack of )(?<!mendelian )(?:(?:cluster-)?{_AT_RANDOM})",
    # These come last, because a randomised trial also tells of the patients who "were not randomised".
    rf"(?:not|without|lack of|mendelian) {_AT_RANDOM}|{_OBSERVED}|single[- ]arm",
)
BLINDED = Feature(
    r"(?:non[- ]?|un|not )blind(?:ed)?",
    r"(?:double|single|triple|observer|assessor|investigator)[ -](?:blind(?:ed)?|masked)|blinded",
    r"open[- ]label(?:l?ed)?",
)
DOUBLE_BLIND = Feature(
    BLINDED.denied, r"(?:double|triple)[ -](?:blind(?:ed)?|masked)", rf"{BLINDED.ruled_out}|single[ -]blind(?:ed)?"
)
PLACEBO_CONTROLLED = Feature(
    # "Clonidine, but not placebo, lowered it" and "with or without placebo" are about a placebo arm.
    r"(?:no|(?<!with or )without(?: a)?|(?:absence|lack) of(?: a)?) placebo(?! (?:effect|response|patient|recipient))"
    r"|not placebo[- ]controlled",
    r"placebo(?! (?:effect|response))",
    rf"{_OBSERVED}|single[- ]arm|uncontrolled",
)
MULTICENTRE = Feature(
    r"single[- ](?:cent(?:re|er)|site|institution)|(?:at|in) one (?:cent(?:re|er)|institution)",
    r"multi-?(?:cent(?:re|er|ric)|site|national|institutional)|(?:at|in|from) \d+ (?:\w+ )?(?:cent(?:re|er)s"
    r"|hospitals)",
    r"(?:at|in) our (?:institution|hospital|cent(?:re|er))",
)
PROSPECTIVE = Feature(_RETROSPECTIVE, r"prospective(?:ly)?", r"case[- ]control")
RETROSPECTIVE = Feature(r"not retrospective", _RETROSPECTIVE, r"prospective(?:ly)?")


def design(sentences: Sequence[Span]) -> Fact | None:
    """The fullest description that the paper gives of itself."""
    own = about_this_study(sentences)
    found = [Fact(match[0], each) for each in own for match in _DESIGN.finditer(each.quote) if _NAMES.search(match[0])]
    fullest = max(found, key=lambda fact: len(_NAMES.findall(fact.answer)), default=None)
    return _review(own) or fullest or _first(_CASES, own)


def _review(sentences: Sequence[Span]) -> Fact | None:
    """Not one that the paper merely cites."""
    return _first(_REVIEW, [each for each in sentences if each.field == "title" or _OWN_WORK.search(each.quote)])


def _first(pattern: re.Pattern[str], sentences: Sequence[Span]) -> Fact | None:
    return next((Fact(match[0], each) for each in sentences if (match := pattern.search(each.quote))), None)
