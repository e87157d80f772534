"""Rules that turn statements and factoid questions into yes/no questions, and reverse their sense."""

import random
import re
from dataclasses import dataclass

_RISING = "increase enhance promote stimulate activate induce accelerate elevate augment upregulate facilitate raise"
_FALLING = "decrease reduce inhibit suppress attenuate prevent block repress diminish downregulate impair lower"
_OPPOSED_VERBS = [
    (_RISING.split(), _FALLING.split()),
    (["improve", "ameliorate", "alleviate"], ["worsen", "aggravate", "exacerbate"]),
    (["prolong", "extend"], ["shorten"]),
    (["stabilize"], ["destabilize"]),
]
_OTHER_VERBS = (
    "regulate mediate cause require bind interact affect predict modulate contribute protect alter encode "
    "correlate influence trigger restore confer determine disrupt depend differ phosphorylate recruit lead play"
)
_OPPOSED_WORDS = (
    "higher:lower high:low increased:decreased elevated:reduced increase:decrease positive:negative better:worse "
    "positively:negatively effective:ineffective safe:unsafe common:rare more:less poor:good dominant:recessive "
    "upregulated:downregulated overexpressed:underexpressed activation:inhibition inhibitor:activator benign:malignant "
    "agonist:antagonist dependent:independent essential:dispensable sensitive:resistant enriched:depleted "
    "superior:inferior active:inactive present:absent reversible:irreversible longer:shorter stable:unstable "
    "beneficial:harmful activated:inhibited improved:worsened similar:different required:dispensable"
)
_ANTONYMS = {a: [b] for pair in _OPPOSED_WORDS.split() for a, b in (pair.split(":"), pair.split(":")[::-1])}
_ANTONYMS |= {verb: others[:6] for pair in _OPPOSED_VERBS for own, others in (pair, pair[::-1]) for verb in own}
_VERBS = [verb for pair in _OPPOSED_VERBS for side in pair for verb in side] + _OTHER_VERBS.split()
_PAST = {verb + ("d" if verb.endswith("e") else "ed"): verb for verb in _VERBS}
_AUXILIARY = "is|are|was|were|can"
_ANY_VERB = "|".join(_VERBS)

_STATEMENT = re.compile(
    rf"(?P<subject>(?:[^\s,:;]+ ){{1,9}}?)(?:(?P<auxiliary>{_AUXILIARY})(?P<denied> ?not)?"
    rf"|(?P<do>does|do|did) not (?:significantly )?(?P<plain>[a-z]+)|(?P<present>{_ANY_VERB})s"
    rf"|(?:significantly|markedly) (?P<past>{'|'.join(_PAST)})) (?P<rest>.+)"
)
_OPENING = re.compile(r"^(?:[A-Z ]+: ?)?(?:\w+, |In \w+, )?(?:.{0,40}\b(?:show|suggest|indicate|found)\w* that )?")
_NO_SUBJECT = re.compile(
    r"\b(?:we|it|they|this|these|that|which|there|no|not|neither|but|whether|how|what|our|also|may|to|when|if)\b", re.I
)
_CLAUSE_END = re.compile(r"[,:;]|\.$| \(| (?:but|via|through|while|whereas|and|by \w+ing) ")
_NEGATION = re.compile(r"\b(?:not?|neither|nor|without|fail\w*|lack\w*|cannot)\b", re.I)
_LONGEST_QUESTION_WORDS = 18


@dataclass(frozen=True)
class Claim:
    """`holds` is False where the statement denied what the question asks."""

    question: str
    holds: bool


def claim_of(statement: str, *, whole: bool = False) -> Claim | None:
    """Unless `whole`, the question keeps only the first clause."""
    found = _STATEMENT.match(_OPENING.sub("", statement.strip(), count=1))
    if not found or statement.endswith("?") or _NO_SUBJECT.search(found["subject"]):
        return None
    subject = found["subject"].strip()
    subject = subject[0].lower() + subject[1:] if subject.split()[0].istitle() else subject
    rest = found["rest"].rstrip(". ") if whole else _CLAUSE_END.split(found["rest"])[0]
    verb = found["plain"] or found["present"] or _PAST.get(found["past"])
    # Past results of both kinds are asked of in the present, or "Did" would give the answer away.
    auxiliary = found["auxiliary"] or ("do" if found["do"] == "do" else "does")
    question = f"{auxiliary.title()} {subject} {verb or ''} {rest}?"
    if not rest or _NEGATION.search(rest) or (not whole and len(question.split()) > _LONGEST_QUESTION_WORDS):
        return None
    return Claim(" ".join(question.split()), not (found["denied"] or found["do"]))


def reversed_question(question: str, generator: random.Random) -> str | None:
    """Asks for the opposite direction. Two such words could cancel out, so there must be exactly one."""
    words = [word for word in re.finditer(r"(?<![\w-])[a-z]+(?![\w-])", question) if word[0] in _ANTONYMS]
    if len(words) != 1:
        return None
    return question[: words[0].start()] + generator.choice(_ANTONYMS[words[0][0]]) + question[words[0].end() :]


def reworded_question(question: str, generator: random.Random) -> str:
    """Another verb of the same direction, so that a changed verb alone never means "no"."""
    for side in _OPPOSED_VERBS[0]:
        question = re.sub(rf"(?<= )(?:{'|'.join(side)})(?= )", generator.choice(side[:5]), question, count=1)
    return question


def has_negation(text: str) -> bool:
    return bool(_NEGATION.search(text))


def with_answer(factoid: str, answer: str) -> str | None:
    """Makes "Is PD-1 the target of nivolumab?" of "What is the target of nivolumab?"."""
    factoid = factoid.strip().rstrip("?. ")
    wh = r"(?:Which|What)(?: [\w-]+){0,4}?"
    if found := re.fullmatch(rf"{wh} (does|do) (.+)", factoid):
        return f"{found[1].title()} {found[2]} {answer}?"
    if found := re.fullmatch(rf"{wh} ({_AUXILIARY}) (.+ (?:for|to|with|in|by|of))", factoid):
        return f"{found[1].title()} {found[2]} {answer}?"
    if found := re.fullmatch(rf"{wh} ({_AUXILIARY}) ((?:the|an?|be|\w+ed|\w+ly|responsible) .+)", factoid):
        return f"{found[1].title()} {answer} {found[2]}?"
    if found := re.fullmatch(rf"{wh} ({_ANY_VERB})s (.+)", factoid):
        return f"Does {answer} {found[1]} {found[2]}?"
    return None
