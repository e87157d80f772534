"""A claim as a subject and what is said of it. What does not parse safely is passed over."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from app.answering.records import Span
from app.synthesis.rules.claims import claims_of
from app.synthesis.rules.doubts import DENIAL, DOUBTED, HEDGE
from app.synthesis.rules.phrases import group, masked, part, until
from app.synthesis.rules.verbs import ADVERB, AUXILIARY, FORMS, PREPOSITION, VERB, Tense, main_verb, tense_of

_APPOSITION = re.compile(
    r"(?P<name>[^,]+), (?P<gloss>(?:an?|the|one of|also|which|such as|including|or|\w+ed(?! with)|\d) ?[^,]+), "
)
_GLOSSED = re.compile(rf"(?:(?! (?:{PREPOSITION}) )[^,])+, an? ")
_NEXT_PREDICATE = re.compile(rf"(?!(?<=ly) and \w+ly )(?:,? and|,) (?=(?:{ADVERB} )?(?P<verb>{VERB}) (?!of\b))")
_PREDICATE = re.compile(rf"(?P<adverbs>(?:{ADVERB} )*)(?:_+ )?(?P<verb>{VERB}) ")
_PROCEDURE = re.compile(
    r"""(?x)(?:will|received|underwent|included|used)\b
    |(?:was|were)\ (?!.*\ (?:than|compared)\ |(?:\w+ly\ )?(?:associated|related|effective|more|less|superior|inferior
     |equivalent|comparable|at\ least|as|an?|the|safe|well|\w+ed\ by)\b)
    |\w+\ (?:\w+\ )?(?:assessed|evaluated|measured|determined|studied|analy[sz]ed|discussed|reviewed|presented
     |described|randomi[sz]ed|examined|followed|obtained)\b"""
)
_AFTERTHOUGHT = re.compile(
    rf"""(?x),\ (?:and\ )?(?:which|who|where|with|without|as|such|including|especially|particularly|even|so|thus|thereby
     |it|they|its|their|there|this|the|an?|in|at|for|by|to|due|because|regardless|independent|compared|i\.e|e\.g
     |{HEDGE}|(?:{ADVERB}\ )?[a-z]+(?:ing|ed)\ (?:{PREPOSITION}|an?|the|that))\b
    |:\ |\ ?—|--|\ [-–]\ |\ (?:but|(?:(?:{PREPOSITION})\ )?which|while|although|though)\b
    |\ and\ (?:that|thus|thereby|therefore|its?|their|this|may)\b
    |,\ and\ \S+\ (?:{VERB})\ |(?:,?\ and|,)\ (?:(?!that\ |who\ )[^\s,]+\ ){{1,6}}(?:{AUXILIARY})\b"""
)
# What "it" or "the drug" stands for cannot be told without knowing the field, so they are no subject either.
_NO_SUBJECT = re.compile(
    rf"""(?ix)^(?:{PREPOSITION}|and|or|there|here|it|when|along|each|little|few|only|such|much|many
     |the\ (?:drug|disease|disorder|syndrome|condition|protein|enzyme)$
     |all|other|some|several|insufficient|approximately|a\ total|one$|both\ \w+s$|\w+ed$
     |(?:twen|thir|for|fif|six|seven|eigh|nine)ty)\b
    |^\d[\d.,]*(?:\ |$)|[%:]
    |\b(?:this|these|those|our|their|its|they|we|study|studies|groups?|arms?|results|findings|data|analys[ie]s|article
     |authors|outcome\ measures?|primary\ (?:outcome|efficacy)|end-?points?|year-old|claim|believe|fear|think|say)\b"""
)
_HALF_A_CONTRAST = re.compile(r"\bnot (?:only|just|merely)\b")
# After these, a bare verb may be denied or merely tried, as the first is: "fail to cure X and prevent Y".
_GOVERNS_BARE_VERBS = re.compile(rf"\b(?:{DENIAL}|to)\b")
_LONGEST_SUBJECT = 14

# The kind of rule, the question and its answer.
Asked = tuple[str, str, Span]


@dataclass(frozen=True, slots=True)
class Clause:
    """`action` is the first verb, with any adverbs before it. `setting` is such as "in mice", or empty."""

    subject: Span
    adverbs: str
    verb: str
    action: Span
    rest: Span
    setting: str

    @property
    def tense(self) -> Tense:
        return tense_of(self.verb)

    @property
    def has_object(self) -> bool:
        return not re.match(rf"(?:{PREPOSITION}|{ADVERB}|{DENIAL}|and|or)\b|[\d~-]", self.rest.quote)

    @property
    def is_plain(self) -> bool:
        """Whether a question may leave the adverbs out: not "rarely" or "possibly"."""
        return not DOUBTED.search(self.adverbs)


def clauses_of(sentence: Span) -> Iterator[Clause]:
    for claim, setting in claims_of(sentence):
        yield from _parsed(claim, setting)


def _parsed(claim: Span, setting: str) -> Iterator[Clause]:
    text = masked(claim)
    if (found := _APPOSITION.match(text)) and not main_verb(found["name"]):
        subject, predicates = group(claim, found, "name"), part(claim, found.end())
        if _GLOSSED.match(text) and _PREDICATE.match(masked(predicates)) and not _NO_SUBJECT.search(found["name"]):
            yield Clause(subject, "", "is", part(claim, 0, 0), group(claim, found, "gloss"), "")
    # After "and", the verb is a second one: the first is unknown, and would be taken for part of the subject.
    elif (places := main_verb(text)) and not text[: places[0]].endswith(" and"):
        subject, predicates = part(claim, 0, places[0]), part(claim, places[0])
    else:
        return
    words = masked(subject)
    is_tangled = len(words.split()) > _LONGEST_SUBJECT or ("," in words and " and " not in words)
    if is_tangled or _NO_SUBJECT.search(words) or DOUBTED.search(words):
        return
    for predicate in _coordinated(predicates):
        if (found := _PREDICATE.match(masked(predicate))) and not _PROCEDURE.match(masked(predicate)):
            rest = until(part(predicate, found.end()), _AFTERTHOUGHT)
            if _HALF_A_CONTRAST.search(masked(rest)):
                continue
            adverbs = re.sub(r"(?:also|further|likewise|thus|therefore) ", "", found["adverbs"])
            action = part(predicate, len(found["adverbs"]) - len(adverbs), found.end())
            yield Clause(subject, adverbs, found["verb"], action, rest, setting)


def _coordinated(predicates: Span) -> Iterator[Span]:
    """Two in "blocks X and is used for Y". A verb after "that" may belong to another subject, so it ends the list."""
    text, start = masked(predicates), 0
    verb = found["verb"] if (found := _PREDICATE.match(text)) else ""
    # After "was" or "had", a past form is more often a participle or an adjective than the next verb.
    first = "singular" if verb in ("was", "were", "had") else tense_of(verb)
    for joint in _NEXT_PREDICATE.finditer(text):
        if joint["verb"] in FORMS and FORMS[joint["verb"]].tense != first:
            continue
        own = part(predicates, start, joint.start())
        if joint["verb"] in FORMS and first == "plural" and _GOVERNS_BARE_VERBS.search(masked(own)):
            continue
        yield own
        if re.search(r"\b(?:that|which|who|when|where)\b", masked(own)) or _AFTERTHOUGHT.search(masked(own)):
            return
        start = joint.end()
    yield part(predicates, start)
