"""Exporting a T5 checkpoint as a generator bundle, checked against torch."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import save

from app.inference.bundle import TOKENIZER_FILE, WEIGHTS_FILE, Bundle
from app.inference.compile import compile_model
from app.inference.sessions import open_session
from app.synthesis.decoding import DECODER_FILE, ENCODER_FILE, Decoder
from app.synthesis.prompts import Cue, PromptEncoder
from training.bundles import check_destination
from training.export.checkpoints import Checkpoint
from training.export.t5_graphs import T5Graph
from training.export.transformer import own_weights, write_if_faithful

_PARITY_CUES = [Cue("", "Infliximab", " binds TNF-α."), Cue("Serum IL-6 fell by 40% " * 20, "in a week", ".")]
_PARITY_QUESTION = "Which antibody binds TNF?"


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
    return write_if_faithful(folder, files, fields | manifest_fields, lambda each: _difference(each, checkpoint))


def _difference(bundle: Bundle, checkpoint: Checkpoint) -> float:
    """The largest difference in any logit, at every step of a question, for prompts of two lengths in one batch."""
    config = bundle.manifest.config
    graphs = (compile_model(bundle, "fp32", file=file).SerializeToString() for file in (ENCODER_FILE, DECODER_FILE))
    decoder = Decoder(open_session(next(graphs)), open_session(next(graphs)), config)
    encoder = PromptEncoder(checkpoint.tokenizer_json, config)
    prompts = [encoder.prompt(cue) for cue in _PARITY_CUES]
    question = encoder.question_ids(_PARITY_QUESTION, prompts[0])
    state, steps = decoder.encode(prompts), []
    for token in question:
        steps.append(decoder.step(state))
        state["token_ids"][:] = token
    with torch.no_grad():
        expected = [
            checkpoint.model(input_ids=torch.tensor([each.token_ids]), labels=torch.tensor([question])).logits[0]
            for each in prompts
        ]
    return float(np.abs(np.stack(steps, axis=1) - np.stack(expected)).max())
