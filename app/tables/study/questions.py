"""The standard questions about a study itself, and the rule that answers each.

Papers seldom say "sample size" or "design", and the reader, which was trained on questions about biology, answers such
questions with stray phrases or not at all.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from app.answering.records import Span
from app.tables.study import design, mentions, statements
from app.tables.study.facts import PEOPLE, Fact
from app.tables.study.sample_size import sample_size

_PAPER = r"(?:(?:clinical )?(?:study|trial)|paper|article|research)"
_THIS = rf"(?:(?:the |this )?{_PAPER}|this|it)"
_ENROLLED = (
    r"(?:enroll?(?:ed)?|included?|recruit(?:ed)?|studied|involved?|randomi[sz]ed?|took part|participated|there|have)"
)
_HARMS = r"(?:main |most common )?(?:adverse (?:event|effect|reaction)s|side effects|harms)"
_FEATURES = 0.94


@dataclass(frozen=True, slots=True)
class Rule:
    """`precision` is how often its answer is right, measured as docs/evidence-tables.md describes."""

    asked: str
    find: Callable[[Sequence[Span]], Fact | None]
    precision: float


def _what(thing: str) -> str:
    """A question, or a bare column heading."""
    return rf"(?:(?:what|which) (?:was|were|is|are|s) )?(?:the |its |this )?(?:{_PAPER}(?: s)? )?(?:{thing})"


def _whether(feature: str) -> str:
    people = rf"(?:the )?(?:{PEOPLE}|treatment|allocation)"
    return rf"(?:(?:was|is|were) (?:{_THIS}|{people}) (?:an? )?)?(?:{feature})(?: {_PAPER})?"


_RULES = (
    Rule(
        _what(rf"(?:total )?(?:sample size|number of {PEOPLE}(?: {_ENROLLED})?|size of the sample)")
        + rf"|how many {PEOPLE}(?: were| are| did {_THIS})?(?: {_ENROLLED})?"
        rf"|how (?:large|big) (?:was|is) (?:{_THIS}|the sample(?: size)?)",
        sample_size,
        0.79,
    ),
    Rule(
        _what(rf"design|type of {_PAPER}|(?:study|trial) type")
        + rf"|(?:what|which) (?:(?:kind|type|sort) of )?(?:{_PAPER} design|{_PAPER} type|design|(?<=of ){_PAPER})"
        rf"(?: (?:was|is) (?:{_THIS}|used|conducted|done)| did {_THIS} use)?",
        design.design,
        0.94,
    ),
    Rule(_whether(r"randomi[sz]ed(?: controlled)?|randomly assigned|rct"), design.RANDOMISED, _FEATURES),
    Rule(_whether(r"blind(?:ed)?|masked"), design.BLINDED, _FEATURES),
    Rule(_whether(r"double blind(?:ed)?"), design.DOUBLE_BLIND, _FEATURES),
    Rule(_whether(r"placebo controlled") + r"|was a placebo used", design.PLACEBO_CONTROLLED, _FEATURES),
    Rule(_whether(r"multi ?cent(?:re|er)"), design.MULTICENTRE, _FEATURES),
    Rule(_whether(r"prospective"), design.PROSPECTIVE, _FEATURES),
    Rule(_whether(r"retrospective"), design.RETROSPECTIVE, _FEATURES),
    Rule(_what(r"(?:primary|main) (?:outcome|end ?point)s?(?: measures?)?"), statements.primary_outcome, 0.83),
    Rule(
        _what(r"(?:patient )?population|participants") + r"|who (?:was|were) (?:studied|the participants)",
        mentions.population,
        0.79,
    ),
    Rule(
        _what(r"(?:intervention|comparator|comparison|arm)s?|control group|intervention and comparator"),
        mentions.ARMS,
        0.73,
    ),
    Rule(_what(r"dos(?:e|age)s?") + r"|what dos(?:e|age)s? (?:was|were) (?:used|given|tested)", mentions.doses, 0.77),
    Rule(
        _what(r"(?:(?:length|duration) of (?:the )?)?follow up(?: period| duration| time)?")
        + r"|how long was (?:the )?follow up(?: period)?",
        mentions.FOLLOW_UP,
        0.91,
    ),
    Rule(
        rf"(?:list |(?:what|which) )?{_what(_HARMS)}(?: (?:were )?(?:reported|observed|seen|occurred))?",
        mentions.HARMS,
        0.86,
    ),
    Rule(_what(r"(?:main )?limitations"), mentions.LIMITATIONS, 0.82),
    Rule(
        _what(r"funding(?: source)?|source of funding|funder") + rf"|who (?:funded|sponsored) {_THIS}",
        mentions.FUNDING,
        0.91,
    ),
    Rule(_what(r"(?:main |primary )?(?:aim|objective|purpose|goal)s?"), statements.aim, 0.94),
    Rule(
        _what(r"(?:main |key |authors )?(?:conclusion|finding|result)s?")
        + rf"|what (?:did|does|do) (?:{_THIS}|the authors|they) (?:conclude|find|show)|summary|summari[sz]e {_THIS}",
        statements.conclusion,
        0.81,
    ),
)


def rule_for(question: str) -> Rule | None:
    """Only for a question that asks nothing more: "How many patients died?" is the reader's."""
    words = " ".join(re.findall(r"\w+", question.lower()))
    ending = rf"(?: (?:of|in|for|used in) {_THIS})?(?: in total)?"
    return next((rule for rule in _RULES if re.fullmatch(rf"(?:{rule.asked}){ending}", words)), None)
