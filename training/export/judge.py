"""Exporting a judge bundle, checked against torch."""

from pathlib import Path
from typing import Any

from safetensors.torch import save

from app.inference.bundle import GRAPH_FILE, TOKENIZER_FILE, WEIGHTS_FILE, Bundle
from app.inference.pairs import PairEncoder
from training.adapters import Adapter
from training.export.checkpoints import Checkpoint
from training.export.parity import difference_from_torch, write_if_faithful
from training.export.t5_graphs import T5Graph
from training.export.transformer import own_weights

MAX_TOKENS = 256


def export_judge(checkpoint: Checkpoint, folder: Path, adapter: Adapter, **manifest_fields: Any) -> Bundle:
    """The checkpoint's model is a `JudgeNetwork`, with `adapter` already merged into it."""
    state = checkpoint.model.state_dict()
    graph = T5Graph(checkpoint.model.config, {name: tuple(tensor.shape) for name, tensor in state.items()})
    files = {GRAPH_FILE: graph.judge().SerializeToString(), TOKENIZER_FILE: checkpoint.tokenizer_json.encode()}
    files[WEIGHTS_FILE] = save(own_weights(checkpoint, {name: state[name] for name in graph.weight_names}, adapter))
    config = {"max_tokens": MAX_TOKENS, "overflows_fp16": True}
    fields = {"stage": "judge", "base": checkpoint.base, "licence": checkpoint.licence, "config": config}
    encoder = PairEncoder(checkpoint.tokenizer_json, MAX_TOKENS)
    return write_if_faithful(
        folder, files, fields | manifest_fields, lambda each: difference_from_torch(each, checkpoint.model, encoder)
    )
