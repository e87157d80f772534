"""From labelled questions to a tagger bundle."""

from collections.abc import Sequence
from pathlib import Path

import torch

from app.corpus.documents import Document
from app.inference.bundle import Bundle
from app.inference.pairs import PairEncoder
from app.synthesis.tags import TAGS
from app.text.terminology import Terminology
from training.answer_places import Questions
from training.batching import padded
from training.bundles import check_destination
from training.passes import token_logits
from training.plan import Plan
from training.recurrent.export import MAX_TOKENS, export_pair_model
from training.recurrent.start import Start
from training.taggers.bilstm import Tagger
from training.taggers.examples import IGNORED, TaggedRow, answers_by_sentence, tagged_rows
from training.taggers.knowledge import answer_mix, word_lists


def train_tagger(
    start: Start | str,
    plan: Plan,
    questions: Questions,
    articles: Sequence[Document],
    general_words: Path,
    terminology: Terminology,
    out: Path,
) -> Bundle:
    """`start` is a BiLSTM's, or a transformer's hub name or folder."""
    check_destination(out)
    lists, config = word_lists(general_words, articles), {"answer_mix": answer_mix(questions.domain, terminology)}

    def batches(encoder: PairEncoder) -> list[list[TaggedRow]]:
        rows = questions.examples(lambda part: tagged_rows(answers_by_sentence(part, articles), encoder))
        return plan.batches(rows, lambda row: len(row.tags))

    if isinstance(start, Start):
        model = start.model("tagger", {"bilstm": Tagger})
        plan.fit(model.module, batches(PairEncoder(model.tokenizer_json, MAX_TOKENS)), _loss)
        sources = [*model.training_data, *questions.sources]
        return export_pair_model(
            model.module, model.tokenizer_json, "tagger", out, model.config | config, lists, training_data=sources
        )

    from transformers import AutoModelForTokenClassification

    from training.export.checkpoints import load_checkpoint
    from training.export.transformer import Head, export_transformer

    base = load_checkpoint(start, AutoModelForTokenClassification, untrained_head=True, num_labels=len(TAGS))
    adapter = plan.fit_adapter(base.model, batches(PairEncoder(base.tokenizer_json, base.max_tokens)), _loss)
    head = Head("tagger", lambda graph, hidden: {"logits": graph.linear(hidden, "classifier")})
    return export_transformer(base, head, out, adapter, config, lists, training_data=questions.sources)


def _loss(model: torch.nn.Module, batch: Sequence[TaggedRow]) -> torch.Tensor:
    """Cross-entropy over the first token of every word."""
    logits = token_logits(model, [each.row for each in batch], lambda output: output.logits, size=len(batch))
    tags = padded([each.tags for each in batch], IGNORED)
    return torch.nn.functional.cross_entropy(logits.flatten(0, 1), tags.flatten(), ignore_index=IGNORED)
