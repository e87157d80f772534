"""Thaker's answer tagger: a BiLSTM and two dense layers give each word one of four tags."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from torch import Tensor, nn

from app.corpus.documents import Document
from app.evaluation.datasets import LabelledQuestion
from app.inference.bundle import Bundle
from app.inference.pairs import PairEncoder
from app.synthesis.tags import TAGS
from app.text.terminology import Terminology
from training.bundles import check_destination
from training.embeddings.files import Matrix
from training.recurrent.export import MAX_TOKENS, export_pair_model
from training.recurrent.layers import BiLSTM, Embedding
from training.recurrent.plan import Plan, Start
from training.taggers.examples import answers_by_sentence, tagged_rows
from training.taggers.knowledge import answer_mix, word_lists
from training.taggers.loss import tagging_loss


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


ARCHITECTURES: Mapping[str, type[nn.Module]] = {"bilstm": Tagger}


def train_bilstm_tagger(
    start: Start,
    plan: Plan,
    domain: Sequence[LabelledQuestion],
    general: Sequence[LabelledQuestion],
    articles: Sequence[Document],
    general_words: Path,
    terminology: Terminology,
    out: Path,
    training_data: Sequence[str],
) -> Bundle:
    check_destination(out)
    model = start.model(ARCHITECTURES)
    lists, config = word_lists(general_words, articles), model.config | {"answer_mix": answer_mix(domain, terminology)}
    encoder = PairEncoder(model.tokenizer_json, MAX_TOKENS)
    own, others = (tagged_rows(answers_by_sentence(questions, articles), encoder) for questions in (domain, general))
    plan.fit(model.module, plan.batches(others + own * plan.repeats, lambda row: len(row.tags)), tagging_loss)
    sources = [*model.training_data, *training_data]
    return export_pair_model(model.module, model.tokenizer_json, "tagger", out, config, lists, training_data=sources)
