"""The DrQA reader (Chen, Fisch, Weston and Bordes 2017)."""

from torch import Tensor, nn

from training.embeddings.files import Matrix
from training.recurrent.aligned import AlignedEncoder, Bilinear, Words, embed
from training.recurrent.layers import Embedding, SpanLogits

_LAYERS = 3


class DrQA(nn.Module):
    rows_per_pass = 64

    def __init__(self, table: Matrix, hidden: int) -> None:
        super().__init__()
        self.embedding = Embedding(table)
        self.encoder = AlignedEncoder(self.embedding.size, hidden, _LAYERS)
        self.start, self.end = Bilinear(self.encoder.size), Bilinear(self.encoder.size)

    def forward(self, input_ids: Tensor, token_type_ids: Tensor, attention_mask: Tensor) -> SpanLogits:
        words = embed(self.embedding, input_ids, token_type_ids, attention_mask)
        return SpanLogits(*map(words.text.put_back, self.text_logits(words)))

    def text_logits(self, words: Words) -> tuple[Tensor, Tensor]:
        encoded = self.encoder(words)
        return self.start(*encoded), self.end(*encoded)
