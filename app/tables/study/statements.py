"""What a paper says that it set out to do, measured and concluded."""

import re
from collections.abc import Sequence

from app.answering.records import Span
from app.tables.study.facts import LONGEST_ABSTRACT, Fact, marked_abstract, section_of, whole

_OUTCOME = (
    r"(?:(?:co-?)?primary|main) (?:[\w-]+ ){0,2}(?:outcome|end[- ]?point|efficacy measure|efficacy variable)s?"
    r"(?: (?:measure|variable)s?)?"
)
_OUTCOME_NAMED = (
    re.compile(
        rf"(?i)\b{_OUTCOME}(?: (?:of|for|in) (?:[\w-]+ ){{0,3}}[\w-]+)?(?::? (?:was|were|is|are|included):?) (.+)"
    ),
    re.compile(rf"(?i)\b{_OUTCOME}(?: and measures)?: (.+)"),
    re.compile(rf"(?i)\b{_OUTCOME}(?:,| of) ((?!th(?:e|is) (?:study|trial)).+?)(?:,| \(| was | were | occurred )"),
    re.compile(rf"(?i)^(.+?) (?:was|were|as) the {_OUTCOME}"),
)
# "The primary endpoint was met" names nothing.
_A_RESULT = re.compile(r"(?i)(?:not )?(?:met|reached|achieved|observed|similar|assessed|analy[sz]ed|significant)")
_SECONDARY = re.compile(r"(?i)[;,]? (?:and |while |with )?(?:the )?(?:key )?secondary\b.*")
_AIM = re.compile(
    r"^(?:OBJECTIVE|AIM|PURPOSE)S?:|^(?:[A-Z ]+: ?)?To [a-z]+ (?!date|our )(?![^,]*, (?:we|the|a) )"
    r"|(?i:\b(?:aim|objective|purpose|goal)s? (?:of (?:\w+ ){2,5})?(?:was|were|is|are) to\b"
    r"|\b(?:we|study|trial) (?:\w+ )?(?:aim(?:ed|s)?|sought|set out|was (?:designed|undertaken)) to\b)"
)
_TASK = re.compile(
    r"(?i)\b(?:we|authors|(?:this|present) (?:[\w,-]+ ){0,5}(?:study|trial)) (?:\w+ )?"
    r"(?:compare|examine|investigate|evaluate|assess|test|studie|determine)(?:e?[ds])?\b"
    r"|\b(?:conducted|performed|designed|undert(?:ook|aken))\b.* to (?:compare|examine|investigate|evaluate"
    r"|assess|determine)"
)
_CONCLUSION = re.compile(
    r"^(?:AUTHORS' )?(?:CONCLUSION|INTERPRETATION)[A-Z /]*:|^In (?:conclusion|summary)\b|\b[Ww]e conclude"
)
_AFTERWORD = re.compile(
    r"(?i)©|copyright|clinicaltrials\.gov|\b(?:NCT|ISRCTN)\s?\d|funded by|^(?:funding|trial registration"
    r"|level of evidence)|^(?:further|future|more|additional|larger) "
)


def primary_outcome(sentences: Sequence[Span]) -> Fact | None:
    for pattern in _OUTCOME_NAMED:
        for sentence in sentences:
            if (match := pattern.search(sentence.quote)) and not _A_RESULT.match(match[1]):
                return Fact(_SECONDARY.sub("", match[1]).rstrip(". "), sentence)
    return None


def aim(sentences: Sequence[Span]) -> Fact | None:
    text = [each for each in sentences if each.field == "text"]
    return next((whole(each) for pattern in (_AIM, _TASK) for each in text if pattern.search(each.quote)), None)


def conclusion(sentences: Sequence[Span]) -> Fact | None:
    """The first sentence that is marked as one, or else an abstract's last two."""
    text = [each for each in marked_abstract(sentences) or sentences if each.field == "text"]
    if marked := next((each for each in text if _CONCLUSION.search(each.quote) or _is_under_conclusion(each)), None):
        return whole(marked)
    while text and (_AFTERWORD.search(text[-1].quote) or text[-1].quote.count(" ") < 5):
        text.pop()
    if not 0 < len(text) <= LONGEST_ABSTRACT:
        return None
    return whole(text[-1].between(text[-2:][0].start, text[-1].end))


def _is_under_conclusion(sentence: Span) -> bool:
    return "conclusion" in section_of(sentence) and sentence.quote.endswith(".")
