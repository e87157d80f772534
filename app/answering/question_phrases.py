"""The question word, and the phrase that names the kind of thing asked for: "calcium channels" in "Which calcium
channels does ethosuximide target?". Rules over word forms stand in for a parser, which would cost far more time."""

import re
from dataclasses import dataclass

from app.answering.question_words import (
    ADJECTIVES,
    ASKING,
    AUXILIARIES,
    BE,
    COMMANDS,
    COMPLEMENTS,
    ENDING,
    LEADING,
    PAST,
    TRANSPARENT,
    VERBS,
)

_WORD = re.compile(r"['’]s\b|[^\W_]+(?:(?:[-/.+]|['’](?!s\b))[^\W_]+)*\+?|[,;:?\"`]")
_ASIDE = re.compile(r"\([^()]*\)")
_PARTICIPLE = re.compile(r"[a-z]+[a-df-z]ed|[a-z]{3,}ing")
_LONGEST_PHRASE = 8
_LONGEST_QUESTION = 2_000


@dataclass(frozen=True, slots=True)
class QuestionPhrases:
    """`link` is what follows the question word: "be", another auxiliary ("do"), or "" when the phrase does."""

    words: tuple[str, ...]
    asking: str
    link: str
    phrase: tuple[str, ...]
    after: tuple[str, ...]


def parse_question(question: str) -> QuestionPhrases:
    if question.isupper():
        question = question.capitalize()
    words = tuple(word.replace("’", "'") for word in _WORD.findall(_ASIDE.sub("", question[-_LONGEST_QUESTION:])))
    lower = [word.lower() for word in words]
    start = _asking_position(words, lower)
    if start is None:
        return QuestionPhrases(words, "", "", (), ())
    asking, position, link = lower[start], start + 1, ""
    following = lower[position] if position < len(lower) else ""
    if asking == "how" and following and following not in AUXILIARIES:
        asking, position = f"how {following}", position + 1
    elif following in AUXILIARIES:
        link, position = "be" if following in BE else "do", position + 1
    elif following == "of":
        position += 1
    follows_verb = bool(link) or asking in COMMANDS
    first, end = _noun_phrase(words, lower, position, follows_verb)
    while first < end and lower[end : end + 1] == ["of"] and lower[end - 1].removesuffix("s") in TRANSPARENT:
        inner_first, inner_end = _noun_phrase(words, lower, end + 1, follows_verb)
        if inner_first == inner_end:
            break
        first, end = inner_first, inner_end
    return QuestionPhrases(words, asking, link, words[first:end], tuple(w for w in lower[end:] if w != "?"))


def lexical_type(parsed: QuestionPhrases) -> str | None:
    """None where the phrase is the question's subject ("What is amyloid?") and not its answer's kind."""
    names_kind = parsed.asking in (
        "what",
        "which",
        "how many",
        "list",
        "name",
        "give",
        "provide",
        "identify",
        "mention",
    )
    if not names_kind or not parsed.phrase or parsed.link == "do":
        return None
    if parsed.link == "be" and parsed.asking == "what" and not has_article(parsed):
        return None
    if parsed.link == "be" and parsed.after == ("used", "for"):
        return None
    complement = parsed.after[:2] if parsed.after[:2] in COMPLEMENTS else ()
    return " ".join(parsed.phrase + complement).replace(" 's", "'s")


def has_article(parsed: QuestionPhrases) -> bool:
    before = parsed.words[: len(parsed.words) - len(parsed.after) - len(parsed.phrase)]
    return "of" in parsed.after[:1] or any(word.lower() in ("the", "'s", "some") for word in before[1:])


def _asking_position(words: tuple[str, ...], lower: list[str]) -> int | None:
    if lower and (lower[0] in ASKING or lower[0] in COMMANDS):
        return 0
    for index, word in enumerate(lower[1:], 1):
        if word in COMMANDS and (words[index].istitle() or lower[index - 1] in ("please", "you")):
            return index
    asking = [index for index, word in enumerate(lower) if word in ASKING and words[index] != "WHO"]
    # After a preamble the question comes last, and a relative clause may follow it: prefer a sentence's first word.
    opening = [index for index in asking if words[index].istitle()]
    open_ended = [index for index in asking if lower[index] in ("what", "which", "how")]
    return next(iter(opening[-1:] or open_ended[-1:] or asking[-1:]), None)


def _noun_phrase(words: tuple[str, ...], lower: list[str], position: int, follows_verb: bool) -> tuple[int, int]:
    while position < len(lower) and (
        lower[position] in LEADING
        or lower[position - 1 : position + 1] == ["one", "of"]
        or lower[position] in '"`'
        or lower[position].isdigit()
    ):
        position += 1
    first = end = position
    while end < min(len(lower), first + _LONGEST_PHRASE):
        if lower[end] == "'s" and follows_verb and end > first:
            first = end = end + 1
        elif _ends_phrase(words, lower, first, end, follows_verb):
            break
        else:
            end += 1
    return first, end


def _ends_phrase(words: tuple[str, ...], lower: list[str], first: int, index: int, follows_verb: bool) -> bool:
    word = lower[index]
    following = lower[index + 1] if index + 1 < len(lower) else "?"
    if index == first:
        is_verb = (
            word in PAST
            or bool(_PARTICIPLE.fullmatch(word) and word.endswith("ed"))
            or (word.endswith("s") and word[:-1] in VERBS)
        )
        is_subject = (
            not follows_verb and is_verb and AUXILIARIES.isdisjoint(lower[index + 1 : index + 3]) and following != "of"
        )
        return is_subject or (word in ENDING and word not in ADJECTIVES)
    if not words[index].islower():
        return not word[0].isalnum()
    if word in ENDING:
        return True
    previous_plural = _ends_in_s(lower[index - 1])
    if word in PAST or _PARTICIPLE.fullmatch(word):
        if word.endswith("ing"):
            return previous_plural or following in ("the", "a", "an")
        return previous_plural or following in ENDING or not (follows_verb or words[index - 1].isupper())
    if follows_verb:
        return following == "?" and word in VERBS and previous_plural
    if following in AUXILIARIES or following == "of":
        return False
    if previous_plural and words[index - 1][-1].islower() and not words[index - 1].istitle():
        return not word.endswith("s")
    if word in VERBS and following not in ENDING and not words[index + 1].islower():
        return True
    has_object = following not in ENDING | VERBS | PAST and not _PARTICIPLE.fullmatch(following)
    is_only_verb = has_object and AUXILIARIES.isdisjoint(lower[index:]) and VERBS.isdisjoint(lower[index:])
    return _ends_in_s(word) and (word[:-1] in VERBS or following in ("the", "a", "an") or is_only_verb)


def _ends_in_s(word: str) -> bool:
    return word.endswith("s") and not word.endswith(("ss", "is", "us"))
