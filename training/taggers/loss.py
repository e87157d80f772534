"""Cross-entropy over the first token of every word."""

from collections.abc import Sequence

import torch

from app.inference.runners import padded_inputs
from training.batching import padded
from training.loop import training_device
from training.taggers.examples import IGNORED, TaggedRow


def tagging_loss(model: torch.nn.Module, batch: Sequence[TaggedRow]) -> torch.Tensor:
    inputs = padded_inputs([each.row for each in batch])
    logits = model(**{name: torch.from_numpy(ids).to(training_device()) for name, ids in inputs.items()}).logits
    tags = padded([each.tags for each in batch], IGNORED)
    return torch.nn.functional.cross_entropy(logits.flatten(0, 1).float(), tags.flatten(), ignore_index=IGNORED)
