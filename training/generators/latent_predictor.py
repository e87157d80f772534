"""Thaker's question generator: a BiLSTM encoder, an LSTM decoder with attention, and a latent predictor.

Each word of the question is either copied from the passage or generated from a short list of common tokens.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from training.batching import padded
from training.embeddings.files import Matrix
from training.generators.examples import Example
from training.recurrent.layers import BiLSTM, Embedding, masked_softmax
from training.recurrent.lexicon import OPENING, PADDING

COMMON_TOKENS = 1500

State = tuple[Tensor, Tensor]

_LEAST_PROBABILITY = 1e-9


class Generator(nn.Module):
    """`common` holds the ids of the tokens that can be generated. Unused places hold PADDING."""

    def __init__(self, table: Matrix, hidden: int) -> None:
        super().__init__()
        self.register_buffer("common", torch.full((COMMON_TOKENS,), PADDING))
        self.embedding = Embedding(table)
        self.encoder = BiLSTM(self.embedding.size + 1, hidden)
        self.memory, self.first_state = nn.Linear(2 * hidden, hidden), nn.Linear(2 * hidden, 2 * hidden)
        self.decoder = nn.LSTM(self.embedding.size, hidden, batch_first=True)
        self.attended = nn.Linear(2 * hidden, hidden)
        self.predictor = nn.Sequential(nn.Linear(hidden, hidden), nn.ReLU(), nn.Linear(hidden, 2))
        self.words = nn.Linear(hidden, COMMON_TOKENS)

    def encode(self, input_ids: Tensor, answer_mask: Tensor) -> tuple[Tensor, State]:
        """A vector for each token, and the decoder's first state, which is made from the answer's."""
        flags = answer_mask[:, :, None].float()
        encoded = self.encoder(torch.cat([self.embedding(input_ids), flags], 2), input_ids != PADDING)
        hidden, cell = self.first_state((encoded * flags).sum(1) / flags.sum(1).clamp(min=1)).chunk(2, dim=1)
        return self.memory(encoded), (hidden.tanh().float(), cell.float())

    def predict(
        self, previous: Tensor, state: State, memory: Tensor, mask: Tensor
    ) -> tuple[Tensor, Tensor, Tensor, State]:
        """After each of `previous`: the chances of each predictor, of copying each token, and of each common one."""
        outputs, (hidden, cell) = self.decoder(
            self.embedding(previous), tuple(each[None].contiguous() for each in state)
        )
        keys, mask = memory.transpose(1, 2), mask[:, None]
        attended = self.attended(torch.cat([outputs, masked_softmax(outputs @ keys, mask) @ memory], 2)).tanh()
        copied = masked_softmax((attended @ keys).float(), mask)
        choice, generated = (layer(attended).float().softmax(2) for layer in (self.predictor, self.words))
        return choice, copied, generated, (hidden[0], cell[0])

    def decode(
        self, previous: Tensor, state: State, memory: Tensor, source: Tensor, mask: Tensor
    ) -> tuple[Tensor, State]:
        """Log probabilities over the whole vocabulary, from the likelier predictor alone."""
        choice, copied, generated, state = self.predict(previous, state, memory, mask)
        copies = (choice[:, :, :1] > choice[:, :, 1:]).float()
        tokens = torch.cat([source[:, None].expand_as(copied), self.common.expand_as(generated)], 2)
        chances = torch.cat([copied * copies, generated * (1 - copies)], 2) * (tokens != PADDING)
        nothing = torch.zeros_like(copies).expand(-1, -1, self.embedding.tokens)
        return (nothing.scatter_add(2, tokens, chances) + _LEAST_PROBABILITY).log(), state


def loss(model: Generator, batch: Sequence[Example]) -> Tensor:
    """The marginal likelihood over both predictors. A token that neither can give is left out."""
    source = padded([each.prompt.token_ids for each in batch], PADDING)
    wanted = padded([each.question_ids for each in batch], PADDING)
    previous = padded([[OPENING, *each.question_ids[:-1]] for each in batch], PADDING)
    memory, state = model.encode(source, padded([each.prompt.answer_mask for each in batch], 0))
    choice, copied, generated, _ = model.predict(previous, state, memory, source != PADDING)
    in_source, in_common = wanted[:, :, None] == source[:, None], wanted[:, :, None] == model.common
    chances = choice[:, :, 0] * (copied * in_source).sum(2) + choice[:, :, 1] * (generated * in_common).sum(2)
    counted = (wanted != PADDING) & (in_source.any(2) | in_common.any(2))
    return -(chances[counted] + _LEAST_PROBABILITY).log().mean()
