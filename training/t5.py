"""Loading the T5 models that the generator and the judge are built on."""

from typing import Any

from transformers import AutoModelForSeq2SeqLM

from app.errors import InvalidInput
from training.export.checkpoints import Checkpoint, load_checkpoint


def load_t5(source: str) -> Checkpoint:
    # A small adapter needs no dropout, and torch's own GELU is the same function in one kernel.
    return load_checkpoint(
        source, AutoModelForSeq2SeqLM, check_family=check_family, dropout_rate=0.0, dense_act_fn="gelu_pytorch_tanh"
    )


def check_family(config: Any) -> None:
    if config.model_type != "t5" or config.feed_forward_proj != "gated-gelu":
        raise InvalidInput("unsupported_model", "The base must be of the T5 1.1 family, such as google/flan-t5-base.")
