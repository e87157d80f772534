"""What the recurrent models share. Every layer gives a row the same result however it is padded, and exports."""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn

from training.embeddings.files import Matrix
from training.recurrent.lexicon import CONTINUES, UNKNOWN

IMPOSSIBLE = -1e4

_DROPOUT = 0.1


class SpanLogits(NamedTuple):
    start_logits: Tensor
    end_logits: Tensor


class Embedding(nn.Module):
    """A lexicon's vectors. They stay frozen, so that words unseen in training keep their place among the others."""

    def __init__(self, table: Matrix) -> None:
        super().__init__()
        self.register_buffer("table", torch.from_numpy(table))
        self.tokens, self.size = table.shape
        self._first_piece = int((table[:, CONTINUES] == 0).sum())

    def forward(self, input_ids: Tensor) -> Tensor:
        """In training, a row loses the same dimensions at every token."""
        vectors = nn.functional.embedding(input_ids, self.table)
        if not self.training:
            return vectors
        return vectors * nn.functional.dropout(torch.ones_like(vectors[:, :1]), _DROPOUT)

    def word_keys(self, input_ids: Tensor) -> Tensor:
        """A number for each token, equal where the whole words are equal, however many pieces spell them."""
        opens = (input_ids < self._first_piece).long()
        word = opens.cumsum(1) - 1

        def over_word(values: Tensor) -> Tensor:
            return torch.zeros_like(input_ids).scatter_add(1, word, values).gather(1, word)

        # A piece's place in its word counts, or SLC12A3 would equal SLC13A2.
        place = positions(input_ids) - over_word(positions(input_ids) * opens)
        scrambled = input_ids * 40_503 % 1_000_003
        keys = over_word(scrambled * scrambled * (place + 1))
        return torch.where(input_ids == UNKNOWN, -1 - word, keys)


class BiLSTM(nn.Module):
    """Gives 2 * `size` values a token. Rows are reversed within their own length, which is faster than packing."""

    def __init__(self, inputs: int, size: int) -> None:
        super().__init__()
        self.forwards, self.backwards = (nn.LSTM(inputs, size, batch_first=True) for _ in range(2))

    def forward(self, values: Tensor, mask: Tensor) -> Tensor:
        """`mask` is true for a row's tokens, which come before its padding."""
        mirror = (mask.long().sum(1, keepdim=True) - 1 - positions(mask)).clamp(min=0)
        backwards = pick(self.backwards(pick(values, mirror))[0], mirror)
        return torch.cat([self.forwards(values)[0], backwards], dim=2)


@dataclass(frozen=True)
class Part:
    """A stretch of each row, moved to the front. It includes its marks, so it is never empty."""

    first: Tensor
    mask: Tensor
    in_row: Tensor

    def take(self, values: Tensor) -> Tensor:
        return pick(values, (self.first + positions(self.mask)) * self.mask.long())

    def put_back(self, logits: Tensor) -> Tensor:
        """One logit a token, laid out as the row is. Elsewhere it is 0, so "no answer" has the logit 0."""
        places = (positions(self.in_row) - self.first) * self.in_row.long()
        return pick(logits, places).masked_fill(~self.in_row, 0.0)


def split_row(token_type_ids: Tensor, attention_mask: Tensor) -> tuple[Part, Part]:
    """The question and the text."""
    question, text = ((token_type_ids == kind) & (attention_mask == 1) for kind in (0, 1))
    asked, told = (each.long().sum(1, keepdim=True) for each in (question, text))
    return Part(torch.zeros_like(asked), _first(asked), question), Part(asked, _first(told), text)


def in_question(keys: Tensor, question: Part, text: Part) -> Tensor:
    """For each token of the text, whether its key is among the question's."""
    equal = (text.take(keys)[:, :, None] == question.take(keys)[:, None]) & question.mask[:, None]
    return equal.float().amax(2, keepdim=True)


def masked_softmax(scores: Tensor, mask: Tensor) -> Tensor:
    """Over the last axis."""
    return scores.masked_fill(~mask, IMPOSSIBLE).softmax(-1)


def pick(values: Tensor, places: Tensor) -> Tensor:
    """From each row, the tokens at its `places`. A token may be a number or a vector."""
    if values.dim() == 2:
        return values.gather(1, places)
    # One look-up of whole vectors is several times faster than gathering each number.
    rows = torch.arange(values.shape[0], device=values.device)[:, None] * values.shape[1]
    picked = values.flatten(0, 1).index_select(0, (rows + places).flatten())
    return picked.view(places.shape[0], places.shape[1], values.shape[2])


def positions(rows: Tensor) -> Tensor:
    return torch.arange(rows.shape[1], device=rows.device)[None]


def _first(lengths: Tensor) -> Tensor:
    return torch.arange(lengths.max(), device=lengths.device)[None] < lengths
