"""PSPR, a paragraph selector and a paragraph reader (Lin, Ji, Liu and Sun 2018), behind the reader's contract.

Serving sums exp(margin / TEMPERATURE) over an answer's mentions, and divides by the total over all spans and "no
answer". Here that term is exp(the selector's logit) times the reader's probability within the paragraph. So the pooled
score is the sum over paragraphs of P(paragraph) * P(answer | paragraph), though each paragraph is run alone.
"""

from torch import Tensor

from app.answering.pooling import TEMPERATURE
from training.embeddings.files import Matrix
from training.recurrent.aligned import AlignedEncoder, Bilinear, Words
from training.recurrent.drqa import DrQA
from training.recurrent.layers import IMPOSSIBLE, positions

# Small enough to be exact in 32 bits, unlike a sum with IMPOSSIBLE.
_NEVER = -100.0


class PSPR(DrQA):
    def __init__(self, table: Matrix, hidden: int) -> None:
        super().__init__(table, hidden)
        self.selector = AlignedEncoder(self.embedding.size, hidden, layers=1)
        self.relevance = Bilinear(self.selector.size)

    def paragraph_logit(self, words: Words) -> Tensor:
        return self.relevance(*self.selector(words)).masked_fill(~words.text.mask, IMPOSSIBLE).amax(1, keepdim=True)

    def text_logits(self, words: Words) -> tuple[Tensor, Tensor]:
        is_word = positions(words.text.mask) < words.text.mask.long().sum(1, keepdim=True) - 1  # not the closing mark
        starts, ends = (each.masked_fill(~is_word, IMPOSSIBLE).log_softmax(1) for each in super().text_logits(words))
        # A span cannot end before it starts, so the rest share all of the probability.
        possible = (starts.exp().cumsum(1) * ends.exp()).sum(1, keepdim=True).clamp(min=1e-20).log()
        starts = starts - possible + self.paragraph_logit(words)
        return TEMPERATURE * starts.masked_fill(~is_word, _NEVER), TEMPERATURE * ends.masked_fill(~is_word, _NEVER)
