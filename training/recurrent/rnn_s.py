"""The RNN-S sentence selector (Kamath, Grau and Ma 2019)."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from training.embeddings.files import Matrix
from training.recurrent.aligned import AlignedEncoder, AttentivePool, embed
from training.recurrent.layers import Embedding


class Relevance(NamedTuple):
    logits: Tensor


class RNNS(nn.Module):
    rows_per_pass = 64

    def __init__(self, table: Matrix, hidden: int) -> None:
        super().__init__()
        self.embedding = Embedding(table)
        self.encoder = AlignedEncoder(self.embedding.size, hidden, layers=1)
        self.summary = AttentivePool(self.encoder.size)
        self.score = nn.Sequential(nn.Linear(3 * self.encoder.size, hidden), nn.ReLU(), nn.Linear(hidden, 1))

    def forward(self, input_ids: Tensor, token_type_ids: Tensor, attention_mask: Tensor) -> Relevance:
        words = embed(self.embedding, input_ids, token_type_ids, attention_mask)
        text, question = self.encoder(words)
        sentence = self.summary(text, words.text.mask)
        return Relevance(self.score(torch.cat([question, sentence, question * sentence], 1)))
