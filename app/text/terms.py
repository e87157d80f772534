"""The one analyser behind every search: text in, index terms out."""

import re
import threading
import unicodedata
from itertools import chain, pairwise

import Stemmer

from app.text.memo import Memo

# Raise this with any change to the terms produced: indexes built with another version rebuild themselves.
ANALYSER_VERSION = 2

STOP_WORDS = frozenset(
    """a about after all also am among an and any are as at be because been before being between both but by can could
    did do does during each for from had has have he her here his how however if in into is it its may me might more
    most my no nor not of on only or other our she should so some such than that the their them then there these they
    this those through to us very was we were what when where whether which while who whom whose why will with within
    would you your""".split()  # noqa: SIM905
)
# Stemming would merge these with other words: SARS with SAR, AIDS with aid.
_UNSTEMMED = frozenset({"aids", "ards", "mers", "pcos", "sars", "sids"})
# Written with a hyphen or without: non-coding, overexpression.
_PREFIXES = frozenset("anti auto co de down inter intra micro multi non over post pre re sub under up".split())  # noqa: SIM905
_GREEK_NAMES = dict(
    zip(
        "αβγδεζηθικλμνξοπρστυφχψω",
        """alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho sigma tau upsilon phi
        chi psi omega""".split(),  # noqa: SIM905
        strict=True,
    )
)
_PLAIN_SPELLING = str.maketrans(
    {letter: f"-{name}-" for small, name in _GREEK_NAMES.items() for letter in (small, small.upper())}
    | dict.fromkeys("‐‑‒–−", "-")
    | dict.fromkeys([*map(chr, range(0x300, 0x370)), "\N{SOFT HYPHEN}"], "")
    | {"’": "'", "ø": "o", "Ø": "O", "ł": "l", "æ": "ae", "œ": "oe"}
)
_POSSESSIVE = re.compile(r"'[sS]\b")
_GLUED_GREEK = re.compile(r"alpha(?!bet|vir)|beta(?![a-z])|gamma(?![a-z])|delta(?![a-z])|kappa|epsilon")
_COMPOUND = re.compile(r"[^\W_]+(?:(?:-+|(?<=\d)\.(?=\d))[^\W_]+)*\+?")
# Chinese and Japanese have no spaces, so each of their characters is a piece.
_PIECE = re.compile(r"\d+(?:\.\d+)*|[\u3040-\u9fff]|[^\W\d_\u3040-\u9fff]+")
_PLURAL_ACRONYM = re.compile(r"\w*[A-Z]{2}s|[b-df-hj-np-tv-xz]{3,}s")
_LETTER_A = re.compile(r" a\b(?:(?<=itamin a)|(?<=epatitis a)|(?<=nfluenza a)|(?<=emophilia a))")
_LONGEST_TERM = 64

_stemmer = Stemmer.Stemmer("english", 0)
_stemmer_lock = threading.Lock()


def search_terms(text: str) -> list[str]:
    """`IL-6` and `IL6` both give `il`, `6` and `il6`; `IFN-γ` gives what `IFN-gamma` does. No term holds a space."""
    if text.isupper() and text.count(" ") >= 3:
        text = text.lower()  # In a heading set in capitals, ALL and WHO are not acronyms.
    # A capital A names something (vitamin A), unless it opens a sentence.
    text = _LETTER_A.sub(" A", text.removeprefix("A ").replace(". A ", ". "))
    # Without the commonest punctuation, far more words are found in the cache.
    words = text.replace(". ", " ").replace(",", " ").replace("(", " ").replace(")", " ").split()
    return list(chain.from_iterable(map(_terms_by_word.__getitem__, words)))


def _word_terms(word: str) -> tuple[str, ...]:
    if not word.isascii():
        word = unicodedata.normalize("NFKD", word.replace("™", "")).translate(_PLAIN_SPELLING)
    word = _GLUED_GREEK.sub(lambda name: f"-{name[0]}-", _POSSESSIVE.sub("", word))
    if word.isascii() and word.isalpha():
        return _piece_terms(word)
    terms = chain.from_iterable(map(_compound_terms, _COMPOUND.findall(word)))
    return tuple(term[:_LONGEST_TERM] for term in terms)


_terms_by_word = Memo(_word_terms, entries=170_000)


def _compound_terms(compound: str) -> list[str]:
    pieces = _PIECE.findall(compound)
    terms = list(chain.from_iterable(map(_piece_terms, pieces)))
    symbol = ""
    for previous, piece in pairwise(pieces):
        if piece[0].isdigit() and not previous[0].isdigit():
            symbol = (previous + piece).casefold()
            terms.append(symbol)
        elif previous.casefold() in _PREFIXES:
            terms += _piece_terms(previous + piece)
    if compound.endswith("+") and pieces:
        terms.append(f"{symbol or pieces[-1].casefold()}+")
    return terms


def _piece_terms(piece: str) -> tuple[str, ...]:
    if piece[0].isdigit():
        return (piece,)
    folded = piece.casefold()
    if folded in STOP_WORDS:
        return (folded,) if piece.isupper() else ()
    if folded == "aids":
        # In small letters it may be the disease or hearing aids; in capitals it prefers the disease.
        return ("aids", "AIDS") if piece.isupper() else ("aids", "aid")
    if folded in _UNSTEMMED:
        return (folded,)
    if _PLURAL_ACRONYM.fullmatch(piece[-_LONGEST_TERM:]):
        folded = folded[:-1]
    with _stemmer_lock:
        return (_stemmer.stemWord(folded[:_LONGEST_TERM]),)
