"""Laying out an answer and the sentences around it as a generator's input. Training and serving share it."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from tokenizers import Tokenizer

_WORD = re.compile(r"[^\W_]+")
_SENTENCE_OPENER = re.compile(r"(?:^|(?<=[.!?:] ))[A-Z][a-z]*\b")


@dataclass(frozen=True, slots=True)
class Cue:
    """An answer, with the text on either side of it."""

    before: str
    answer: str
    after: str


@dataclass(frozen=True, slots=True)
class Prompt:
    """`stand_ins` maps each piece of text that the vocabulary cannot spell to the one that takes its place.

    `spellings` has the capitals of the text's words, if the vocabulary is in lower case.
    """

    token_ids: list[int]
    answer_mask: list[int]
    stand_ins: dict[str, str]
    spellings: dict[str, str] | None = None


def cue_at(text: str, sentences: Sequence[tuple[int, int]], start: int, end: int, context: Sequence[int]) -> Cue:
    """`context` is how many sentences to take before and after the answer's own."""
    first, last = (max(bisect_right(sentences, at, key=lambda each: each[0]) - 1, 0) for at in (start, end - 1))
    opening = sentences[max(first - context[0], 0)][0]
    closing = sentences[min(last + context[1], len(sentences) - 1)][1]
    return Cue(*(re.sub(r"\s+", " ", piece) for piece in (text[opening:start], text[start:end], text[end:closing])))


def _capitals(text: str) -> dict[str, str]:
    """The words that are never in lower case. The capital that opens a sentence doesn't count."""
    words = dict.fromkeys(_WORD.findall(_SENTENCE_OPENER.sub("", text)))
    return {word.lower(): word for word in words if word.lower() not in words}


class PromptEncoder:
    """`config` is the bundle's: `template` places {before}, {answer} and {after}, and `stand_ins` lists spare tokens.

    A vocabulary may lack β, or silently turn 10⁶ into 106. The model sees a spare token there, and copies it.
    """

    def __init__(self, tokenizer_json: str, config: Mapping[str, Any]) -> None:
        self._tokenizer = Tokenizer.from_str(tokenizer_json)
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        # "</s>" in a user's text is text.
        self._tokenizer.encode_special_tokens = True
        self._config = config
        self._uncased = self._tokenizer.encode("A").ids == self._tokenizer.encode("a").ids
        self._special = {config["unknown_token"], *self._tokenizer.get_added_tokens_decoder()}

    def prompt(self, cue: Cue) -> Prompt:
        most = self._config["max_side_characters"]
        pieces = {"before": cue.before[-most:], "answer": cue.answer, "after": cue.after[:most]}
        source = "".join(pieces.values())
        lost = dict.fromkeys(piece[start:end] for piece in pieces.values() for start, end in self._lost(piece))
        stand_ins = dict(zip(lost, (spare for spare in self._config["stand_ins"] if spare not in source), strict=False))
        pieces = {name: self._hide(piece, stand_ins) for name, piece in pieces.items()}
        head, _, tail = self._config["template"].rpartition("{answer}")
        head = head.format(**pieces)
        encoding = self._tokenizer.encode(head + pieces["answer"] + tail.format(**pieces))
        inside = [start < len(head) + len(pieces["answer"]) and end > len(head) for start, end in encoding.offsets]
        return Prompt(encoding.ids, list(map(int, inside)), stand_ins, _capitals(source) if self._uncased else None)

    def question_ids(self, question: str, prompt: Prompt) -> list[int]:
        """What the model should write for `question`, up to and including the end token."""
        hidden = self._hide(" ".join(question.split()), prompt.stand_ins)
        return [*self._tokenizer.encode(hidden, add_special_tokens=False).ids, self._config["end_token"]]

    def question(self, token_ids: Sequence[int], prompt: Prompt) -> str:
        text = " ".join(self._tokenizer.decode(list(token_ids)).split())
        if (spellings := prompt.spellings) is not None:
            text = _WORD.sub(lambda word: spellings.get(word[0], word[0]), text)
            text = re.sub(r"^[a-z](?=[a-z]* )", lambda letter: letter[0].upper(), text)
        originals = {spare: original for original, spare in prompt.stand_ins.items()}
        if not originals:
            return text
        spares = "|".join(map(re.escape, sorted(originals, key=len, reverse=True)))
        return re.sub(spares, lambda spare: originals[spare[0]], text)

    def _hide(self, text: str, stand_ins: Mapping[str, str]) -> str:
        for start, end in reversed(self._lost(text)) if stand_ins else ():
            text = text[:start] + stand_ins.get(text[start:end], text[start:end]) + text[end:]
        return text

    def _lost(self, text: str) -> list[tuple[int, int]]:
        """The stretches that would not come back from their tokens as they went in."""
        stretches: list[tuple[int, int]] = []
        for start, end in self._misspelt_tokens(text):
            if stretches and start < stretches[-1][1]:
                start = stretches.pop()[0]
            stretches.append((start, end))
        return stretches

    def _misspelt_tokens(self, text: str) -> Iterator[tuple[int, int]]:
        encoding = self._tokenizer.encode(text, add_special_tokens=False)
        for token, (start, end) in zip(encoding.ids, encoding.offsets, strict=True):
            written = text[start:end].strip()
            if written and (token in self._special or not self._spells(token, written)):
                yield (start := text.index(written, start)), start + len(written)

    def _spells(self, token: int, written: str) -> bool:
        """A token that is only a space takes the place of the character after it."""
        return written.isascii() or self._tokenizer.decode([token]).strip().lower() in ("", written.lower())
