"""The parts of a sentence that assert something, without the words that only introduce them."""

import re

from app.answering.records import Span
from app.synthesis.rules.doubts import DISOWNED, DOUBTED, HEDGED, UNSETTLED, may_be_chance
from app.synthesis.rules.phrases import after, group, masked, part, split, worded
from app.text.section_labels import after_label

# What a label may leave: an item's number, or a heading that has lost its colon.
_LEFT_OF_A_LABEL = re.compile(r"(?:\d\. |(?:Background|Introduction|Purpose|Results|Conclusions?) (?=[A-Z\d]))+")
# Cutting such a sentence would part a claim from its limits, or a name from its number.
_INDIVISIBLE = re.compile(r"\brespectively\b|(?:\bbut|,|\() ?only (?:in|at|for|when|after|among|with)\b|\bonly[.)]")
_REPORTED = re.compile(
    r"""(?ix).*?\b(?:(?P<tentative>suggest(?:s|ed|ing)?|appears)|show(?:s|n|ed)?|reveal(?:s|ed)?|f(?:i|ou)nd
    |(?:indicat|demonstrat|conclud)(?:es?|ed|ing)|confirm(?:s|ed)?|report(?:ed)?|known|established|evidence|observed
    |discovered|recognized|accepted)(?:\ here|\ previously|\ for\ the\ first\ time)?,?\ that,?\ """
)
_JOINT = re.compile(r";|,? (?:whereas|although|but(?! not| also)),? |, (?:while|yet|however,) ")
_JOINT_IN_A_REPORT = re.compile(rf"{_JOINT.pattern}|,? and that ")
_TWO_SIDED = re.compile(r"(?:Although|While|Whereas|Because|Since) [^,]+, [^,]+$")
_OPENER = re.compile(
    r"""(?ix)(?:(?:however|thus|therefore|moreover|furthermore|hence|indeed|also|here|overall|yet|although|whereas|while
    |nevertheless|nonetheless|likewise|together|taken\ together|to\ date|by\ contrast|on\ the\ other\ hand|for\ example
    |in\ (?:conclusion|summary|addition|contrast|fact|general|particular)|because|since|currently|recently
    |conventionally|traditionally|[a-z]+ly(?=,)),?\ )*
    (?:(?:despite|unlike|like|based\ on|given|due\ to|as)\ [^,]+,\ )?"""
)
_SETTING = re.compile(
    r"(?i)(?P<setting>(?:in|among|during|after|following|for|under|upon|at|compared|when|by|with|using) [^,]+),"
)
_THIS_STUDY = re.compile(r"\b(?:this|our|present) (?:\S+ ){0,3}(?:study|trial|paper|review|report|work)$|^[Ii]n recent")


def claims_of(sentence: Span) -> list[tuple[Span, str]]:
    """Each with the setting that it opens with, such as "in mice", or none."""
    if UNSETTLED.search(sentence.quote) or _INDIVISIBLE.search(sentence.quote):
        return []
    sentence, setting = after(part(sentence, after_label(sentence.quote)), _LEFT_OF_A_LABEL), ""
    if frame := _REPORTED.match(masked(sentence)):
        if DISOWNED.search(frame[0]):
            return []
        _, setting = _with_setting(after(part(sentence, 0, frame.end()), _OPENER))
        pieces = split(part(sentence, frame.end()), _JOINT_IN_A_REPORT)
        if frame["tentative"] or HEDGED.search(frame[0]):
            # The frame is left out of the question, so the claim needs a hedge of its own.
            pieces = [each for each in pieces if HEDGED.search(each.quote)]
    else:
        pieces = split(sentence, _JOINT)
        if _TWO_SIDED.match(masked(pieces[0])):
            pieces[:1] = split(pieces[0], re.compile(", "))
    claims: list[tuple[Span, str]] = []
    for piece in pieces:
        claim, own = _with_setting(opened := after(piece, _OPENER))
        # Whether an earlier claim's setting reaches this one cannot be told.
        is_unplaced = not own and any(earlier for _, earlier in claims)
        opener = piece.source[piece.start : opened.start]
        if not (is_unplaced or DOUBTED.search(opener) or may_be_chance(piece)):
            claims.append((claim, f"{own} {setting}".strip()))
    return claims


def _with_setting(claim: Span) -> tuple[Span, str]:
    if not (found := _SETTING.match(masked(claim))):
        return claim, ""
    setting = worded(group(claim, found, "setting"))
    return part(claim, found.end()), "" if _THIS_STUDY.search(setting) else setting[:1].lower() + setting[1:]
