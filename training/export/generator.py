"""Exporting a T5 checkpoint as a generator bundle, checked against torch."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import save

from app.inference.bundle import TOKENIZER_FILE, WEIGHTS_FILE, Bundle
from app.synthesis.decoding import DECODER_FILE, ENCODER_FILE
from app.synthesis.prompts import Prompt
from training.bundles import check_destination
from training.export.checkpoints import Checkpoint
from training.export.decoding_parity import decoding_difference
from training.export.parity import write_if_faithful
from training.export.t5_graphs import T5Graph
from training.export.transformer import own_weights


def export_t5(
    checkpoint: Checkpoint,
    folder: Path,
    adapter: Mapping[str, torch.Tensor],
    config: Mapping[str, Any],
    **manifest_fields: Any,
) -> Bundle:
    """`adapter` holds low-rank pairs that are already merged into the checkpoint's model."""
    check_destination(folder)
    state = checkpoint.model.state_dict()
    shapes = {name: tuple(tensor.shape) for name, tensor in state.items()}
    encoder, decoder = (T5Graph(checkpoint.model.config, shapes) for _ in range(2))
    files = {
        ENCODER_FILE: encoder.encoder().SerializeToString(),
        DECODER_FILE: decoder.decoder().SerializeToString(),
        TOKENIZER_FILE: checkpoint.tokenizer_json.encode(),
    }
    needed = {name: state[name] for name in encoder.weight_names + decoder.weight_names}
    if own := own_weights(checkpoint, needed, adapter):
        files[WEIGHTS_FILE] = save({name: tensor.clone() for name, tensor in own.items()})
    fields = {"stage": "generator", "base": checkpoint.base, "licence": checkpoint.licence, "config": dict(config)}

    def logits(prompt: Prompt, question: list[int]) -> torch.Tensor:
        return checkpoint.model(input_ids=torch.tensor([prompt.token_ids]), labels=torch.tensor([question])).logits[0]

    return write_if_faithful(folder, files, fields | manifest_fields, lambda each: decoding_difference(each, logits))
