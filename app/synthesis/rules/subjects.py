"""Questions whose answer is a name: a clause's subject, or a drug or disorder further on."""

import re
from collections.abc import Iterator

from app.synthesis.rules.clauses import Asked, Clause
from app.synthesis.rules.names import Names, is_several
from app.synthesis.rules.phrases import capitalised, group, masked, part, worded
from app.synthesis.rules.verbs import ADVERB, PREPOSITION, singular

KIND_OF_THING = re.compile(
    rf"""an?\ (?P<kind>(?:(?!(?:{PREPOSITION})\ )\S+\ ){{0,7}}?(?!(?:{PREPOSITION}|and|being|well|{ADVERB})\ )[^\s,]+)
    \ (?:_+\ )?(?:(?:that|which)\ (?P<active>.+)
    |(?P<passive>(?:being\ |well\ |{ADVERB}\ )?(?:[a-z]{{2,}}ed|found|known)\ (?:{PREPOSITION})\ .+))""",
    re.VERBOSE,
)

_AGENT = re.compile(
    # Any other word before "use" may be the point: "delayed treatment with", "excessive use of".
    r"(?i)(?:the )?(?:(?:(?:oral|intra\w+|topical|systemic|active|chronic|\w+operative|\S*daily|\w+-term) )?"
    r"(?:administration|use|treatment|therapy|addition|infusion) (?:of|with) )?"
    r"(?P<name>.+?)(?: _+)?(?: \d[\d. to-]*[mµ]?g\S*)?(?: (?:treatment|therapy|administration|use))?"
)
_PEOPLE = re.compile(
    r"(?i)(?:the )?(?:(?P<drug>\w+)-treated )?(?P<who>patients|children|women|men|infants|subjects|rats|mice)\b"
    r"(?: (?P<link>with|on|receiving|taking|given|(?:treated|managed) (?:with|by)|who received)\b)? ?(?P<name>.*)"
)
_BARE_CLASS = re.compile(r"an?(?: \S+){1,3}")
_PLURAL_COMPLEMENT = re.compile(rf"the |(?!{ADVERB} |\w+ed )(?:(?!(?:{PREPOSITION}) )[\w-]+,? ){{0,4}}\w+s\b")
_PREPOSITIONS_OBJECT = re.compile(
    r"(?<!and )(?<!or )\b(?:of|with|for|in(?: the(?= \S+ group))?|by|than|effective as|against|after|treat(?:ing)?"
    r"|prevent(?:ing)?|(?:superior|inferior|equal|response|related|compared|comparable|similar|alternative) to) "
    rf"(?=(?P<name>[^,]+?)(?<! or)(?<! and)(?: _+)?(?P<group> group)?(?: (?!of )(?:{PREPOSITION}|compared) |$))"
)
# In a longer question, "which drug" is lost among the other words.
_LONGEST_TO_ASK_IN_PLACE = 24


def about_subject(clause: Clause, names: Names) -> Iterator[Asked]:
    subject, rest, verb = clause.subject, clause.rest, clause.verb
    said = worded(rest).removeprefix("also ")
    if people := _PEOPLE.fullmatch(masked(subject)):
        answer = group(subject, people, "drug" if people["drug"] else "name")
        if (noun := names.noun_for(answer)) and not (people["drug"] and people["name"]):
            who = f"{people['who'].capitalize()} {people['link'] or 'treated with'} which {noun}"
            yield "subject", f"{who} {clause.adverbs}{verb} {said}", answer
    elif _BARE_CLASS.fullmatch(said):
        return  # "Which drug is a beta blocker?" has many answers.
    elif verb == "is" and (found := KIND_OF_THING.fullmatch(masked(rest))):
        said = worded(group(rest, found, "active")) or f"is {worded(group(rest, found, 'passive'))}"
        yield "described", f"Which {worded(group(rest, found, 'kind'))} {said}", subject
    elif (agent := _AGENT.fullmatch(masked(subject))) and (noun := names.noun_for(group(subject, agent, "name"))):
        answer = group(subject, agent, "name")
        plural = clause.tense == "plural" or (not verb.endswith("s") and is_several(answer))
        if noun != "disorder" or len(answer.quote) >= len(worded(subject).removeprefix("the ")):
            yield "subject", f"Which {noun}{'s' * plural} {clause.adverbs}{verb} {said}", answer
    else:
        keeps_number = verb in ("are", "were") and _PLURAL_COMPLEMENT.match(masked(rest))
        if (clause.tense == "plural" or verb == "were") and not keeps_number:
            verb = singular(verb)
        yield "subject", f"What {clause.adverbs}{verb} {said}", subject


def about_a_name(clause: Clause, names: Names) -> Iterator[Asked]:
    """The clause as it stands, as in: Ketamine is effective in which disorder?"""
    rest, opening = clause.rest, f"{capitalised(worded(clause.subject))} {clause.adverbs}{clause.verb}"
    if len(f"{opening} {worded(rest)}".split()) > _LONGEST_TO_ASK_IN_PLACE:
        return
    for found in _PREPOSITIONS_OBJECT.finditer(masked(rest)):
        if noun := names.noun_for(answer := group(rest, found, "name")):
            before, after = worded(part(rest, 0, found.start("name"))), worded(part(rest, found.end("name")))
            if found["group"]:
                before, after = f"{before.removesuffix('in the')}with", after.removeprefix("group")
            yield "name", f"{opening} {before} which {noun}{'s' * is_several(answer)} {after}", answer
            return
