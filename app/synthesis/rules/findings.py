"""Questions about a finding: which way one thing moves another, and how two things compare."""

import re
from collections.abc import Iterator

from app.synthesis.rules.clauses import Asked, Clause
from app.synthesis.rules.phrases import group, masked, until, worded
from app.synthesis.rules.verbs import ADVERB, BE, DO, FORMS

UP_OR_DOWN = re.compile(
    r"(?:increas|decreas|reduc|improv|enhanc|inhibit|attenuat|lower|suppress|prolong|impair|augment|shorten|delay"
    r"|aggravat|worsen|stimulat|(?:up|down)-?regulat|elevat|diminish|potentiat|alleviat|accelerat)(?:e?s?|ed)"
)

_CHANGE_IN = re.compile(
    r"""(?:associated\ with\ |in\ |to\ )?(?P<change>(?:an?\ )?(?:(?!\w+er\ |more\ |less\ |similar\ )[\w-]+\ ){0,2}
    (?:increase|decrease|reduction|improvement|fall|rise)s?|(?:little\ or\ )?no\ (?:\w+\ )?(?:effect|change)s?)
    \ (?:_+\ )?(?:in|of|on)\ (?P<outcome>.+)""",
    re.VERBOSE,
)
_BRINGS_ABOUT = re.compile(r"is|are|was|were|ha(?:s|ve|d)|(?:produc|caus|induc)e[sd]?|result(?:s|ed)?|leads?|led")
_COMPARISON = re.compile(
    rf"""(?:(?:also\ )?
    (?P<verdict>(?:{ADVERB}\ |much\ |somewhat\ )?(?:(?:more|less)\ [a-z]+|better(?:\ tolerated)?|worse
    |(?:high|low|great|small|larg|long|short|fast|slow)er))\ (?:_+\ )?(?P<where>(?:with|in|after|on|for|among)\ .+\ )?
    (?:than|compared\ (?:with|to))\ (?:with\ |in\ |on\ |for\ )?
    |(?P<rank>(?:{ADVERB}\ )?(?:superior|inferior|equivalent|comparable))\ to[ ]
    |(?P<match>(?:at\ least\ )?as\ \w+)\ as\ )
    (?:(?:that|those)\ (?:of|in|with)\ )?(?P<other>(?![\d<>]).+)""",
    re.VERBOSE,
)
_NOT_A_CAUSE = re.compile(r"(?:the )?(?:patients|subjects|children|women|men|risk)\b")
_AMOUNT_OR_MEANS = re.compile(
    r" (?:by|from|to) [\d~-]|(?<!ed) (?:by|via|through|without|because|as assessed|and an?) | significantly$"
)


def about_a_finding(clause: Clause) -> Iterator[Asked]:
    subject, rest, text = worded(clause.subject), clause.rest, masked(clause.rest)
    do = DO[clause.tense]
    if found := _COMPARISON.fullmatch(text):
        if clause.verb in BE and clause.is_plain:
            compared = f"{subject} {worded(group(rest, found, 'where'))}".strip()
            verdict = group(rest, found, next(name for name in ("verdict", "rank", "match") if found[name]))
            yield "comparison", f"How {do} {compared} compare with {worded(group(rest, found, 'other'))}", verdict
    elif re.search(r" (?:than|more|less) ", text) or _NOT_A_CAUSE.match(subject):
        return
    elif clause.verb in FORMS and UP_OR_DOWN.fullmatch(clause.verb) and clause.has_object:
        outcome = worded(until(rest, _AMOUNT_OR_MEANS))
        yield "effect", f"What effect {do} {subject} have on {outcome}", clause.action
    elif _BRINGS_ABOUT.fullmatch(clause.verb) and clause.is_plain and (found := _CHANGE_IN.fullmatch(text)):
        outcome = worded(until(group(rest, found, "outcome"), _AMOUNT_OR_MEANS))
        yield "effect", f"What effect {do} {subject} have on {outcome}", group(rest, found, "change")
