"""Who was studied, what they were given, for how long, and with what harms: found by the words that papers use."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from app.answering.records import Span
from app.tables.study.facts import PEOPLE, Fact, about_this_study, whole
from app.tables.study.sample_size import NUMBER, sample_size

_AMOUNT = r"\d+(?:[ ,]\d00)?(?:[./]\d+){0,2}"
_DOSE = re.compile(
    rf"(?<![\w./])(?<![-±<>] ){_AMOUNT}(?:(?:,? (?:and|or|to) |, |[-–]){_AMOUNT})*"
    r"[ -]?(?:mg|g|[µμ]g|mcg|microg(?:rams?)?|IU|units)\b"
    r"(?!/[dmµμ]?[lL]\b| per \w*lit)(?:/(?:kg|m2|day|d|h|week)\b)*(?: (?:(?:once|twice) )?(?:daily|a day|weekly))?"
)
_TIME = rf"(?:{_AMOUNT}|{NUMBER})(?: ?(?:\+/-|±|to|-) ?{_AMOUNT})?[ -](?:day|week|month|year)s?"


@dataclass(frozen=True, slots=True)
class Mention:
    """The first sentence to match the earliest pattern that any does: its group if it has one, or else all of it."""

    patterns: tuple[str, ...]
    in_the_body_too: bool = False

    def __call__(self, sentences: Sequence[Span]) -> Fact | None:
        searched = sentences if self.in_the_body_too else about_this_study(sentences)
        for pattern in self.patterns:
            for sentence in searched:
                if sentence.field == "text" and (match := re.search(pattern, sentence.quote, re.IGNORECASE)):
                    return Fact(match[1].rstrip(". "), sentence) if match.groups() else whole(sentence)
        return None


_HARM = r"(?:adverse (?:\w+ )?(?:event|effect|reaction|experience)s?|side[- ]effects?|toxicit(?:y|ies))"
HARMS = Mention(
    (
        rf"(?:most (?:common|frequent)\w*|main) .*{_HARM}|{_HARM}.* (?:included|occurred|were (?:\w+ )?reported)",
        rf"^(?!.*\b(?:assess|evaluat|record|monitor|measur|rated|compare the))(?=.*{_HARM}).*\b(?:was|were|had)\b",
        r"\b(?:was|were) .*well[- ]tolerated",
    )
)
ARMS = Mention(
    (
        r"\b(?:randomi[sz]ed|assigned|allocated)\b[^.;]{0,60}? to (?:receive |treatment with )?(?:either )?(.+)",
        rf"\b{PEOPLE}\b.* (?:received|were (?:treated with|given|administered)) (?:either )?(.+)",
    )
)
FOLLOW_UP = Mention(
    (
        rf"\bfollow(?:ed(?! by)|[- ]up)\b[^.;]{{0,30}}? (?:of|was|for|over|lasted) (?:\w+ ){{0,3}}?({_TIME})",
        rf"\b({_TIME})'? (?:of )?follow[- ]up",
    )
)
LIMITATIONS = Mention(
    (
        r"^limitations?:|\blimitations? of (?:this|our|the(?: present)?) (?:study|trial) (?:is|was|are|were|include)",
        r"\b(?:this|our|present) (?:study|trial) ha[sd] (?:\w+ ){0,2}limitations?\b|^(?:\w+ )?limitations include",
        r"\b(?:study|trial|results|findings) (?:is|was|are|were) limited (?:\w+ )?by\b|\blimited by its \w+ design",
    ),
    in_the_body_too=True,
)
FUNDING = Mention(
    (r"^funding: ?(.+)", r"\b(?:funded|sponsored) by ([^;)]+)", r"\b(?:study|work|research) was supported by (.+)"),
    in_the_body_too=True,
)


def population(sentences: Sequence[Span]) -> Fact | None:
    """The sentence that counts the participants also describes them."""
    size = sample_size(sentences)
    return whole(size.sentence) if size else None


def doses(sentences: Sequence[Span]) -> Fact | None:
    """Those of the first sentence that has any."""
    for sentence in about_this_study(sentences):
        if found := dict.fromkeys(_DOSE.findall(sentence.quote)):
            return Fact("; ".join(found), sentence)
    return None
