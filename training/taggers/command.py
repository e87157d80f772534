"""From labelled questions to a tagger bundle."""

from collections.abc import Sequence
from pathlib import Path

from transformers import AutoModelForTokenClassification

from app.corpus.documents import Document
from app.evaluation.datasets import LabelledQuestion
from app.inference.bundle import Bundle
from app.inference.pairs import PairEncoder
from app.synthesis.tags import TAGS
from app.text.terminology import Terminology
from training.adapter_plan import AdapterPlan
from training.bundles import check_destination
from training.export.checkpoints import load_checkpoint
from training.export.transformer import Head, export_transformer
from training.taggers.examples import answers_by_sentence, tagged_rows
from training.taggers.knowledge import answer_mix, word_lists
from training.taggers.loss import tagging_loss

TAGGER_HEAD = Head("tagger", lambda graph, hidden: {"logits": graph.linear(hidden, "classifier")})


def train_tagger(
    plan: AdapterPlan,
    domain: Sequence[LabelledQuestion],
    general: Sequence[LabelledQuestion],
    articles: Sequence[Document],
    general_words: Path,
    terminology: Terminology,
    out: Path,
    training_data: Sequence[str],
) -> Bundle:
    check_destination(out)
    lists, config = word_lists(general_words, articles), {"answer_mix": answer_mix(domain, terminology)}
    checkpoint = load_checkpoint(plan.base, AutoModelForTokenClassification, untrained_head=True, num_labels=len(TAGS))
    encoder = PairEncoder(checkpoint.tokenizer_json, checkpoint.max_tokens)
    own, others = (tagged_rows(answers_by_sentence(questions, articles), encoder) for questions in (domain, general))
    adapter = plan.fit(checkpoint.model, own, others, lambda row: len(row.tags), tagging_loss)
    return export_transformer(checkpoint, TAGGER_HEAD, out, adapter, config, lists, training_data=list(training_data))
