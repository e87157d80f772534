"""One key for all the spellings of a name: IL-1β, IL1 beta and interleukin-1beta share theirs.

Whatever changes the meaning stays in the key: digits, decimal points, signs and what stands between two numbers.
Compiled terminologies hold these keys, so a change here needs a new KEY_VERSION.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from app.text.memo import Memo

KEY_VERSION = 1

_UNITS = "one two three four five six seven eight nine"
_TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NUMBER_WORDS = {word: number for number, word in enumerate(f"zero {_UNITS} {_TEENS}".split())} | {
    word: 10 * number for number, word in enumerate(_TENS.split(), 2)
}
_ROMAN = {
    numeral: number
    for number, numeral in enumerate(
        ["i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii", "xiii"], 1
    )
}
_ROMAN_NUMERAL = re.compile(r"([ivx]+)([abc]?)")
_ALWAYS_ROMAN = frozenset({"ii", "iii", "vii", "viii", "xii", "xiii"})
# The other numerals are also letters and words (chromosome X, troponin I, IV), so they need one of these before them.
_NUMBERED = frozenset(
    {"type", "class", "complex", "factor", "phase", "grade", "stage", "group", "collagen", "polymerase"}
    | {"topoisomerase", "nerve", "mucopolysaccharidosis"}
)
_SAME_WORD = {"interleukin": "il", "interferon": "ifn", "percent": "%", "lamda": "lambda", "−": "-", "–": "-"}
_BRITISH = [
    (re.compile(pattern), american)
    for pattern, american in [
        (r"[ao]e(?=..)", "e"),
        (r"our(?<=...our)", "or"),
        (r"s(?<=...[iy]s)(?=e$|e[dr]$|ing$|ation)", "z"),
        (r"re$(?<=..[tb]re)", "er"),
        (r"sulph", "sulf"),
        (r"leuc(?=[oe])", "leuk"),
    ]
]
# A final e goes after ch and us, so that headache meets headaches as virus meets viruses.
_PLURAL = re.compile(r"(?<=..ss|..sh)es$|(?<=.[aeiou]x)es$|(?<=..ch|..us)es?$|(?<=..[^aiosu])s$|(?<=...[ao])s$")

_LETTER = r"[^\W\d_Α-ωµßº²³¹⁰-₉]"
_TOKEN = re.compile(
    rf"""(?=\S)(?:(?P<skipped>(?<=\w)['’]s\b|(?<=\d\s)to(?=\s\d))
    |(?i:(?=[tfsen])(?:{_TENS.replace(" ", "|")})[- ](?:{_UNITS.replace(" ", "|")})\b)
    |{_LETTER}+(?:[\u0300-\u036f]{_LETTER}*)*
    |\d{{1,3}}(?:,\d{{3}})+(?!\d)(?:\.\d+)?|\d+(?:[.·]\d+)*|(?<![\w.)])\.\d+
    |[²³¹⁰⁴-⁹]+|[₀-₉]+
    |[Α-ωµß+%<>≤≥±⁺⁻]
    |(?<=\S)[-−–](?![\w(\[])|(?<![\w)\]+%'′’])[-−–](?=\.?\d))""",
    re.VERBOSE,
)
_INSIDE_WORD = re.compile(r"(?<=[^\W_])[^\W_]|(?<=\d)[.·]\d|(?<=\d[.·])\d|(?<=\d),\d{3}|(?<=\d,)\d{3}")
# A bare M counts only at the end and after a number that stands alone, since names have one too: HIV-1 M.
_MOLAR = re.compile(r"(\d\s?[mµμunpf]|(?<![^\W\d]-)(?<![\w.])[\d.]+\s?(?=M\W*$))M\b")
_ARTICLE = re.compile(r"\s*(?:[Tt]he\s+|[Aa]n\s+|a\s+|A\s+(?=[a-z]{3}))(?=\S)")


class Token(NamedTuple):
    """`joint` is what goes between the previous token's key and this one's."""

    key: str
    joint: str
    start: int
    end: int


def spelling_tokens(text: str) -> tuple[Token, ...]:
    return _tokens_by_phrase[text]


def _tokens(text: str) -> tuple[Token, ...]:
    tokens: list[Token] = []
    previous, previous_end = "", 0
    for match in _TOKEN.finditer(text):
        if match.lastgroup:
            continue
        start, end = match.span()
        key = _word_key(match[0], previous in _NUMBERED, text[end : end + 1].isdigit())
        between_numbers = previous[-1:].isdigit() and key[:1].isdigit()
        tokens.append(Token(key, _joint(text[previous_end:start]) if between_numbers else "", start, end))
        previous, previous_end = key, end
    return tuple(tokens)


# A request asks about each of its candidate answers several times.
_tokens_by_phrase = Memo(_tokens, entries=2000, characters=250)


def joined_key(tokens: Sequence[Token]) -> str:
    return "".join([token.joint + token.key for token in tokens])[len(tokens[0].joint) :] if tokens else ""


def spelling_key(text: str) -> str:
    if text.isascii() and text.isalpha():
        return _word_key(text, False, False)
    return joined_key(spelling_tokens(text))


def with_molar_spelled_out(text: str) -> str:
    """So that 5 mM and 5 mm still differ in lower case."""
    return _MOLAR.sub(r"\1molar", text) if "M" in text else text


def without_article(text: str) -> str:
    article = _ARTICLE.match(text)
    return (text[article.end() :] if article else text).strip()


def is_word_edge(text: str, position: int) -> bool:
    """False inside a word, and inside a number such as 1.5."""
    return not _INSIDE_WORD.match(text, position)


def phrase_end(text: str, start: int, end: int) -> int | None:
    """Where a phrase whose last token stops at `end` ends: after its closing bracket. None if it would cut anything."""
    unclosed = sum(text.count(bracket, start, end) for bracket in "([") - sum(
        text.count(bracket, start, end) for bracket in ")]"
    )
    if unclosed == 1 and text[end : end + 1] in (")", "]"):
        return end + 1
    return end if unclosed == 0 and is_word_edge(text, end) else None


def _joint(gap: str) -> str:
    if not gap:
        return "^"
    return "-" if gap.strip() in ("", "to", "–", "‐", "‑", "−") else gap.strip()


@lru_cache(maxsize=50_000)
def _word_key(word: str, numbered: bool, before_digit: bool) -> str:
    if word[-1].isdecimal():
        return ("0" if word[0] == "." else "") + word.replace(",", "").replace("·", ".")
    plain = word if word.isascii() else "".join(map(_plain_character, unicodedata.normalize("NFKD", word)))
    lower = plain.lower()
    parts = lower.replace("-", " ").split()
    if parts and all(part in NUMBER_WORDS for part in parts):
        return str(sum(NUMBER_WORDS[part] for part in parts))
    roman = _ROMAN_NUMERAL.fullmatch(lower)
    if roman and roman[1] in _ROMAN and (numbered or roman[1] in _ALWAYS_ROMAN):
        return f"{_ROMAN[roman[1]]}{roman[2]}"
    is_symbol = before_digit or (len(plain) <= 6 and plain[-1:].isupper())
    if not is_symbol:
        lower = _american(_singular(plain))
    return _SAME_WORD.get(lower, lower)


def _plain_character(character: str) -> str:
    if character == "ß":  # often typed for beta
        return "beta"
    if "Α" <= character <= "ω":
        return unicodedata.name(character, character).split()[-1].lower()
    return "" if unicodedata.combining(character) else character


def _singular(word: str) -> str:
    if word.endswith("s") and len(word) > 2 and word[-2].isupper():
        return word[:-1].lower()
    lower = word.lower()
    if not lower.endswith(("s", "e")):
        return lower
    return lower[:-3] + "y" if len(lower) > 4 and lower.endswith("ies") else _PLURAL.sub("", lower)


def _american(word: str) -> str:
    if len(word) > 4:
        for pattern, american in _BRITISH:
            word = pattern.sub(american, word)
    return word
