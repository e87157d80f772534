"""The FastQA reader (Weissenborn, Wiese and Seiffe 2017)."""

import torch
from torch import Tensor, nn

from app.answering.spans import MAX_ANSWER_WORDS
from training.embeddings.files import Matrix
from training.recurrent.layers import (
    IMPOSSIBLE,
    BiLSTM,
    Embedding,
    SpanLogits,
    in_question,
    masked_softmax,
    pick,
    positions,
    split_row,
)


class FastQA(nn.Module):
    rows_per_pass = 64

    def __init__(self, table: Matrix, hidden: int) -> None:
        super().__init__()
        self.embedding = Embedding(table)
        self.projection = nn.Linear(self.embedding.size, hidden)
        self.highway = nn.Linear(hidden, 2 * hidden)
        self.similarity = nn.Parameter(torch.full((self.embedding.size,), self.embedding.size**-0.5))
        self.encoder = BiLSTM(hidden + 2, hidden)
        self.text_output, self.question_output = (_summing_layer(hidden) for _ in range(2))
        self.importance = nn.Linear(hidden, 1)
        self.start, self.end = (
            nn.Sequential(nn.Linear(parts * hidden, hidden), nn.ReLU(), nn.Linear(hidden, 1)) for parts in (3, 5)
        )

    def forward(self, input_ids: Tensor, token_type_ids: Tensor, attention_mask: Tensor) -> SpanLogits:
        question, text = split_row(token_type_ids, attention_mask)
        vectors = self.embedding(input_ids)
        asked, told = question.take(vectors), text.take(vectors)
        # Word in question, twice: exactly, and as each question word's attention spread over the text.
        exact = in_question(self.embedding.word_keys(input_ids), question, text)
        attention = masked_softmax((asked * self.similarity) @ told.transpose(1, 2), text.mask[:, None])
        weighted = (attention * question.mask[:, :, None]).sum(1)[:, :, None]
        words = self.text_output(self._encode(told, torch.cat([exact, weighted], 2), text.mask)).tanh()
        asked = self.question_output(self._encode(asked, torch.ones_like(asked[:, :, :2]), question.mask)).tanh()
        summary = (masked_softmax(self.importance(asked).transpose(1, 2), question.mask[:, None]) @ asked).expand_as(
            words
        )

        features = torch.cat([words, summary, words * summary], 2)
        starts = self.start(features)[:, :, 0]
        opening = pick(words, _best_start_for_each_end(starts))
        ends = self.end(torch.cat([features, opening, words * opening], 2))[:, :, 0]
        return SpanLogits(text.put_back(starts), text.put_back(ends))

    def _encode(self, vectors: Tensor, features: Tensor, mask: Tensor) -> Tensor:
        projected = self.projection(vectors)
        gate, changed = self.highway(projected).chunk(2, dim=2)
        mixed = projected + gate.sigmoid() * (changed.tanh() - projected)
        return self.encoder(torch.cat([mixed, features.to(mixed.dtype)], 2), mask)


def _best_start_for_each_end(starts: Tensor) -> Tensor:
    """The reader contract has one logit for each end, so an end depends on the likeliest start within reach of it."""
    places = positions(starts)
    distance = places[:, :, None] - places[:, None]
    out_of_reach = (distance < 0) | (distance >= MAX_ANSWER_WORDS)
    return (starts.detach().float()[:, None] + IMPOSSIBLE * out_of_reach.float()).argmax(2)


def _summing_layer(size: int) -> nn.Linear:
    """It begins by adding the two directions."""
    layer = nn.Linear(2 * size, size, bias=False)
    layer.weight.data = torch.eye(size).repeat(1, 2)
    return layer
