"""DrQA's encoder of a question and a text (Chen et al. 2017), which PSPR and RNN-S use too."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from training.recurrent.layers import BiLSTM, Embedding, Part, in_question, masked_softmax, split_row

_DROPOUT = 0.2


class Words(NamedTuple):
    """A row's word vectors. `matches` holds, for each token of the text, its exact-match and frequency features."""

    question: Part
    text: Part
    asked: Tensor
    told: Tensor
    matches: Tensor


def embed(embedding: Embedding, input_ids: Tensor, token_type_ids: Tensor, attention_mask: Tensor) -> Words:
    question, text = split_row(token_type_ids, attention_mask)
    vectors, keys = embedding(input_ids), embedding.word_keys(input_ids)
    own = text.take(keys)
    repeats = ((own[:, :, None] == own[:, None]) & text.mask[:, None]).float().sum(2, keepdim=True)
    frequency = repeats / text.mask.float().sum(1)[:, None, None]
    matches = torch.cat([in_question(keys, question, text), frequency], 2)
    return Words(question, text, question.take(vectors), text.take(vectors), matches)


class AlignedEncoder(nn.Module):
    """Gives `size` values for each token of the text, and as many for the whole question."""

    def __init__(self, inputs: int, hidden: int, layers: int) -> None:
        super().__init__()
        self.size = 2 * hidden * layers
        self.alignment = nn.Sequential(nn.Linear(inputs, inputs), nn.ReLU())
        self.text, self.question = _Stack(2 * inputs + 2, hidden, layers), _Stack(inputs, hidden, layers)
        self.summary = AttentivePool(self.size)

    def forward(self, words: Words) -> tuple[Tensor, Tensor]:
        likeness = self.alignment(words.told) @ self.alignment(words.asked).transpose(1, 2)
        aligned = masked_softmax(likeness, words.question.mask[:, None]) @ words.asked
        text = self.text(torch.cat([words.told, aligned.float(), words.matches], 2), words.text.mask)
        return text, self.summary(self.question(words.asked, words.question.mask), words.question.mask)


class AttentivePool(nn.Module):
    """The mean of a row's tokens, weighted by their learned importance."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.importance = nn.Linear(size, 1)

    def forward(self, values: Tensor, mask: Tensor) -> Tensor:
        return (masked_softmax(self.importance(values).transpose(1, 2), mask[:, None]) @ values)[:, 0]


class Bilinear(nn.Module):
    """How well each token of the text suits the question."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.weights = nn.Linear(size, size)

    def forward(self, text: Tensor, question: Tensor) -> Tensor:
        return (text @ self.weights(question)[:, :, None])[:, :, 0].float()


class _Stack(nn.Module):
    """BiLSTMs in a pile, with the outputs of them all side by side."""

    def __init__(self, inputs: int, hidden: int, layers: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(BiLSTM(2 * hidden if depth else inputs, hidden) for depth in range(layers))

    def forward(self, values: Tensor, mask: Tensor) -> Tensor:
        outputs = []
        for layer in self.layers:
            values = layer(values, mask)
            if self.training:  # A mask for each row costs far less than one for each token.
                values = values * nn.functional.dropout(torch.ones_like(values[:, :1]), _DROPOUT)
            outputs.append(values)
        return torch.cat(outputs, 2)
