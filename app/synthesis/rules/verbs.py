"""The verbs that papers state their claims with, and finding a clause's own among words that may also be nouns."""

import re
from dataclasses import dataclass
from typing import Literal

Tense = Literal["singular", "plural", "past"]

# What one thing does to another.
EFFECTS = """
    abolish abrogate accelerate activate aggravate alleviate alter ameliorate amplify antagonise antagonize attenuate
    augment block blunt catalyse catalyze cause cleave compromise control counteract decrease degrade delay deplete
    destabilize diminish disrupt down-regulate downregulate drive elevate elicit eliminate encode enhance evoke
    exacerbate facilitate generate govern hasten impair impede improve inactivate increase induce infect inhibit
    initiate kill lengthen lessen limit lower maintain mediate methylate minimize mitigate modify modulate neutralise
    neutralize normalize phosphorylate potentiate predict preserve prevent produce prolong promote raise recognise
    recognize recruit reduce regulate relieve repress rescue restore restrict retard reverse secrete sensitize shorten
    slow stabilise stabilize stimulate suppress target transmit transport treat trigger up-regulate upregulate worsen
""".split()  # noqa: SIM905
_OTHERS = """
    accompany account accumulate achieve act affect aid allow appear arise associate avoid become belong benefit bind
    carry combine compare complicate comprise confer confirm consist constitute contain continue contribute convert
    correct correlate define deliver demonstrate depend detect determine develop differ display emerge enable encompass
    ensure exceed exert exhibit exist experience explain express fail form function help identify include indicate
    influence interact interfere involve lack lead localize make manifest measure mimic occur offer originate outperform
    participate permit persist play pose possess precede predispose present progress protect prove provide receive refer
    reflect release rely remain remove repair represent require resemble respond result reveal seem serve share show
    suggest support sustain tend undergo underlie use vary yield
""".split()  # noqa: SIM905
_IRREGULAR_PAST = {
    **{"arise": "arose", "become": "became", "bind": "bound", "drive": "drove", "lead": "led", "make": "made"},
    **{"undergo": "underwent", "underlie": "underlay"},
}
_DOUBLED = ("confer", "control", "occur", "permit", "refer", "transmit")

DO = {"singular": "does", "plural": "do", "past": "did"}
BE = ("is", "are", "was", "were")
AUXILIARY = "is|are|was|were|has|have|had|does|do|did|can|cannot|could|may|might|must|should|will|would"
PREPOSITION = (
    "about|across|after|against|among|as|at|before|between|by|despite|during|following|for|from|in|into|of|on|over"
    "|than|through|to|towards?|under|upon|versus|via|with|within|without"
)
ADVERB = (
    r"(?:(?!(?:fami|ear|assemb|anoma|\w*mega|supp|dai|week|month|elder)ly)[a-z-]+ly"
    r"|also|often|still|further|likewise|now|therefore|thus)"
)

_NEVER_BEFORE = re.compile(
    rf"(?i){PREPOSITION}|an?|the|and|or|no|not|its|their|these|those|both|other|many|several|some|all|such|most|more"
    r"|\S+,|[a-z]{3,}(?:ical|ional|ous|ive|ant)|[\d.%-]+"
)
_OPENS_A_CLAUSE = re.compile(r"(?i)that|which|who|whom|whose|where|when|whether|if|how|why|what|because|while|we")
_ANOTHER_VERB_NEXT = re.compile(
    rf"(?:(?!\b(?:and|but|or|that|which|who|where|when|if|because|as|than|to)\b)[^,])*?\b(?:{AUXILIARY})\b"
)
_AFTER_A_PARTICIPLE = re.compile(rf" (?:{PREPOSITION})\b")
_NEVER_PASSIVE = ("result", "lead", "contribute", "consist")
_ENDS_AS_A_PLURAL = re.compile(r"(?:[^isu']s|children|men|mice|people|bacteria|data)$| and ")


@dataclass(frozen=True, slots=True)
class Form:
    lemma: str
    tense: Tense


def singular(lemma: str) -> str:
    if irregular := {"are": "is", "were": "was", "have": "has", "do": "does"}.get(lemma):
        return irregular
    return re.sub(r"(?<=[^aeo])y$", "ie", lemma) + ("es" if lemma.endswith(("s", "sh", "ch", "o")) else "s")


def _past(lemma: str) -> str:
    stem = lemma + lemma[-1] if lemma in _DOUBLED else re.sub(r"(?<=[^aeo])y$", "i", lemma).removesuffix("e")
    return _IRREGULAR_PAST.get(lemma, f"{stem}ed")


FORMS = {
    written: form
    for lemma in EFFECTS + _OTHERS
    for written, form in [
        (lemma, Form(lemma, "plural")),
        (singular(lemma), Form(lemma, "singular")),
        (_past(lemma), Form(lemma, "past")),
    ]
}
VERB = "|".join([AUXILIARY, *FORMS])


def tense_of(verb: str) -> Tense:
    if verb in FORMS:
        return FORMS[verb].tense
    if verb in ("was", "were", "had", "did"):
        return "past"
    return "plural" if verb in ("are", "have", "do") else "singular"


def main_verb(clause: str) -> tuple[int, int] | None:
    """Where the subject ends and where the verb starts, with any adverbs between. None unless the subject is simple."""
    subject_end, previous = 0, ""
    for word in re.finditer(r"\S+", clause):
        if _OPENS_A_CLAUSE.fullmatch(word[0]):
            return None
        if previous and _is_verb(word[0], previous, clause[:subject_end], clause[word.end() :]):
            return subject_end, word.start()
        if not re.fullmatch(f"{ADVERB}|_+", word[0]):
            subject_end, previous = word.end(), word[0]
    return None


def _is_verb(word: str, previous: str, subject: str, rest: str) -> bool:
    if word not in FORMS:
        return re.fullmatch(AUXILIARY, word) is not None
    form, following = FORMS[word], rest.split()[:1]
    if not following or _NEVER_BEFORE.fullmatch(previous) or _ANOTHER_VERB_NEXT.match(rest):
        return False
    if following[0] in ("of", "and", "or", "included", "include", "showed") and form.lemma != "consist":
        return False
    if form.lemma == "result" and following[0] not in ("in", "from"):
        return False
    if form.tense == "plural":
        return _ENDS_AS_A_PLURAL.search(subject) is not None
    return form.tense == "singular" or form.lemma in _NEVER_PASSIVE or not _AFTER_A_PARTICIPLE.match(rest)
