"""From labelled questions to a generator bundle."""

from collections.abc import Sequence
from pathlib import Path

from transformers import AutoModelForSeq2SeqLM

from app.errors import InvalidInput
from app.evaluation.datasets import LabelledQuestion
from app.inference.bundle import Bundle
from training.adapter_plan import AdapterPlan
from training.bundles import check_destination
from training.export.checkpoints import load_checkpoint
from training.export.generator import export_t5
from training.generators import t5
from training.generators.examples import make_examples, supporting_places


def train_generator(
    plan: AdapterPlan,
    domain: Sequence[LabelledQuestion],
    general: Sequence[LabelledQuestion],
    out: Path,
    training_data: Sequence[str],
) -> Bundle:
    check_destination(out)
    checkpoint = load_checkpoint(plan.base, AutoModelForSeq2SeqLM, check_family=t5.check_family, **t5.TRAINING_CONFIG)
    own, others = (
        make_examples(each, checkpoint.tokenizer_json, t5.CONFIG, plan.seed, supporting_places)
        for each in (domain, general)
    )
    if not own:
        raise InvalidInput("nothing_to_learn", "No question shares enough words with a sentence that holds its answer.")
    adapter = plan.fit(checkpoint.model, own, others, lambda each: len(each.prompt.token_ids), t5.loss, t5.LAYERS)
    return export_t5(checkpoint, out, adapter, t5.CONFIG, training_data=list(training_data))
