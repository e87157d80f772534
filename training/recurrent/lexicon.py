"""A word-level vocabulary made from word vectors: a bundle's tokenizer, and a vector for each of its tokens."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tokenizers import Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers, processors

from app.text.words import WORD
from training.embeddings.files import Matrix, Vectors, read_vectors

PADDING, UNKNOWN, OPENING, CLOSING = range(4)
# A table's last column is 1 for the pieces that continue a word, which are its last rows.
CONTINUES = -1

_SPECIAL = ("[PAD]", "[UNK]", "[CLS]", "[SEP]")
_PIECE = "##"
_MOST_WORDS = 200_000
_ENDINGS, _LONGEST_ENDING = 4000, 6
# Printable ASCII, Latin-1, Greek, dashes and quotes, superscripts, and the commonest signs.
_ALPHABET = [*range(0x21, 0x7F), *range(0xA1, 0x100), *range(0x3B1, 0x3CA), *range(0x2010, 0x2020)]
_ALPHABET += [*range(0x2070, 0x208A), *map(ord, "→−∼≈≤≥")]
# What joining words with spaces puts where English has none.
_TIGHTENED = {f"^{_PIECE}": "", r" (?=[?.,;:!%)\]])": "", r"(?<=[(\[]) ": "", " - ": "-", " / ": "/"}


@dataclass(frozen=True)
class Lexicon:
    """A word without a vector is spelt in pieces, so two rare names never share their ids.

    A piece has the mean vector of the words that end in it, which makes a new -mab look like a drug.
    """

    tokenizer_json: str
    table: Matrix

    @classmethod
    def from_file(cls, path: Path, extra_words: Sequence[str] = ()) -> "Lexicon":
        """`extra_words` get random vectors, spread as the file's are."""
        read = read_vectors(path, _MOST_WORDS)
        shape = len(extra_words), read.matrix.shape[1]
        extra = np.random.default_rng(0).normal(read.matrix.mean(axis=0), read.matrix.std(axis=0), shape)
        return cls.from_vectors(Vectors([*read.words, *extra_words], np.vstack([read.matrix, extra], dtype=np.float32)))

    @classmethod
    def from_vectors(cls, vectors: Vectors) -> "Lexicon":
        rows: dict[str, list[int]] = {token: [] for token in _SPECIAL}
        for row, word in enumerate(vectors.words):
            if WORD.fullmatch(word):
                rows.setdefault(word.lower(), [row])
        words = list(rows)[len(_SPECIAL) :]
        characters = sorted({*"".join(map(chr, _ALPHABET)).lower(), *"".join(words)})
        for character in characters:
            rows.setdefault(character, [])
        pieces = _endings({word: rows[word][0] for word in words}, characters)
        rows |= {_PIECE + ending: own for ending, own in pieces.items()}

        scaled = vectors.matrix - vectors.matrix.mean(axis=0)
        scaled /= max(float(scaled.std()), 1e-9)
        table = np.zeros((len(rows), scaled.shape[1] + 2), np.float32)
        for entry, (token, own) in zip(table, rows.items(), strict=True):
            if own:
                entry[:-2] = scaled[own[0]] if len(own) == 1 else scaled[own].mean(axis=0)
            entry[-2] = any(map(str.isdigit, token))
        table[-len(pieces) :, CONTINUES] = 1
        # Bundles keep the table in 16 bits, and a model must train on what it will be served with.
        return cls(_tokenizer(list(rows)).to_str(), table.astype(np.float16).astype(np.float32))


def _endings(rows: dict[str, int], characters: list[str]) -> dict[str, list[int]]:
    """The commonest endings and every character, each with the rows of the words that end in it."""
    ending_in = defaultdict(list)
    for word, row in rows.items():
        for length in range(1, min(len(word), _LONGEST_ENDING + 1)):
            ending_in[word[-length:]].append(row)
    commonest = sorted(ending_in, key=lambda ending: -len(ending_in[ending]))[:_ENDINGS]
    return {ending: ending_in[ending] for ending in [*commonest, *characters]}


def _tokenizer(tokens: list[str]) -> Tokenizer:
    ids = {token: number for number, token in enumerate(tokens)}
    tokenizer = Tokenizer(models.WordPiece(ids, unk_token=_SPECIAL[UNKNOWN], continuing_subword_prefix=_PIECE))
    tokenizer.normalizer = normalizers.Lowercase()
    tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex(WORD.pattern), "removed", invert=True)
    tokenizer.post_processor = processors.BertProcessing((_SPECIAL[CLOSING], CLOSING), (_SPECIAL[OPENING], OPENING))
    tightening = [decoders.Replace(Regex(pattern), tight) for pattern, tight in _TIGHTENED.items()]
    tokenizer.decoder = decoders.Sequence([decoders.WordPiece(_PIECE, cleanup=False), decoders.Fuse(), *tightening])
    tokenizer.add_special_tokens(list(_SPECIAL))
    return tokenizer
