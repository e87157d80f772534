"""From labelled questions to a tagger bundle."""

import gzip
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import torch
from transformers import AutoModelForTokenClassification

from app.corpus.documents import Document
from app.evaluation.datasets import LabelledQuestion
from app.inference.bundle import Bundle
from app.inference.pairs import PairEncoder
from app.inference.runners import padded_inputs
from app.synthesis.mix import answer_class
from app.synthesis.tags import TAGS
from app.synthesis.vocabularies import BIOMEDICAL_FILE, GENERAL_FILE, packed, words_of
from app.text.terminology import Terminology
from training.adapter_plan import AdapterPlan
from training.answer_places import answer_places
from training.batching import padded
from training.bundles import check_destination
from training.export.checkpoints import load_checkpoint
from training.export.transformer import Head, export_transformer
from training.loop import training_device
from training.taggers.examples import IGNORED, TaggedRow, answers_by_sentence, tagged_rows

TAGGER_HEAD = Head("tagger", lambda graph, hidden: {"logits": graph.linear(hidden, "classifier")})

_FEWEST_ARTICLES_WITH_A_WORD = 2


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


def tagging_loss(model: torch.nn.Module, batch: Sequence[TaggedRow]) -> torch.Tensor:
    inputs = padded_inputs([each.row for each in batch])
    logits = model(**{name: torch.from_numpy(ids).to(training_device()) for name, ids in inputs.items()}).logits
    tags = padded([each.tags for each in batch], IGNORED)
    return torch.nn.functional.cross_entropy(logits.flatten(0, 1).float(), tags.flatten(), ignore_index=IGNORED)


def answer_mix(questions: Iterable[LabelledQuestion], terminology: Terminology) -> dict[str, float]:
    """Each class's share of the answers that stand in their passages."""
    places = (found[0] for question in questions if (found := answer_places(question)))
    counts = Counter(answer_class(place.text[place.start : place.end], terminology) for place in places)
    return {name: round(count / counts.total(), 3) for name, count in counts.most_common()}


def word_lists(general: Path, articles: Iterable[Document]) -> dict[str, bytes]:
    """`general` opens each line with a word, as a word list or a GloVe file does."""
    with (gzip.open if general.suffix == ".gz" else open)(
        general, "rt", encoding="utf-8-sig", errors="replace"
    ) as lines:
        everyday = [line.split(maxsplit=1)[0].lower() for line in lines if line.strip()]
    counts = Counter(word for each in articles for word in set(words_of(f"{each.title or ''} {each.text}".lower())))
    biomedical = (word for word, count in counts.items() if count >= _FEWEST_ARTICLES_WITH_A_WORD)
    return {GENERAL_FILE: packed(everyday), BIOMEDICAL_FILE: packed(biomedical)}
