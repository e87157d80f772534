"""Questions about what is said of a subject: what it is, what it acts on, and how or why."""

import re
from collections.abc import Iterator

from app.answering.records import Span
from app.synthesis.rules.clauses import Asked, Clause
from app.synthesis.rules.doubts import DENIED
from app.synthesis.rules.findings import UP_OR_DOWN
from app.synthesis.rules.phrases import capitalised, group, masked, part, until, worded
from app.synthesis.rules.subjects import KIND_OF_THING
from app.synthesis.rules.verbs import ADVERB, BE, DO, EFFECTS, FORMS, PREPOSITION

_ATTRIBUTE = re.compile(
    r"""(?ix)(?:the\ )?(?:(?:most|main|major|primary|principal|commonest|leading|only|best|first|gold|standard|mainstay
    |hallmark|optimal|recommended|preferred)\b.*|(?:\S+\ ){0,3}(?:incidence|prevalence|rate|half-life|dose|dosage|cause
    |function|role|mechanism|bioavailability|sensitivity|specificity|mortality|risk|goal|advantage|feature)s?)
    \ (?:of|for|in|after|among|with)\ .+"""
)
_VALUE = re.compile(
    r"(?:(?:estimated|reported) (?:to be|at) )?(?P<value>(?!(?:\w+ly |much |still )?(?:\w+(?:ed|er|ing)|not?|more|less"
    r"|similar|un\w+)\b).+)"
)
_RELATION = re.compile(
    rf"""(?P<link>(?:been\ |be\ )?(?:{ADVERB}\ )*(?:(?:caused|characteri[sz]ed|encoded|produced|transmitted|mediated
    |activated|inhibited|regulated|metaboli[sz]ed|secreted|induced|cleaved|degraded|triggered|diagnosed)\ by
    |(?:used|approved|indicated|developed|recommended|licensed)\ (?:to\ treat|to\ prevent|to\ measure|to\ assess|for)
    |(?:required|essential|responsible|necessary|critical|crucial)\ for|(?:associated|treated)\ with
    |(?:involved|implicated|expressed|located|mutated)\ in|(?:composed|made\ up)\ of|(?:defined|known)\ as
    |(?:derived|isolated)\ from|(?:due|converted)\ to
    |an?\ (?:\S+\ ){{0,3}}(?:risk\ factor\ for|(?:cause|inhibitor|marker|predictor|regulator|agonist|antagonist)\ of)))
    \ (?P<object>(?!or\ |and\ ).+)""",
    re.VERBOSE,
)
# What stands between each verb and its object.
_LINKS = {
    **dict.fromkeys([*EFFECTS, "comprise", "contain", "include", "require"], ""),
    **dict.fromkeys(["belong", "contribute", "lead", "refer"], "to"),
    **{"act": "as", "arise": "from", "bind": "(?:to)?", "consist": "of", "depend": "on", "interact": "with"},
    **{"originate": "from", "play": r"an? (?:\w+ )?role in", "protect": "against", "result": "(?:in|from)"},
}
_CIRCUMSTANCE = re.compile(
    r"(?<! and)(?<! or) (?=(?:in(?! the \w+ of| \w+ (?:gene|levels))|among|during|after|following|by|via|through|when"
    r"|compared|without) )"
)
_INCOMPLETE = re.compile(r"(?:mutation|defect|increase|decrease|reduction|change|improvement|role|deficit|ed|ound)s?$")
_DETAIL = re.compile(r" (?:that|who|as well as|such as|including|because|due to|resulting|leading|and to|as a) ")
_MEANS = re.compile(r" (?:by(?= (?:\w+ly )?\w+ing )|via|through) ")
_ANOTHER_ACTION = re.compile(r"\w{3} \w+ \w+ed $|^\w+ing ")
_LONGEST_NAME = 5
_REASON = re.compile(r",? (?:because(?: of)?|owing to) ")


def about_meaning(clause: Clause) -> Iterator[Asked]:
    subject, rest = worded(clause.subject), clause.rest
    if not clause.is_plain:
        return
    if clause.verb in BE and _ATTRIBUTE.fullmatch(subject):
        if found := _VALUE.fullmatch(masked(rest)):
            yield _asked("attribute", f"What {clause.verb} {subject}", group(rest, found, "value"))
    elif clause.verb in ("is", "are") and re.match("an? ", rest.quote) and _is_a_name(clause, subject):
        yield "definition", f"What {clause.verb} {subject}", rest


def about_object(clause: Clause) -> Iterator[Asked]:
    text = masked(clause.rest)
    if " than " in text or UP_OR_DOWN.fullmatch(clause.verb):
        return
    if clause.verb not in FORMS:
        found = _RELATION.fullmatch(text)
    elif (link := _LINKS.get(FORMS[clause.verb].lemma)) is not None and (link or clause.has_object):
        found = re.fullmatch(rf"(?P<link>{link}) ?\b(?P<object>.+)", text)
    else:
        return
    if found:
        link = worded(group(clause.rest, found, "link")).removeprefix("also ")
        yield _asked("object", f"What {_inverted(clause)} {link}".strip(), group(clause.rest, found, "object"))


def about_means(clause: Clause) -> Iterator[Asked]:
    text = masked(clause.rest)
    if KIND_OF_THING.match(text) or clause.verb == "had" or (DENIED.search(text) and not _REASON.search(text)):
        return
    for word, joint in (("How", _MEANS), ("Why", _REASON)):
        if (found := joint.search(f" {text}")) and not _ANOTHER_ACTION.search(text[: found.start()]):
            done, how = part(clause.rest, 0, found.start()), part(clause.rest, found.end() - 1)
            yield "means", f"{word} {_inverted(clause)} {worded(done)}", until(how, _DETAIL)


def _is_a_name(clause: Clause, subject: str) -> bool:
    return len(subject.split()) <= _LONGEST_NAME and not clause.setting and not subject.startswith("the ")


def _asked(kind: str, opening: str, phrase: Span) -> Asked:
    """The phrase's core is the answer, and where or when it holds goes into the question."""
    text = masked(phrase := until(phrase, _DETAIL))
    ends = (found.start() for found in _CIRCUMSTANCE.finditer(text))
    answer = part(phrase, 0, next((end for end in ends if not _INCOMPLETE.search(text[:end])), None))
    where = worded(part(phrase, len(answer.quote)))
    if where and re.search(rf" (?:{PREPOSITION})$", opening):
        return kind, f"{capitalised(where)}, w{opening[1:]}", answer
    return kind, f"{opening} {where}", answer


def _inverted(clause: Clause) -> str:
    """As in: does aspirin inhibit."""
    subject = worded(clause.subject)
    if clause.verb in FORMS:
        return f"{DO[clause.tense]} {subject} {clause.adverbs}{FORMS[clause.verb].lemma}"
    return f"{clause.verb} {subject} {clause.adverbs}".strip()
