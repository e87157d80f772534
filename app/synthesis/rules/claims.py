"""The parts of a sentence that assert something, without the words that only introduce them."""

import re

from app.answering.records import Span
from app.synthesis.rules.phrases import after, group, masked, part, split, worded

_LABEL = re.compile(
    r"(?:[A-Z][A-Z ,/&()]{3,40}: ?|\d\. |(?:Background|Introduction|Purpose|Results|Conclusions?):? (?=[A-Z\d]))+"
)
_NOT_A_CLAIM = re.compile(r"(?i)\b(?:whether|if|hypothes\w+|speculat\w+|unless|respectively)\b|\?|^to\b")
_REPORTED = re.compile(
    r"""(?ix).*?\b(?:show(?:s|n|ed)?|suggest(?:s|ed|ing)?|(?:indicat|demonstrat|conclud)(?:es?|ed|ing)|reveal(?:s|ed)?
    |f(?:i|ou)nd|confirm(?:s|ed)?|report(?:ed)?|known|established|evidence|observed|appears|discovered|recognized
    |accepted)(?:\ here|\ previously|\ for\ the\ first\ time)?,?\ that,?\ """
)
_DENIED = re.compile(r"(?i)\b(?:no|not|little|insufficient)\b")
_JOINT = re.compile(r";|,? (?:whereas|although|but(?! not| also)),? |, (?:while|yet|however,) ")
_JOINT_IN_A_REPORT = re.compile(rf"{_JOINT.pattern}|,? and that ")
_TWO_SIDED = re.compile(r"(?:Although|While|Whereas|Because|Since) [^,]+, [^,]+$")
_OPENER = re.compile(
    r"""(?ix)(?:(?:however|thus|therefore|moreover|furthermore|hence|indeed|also|here|overall|yet|although|whereas|while
    |nevertheless|nonetheless|likewise|together|taken\ together|to\ date|by\ contrast|on\ the\ other\ hand|for\ example
    |in\ (?:conclusion|summary|addition|contrast|fact|general|particular)|because|since|currently|recently
    |conventionally|traditionally|[a-z]+ly(?=,)),?\ )*
    (?:(?:despite|unlike|like|based\ on|given|due\ to|as|with|using)\ [^,]+,\ )?"""
)
_SETTING = re.compile(r"(?i)(?P<setting>(?:in|among|during|after|following|for|under|upon|at|compared|when|by) [^,]+),")
_THIS_STUDY = re.compile(r"\b(?:this|our|present) (?:study|trial|paper|review)$|^[Ii]n recent")


def claims_of(sentence: Span) -> list[tuple[Span, str]]:
    """Each with the setting that it opens with, such as "in mice", or none."""
    sentence = after(sentence, _LABEL)
    if _NOT_A_CLAIM.search(text := masked(sentence)):
        return []
    if frame := _REPORTED.match(text):
        claims = [] if _DENIED.search(frame[0]) else split(part(sentence, frame.end()), _JOINT_IN_A_REPORT)
    else:
        claims = split(sentence, _JOINT)
        if _TWO_SIDED.match(masked(claims[0])):
            claims[:1] = split(claims[0], re.compile(", "))
    return [_with_setting(after(claim, _OPENER)) for claim in claims]


def _with_setting(claim: Span) -> tuple[Span, str]:
    if not (found := _SETTING.match(masked(claim))):
        return claim, ""
    setting = worded(group(claim, found, "setting"))
    return part(claim, found.end()), "" if _THIS_STUDY.search(setting) else setting[:1].lower() + setting[1:]
