"""Thaker's answer tagger: a BiLSTM and two dense layers give each word one of four tags."""

from typing import NamedTuple

from torch import Tensor, nn

from app.synthesis.tags import TAGS
from training.embeddings.files import Matrix
from training.recurrent.layers import BiLSTM, Embedding


class TagLogits(NamedTuple):
    logits: Tensor


class Tagger(nn.Module):
    def __init__(self, table: Matrix, hidden: int) -> None:
        super().__init__()
        self.embedding = Embedding(table)
        self.encoder = BiLSTM(self.embedding.size, hidden)
        self.tags = nn.Sequential(nn.Linear(2 * hidden, hidden), nn.ReLU(), nn.Linear(hidden, len(TAGS)))

    def forward(self, input_ids: Tensor, token_type_ids: Tensor, attention_mask: Tensor) -> TagLogits:
        # This blanks only the marks around the empty question. But the graph must keep the contract's three inputs.
        text = token_type_ids[:, :, None] == 1
        return TagLogits(self.tags(self.encoder(self.embedding(input_ids) * text, attention_mask)))
