"""Exporting a transformer checkpoint as a bundle, checked against torch."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save

from app.inference.bundle import GRAPH_FILE, TOKENIZER_FILE, WEIGHTS_FILE, Bundle
from app.inference.pairs import PairEncoder
from app.inference.weights import UP, download
from training.bundles import check_destination
from training.export.checkpoints import Checkpoint
from training.export.encoder_graph import EncoderGraph
from training.export.parity import difference_from_torch, write_if_faithful


@dataclass(frozen=True)
class Head:
    """What a stage adds to the encoder. Its outputs carry the same names in ONNX and in torch."""

    stage: str
    outputs: Callable[[EncoderGraph, str], dict[str, str]]


def _span_logits(graph: EncoderGraph, hidden: str) -> dict[str, str]:
    logits = graph.linear(hidden, "qa_outputs")
    names = ("start_logits", "end_logits")
    return {name: graph.node("Gather", logits, graph.constant(index), axis=2) for index, name in enumerate(names)}


READER_HEAD = Head("reader", _span_logits)


def export_transformer(
    checkpoint: Checkpoint,
    head: Head,
    folder: Path,
    adapter: Mapping[str, torch.Tensor] | None = None,
    config: Mapping[str, Any] | None = None,
    extra_files: Mapping[str, bytes] | None = None,
    **manifest_fields: Any,
) -> Bundle:
    """`adapter` holds low-rank pairs that are already merged into the checkpoint's model."""
    check_destination(folder)
    state = checkpoint.model.state_dict()
    graph = EncoderGraph(checkpoint.architecture, {name: tuple(tensor.shape) for name, tensor in state.items()})
    model = graph.finish(head.outputs(graph, graph.encode()))
    files = {GRAPH_FILE: model.SerializeToString(), TOKENIZER_FILE: checkpoint.tokenizer_json.encode()}
    files |= extra_files or {}
    if own := own_weights(checkpoint, {name: state[name] for name in graph.weight_names}, adapter or {}):
        files[WEIGHTS_FILE] = save(own)
    fields = {
        "stage": head.stage,
        "base": checkpoint.base,
        "licence": checkpoint.licence,
        "config": {"max_tokens": checkpoint.max_tokens, **(config or {})},
        **manifest_fields,
    }
    encoder = PairEncoder(checkpoint.tokenizer_json, checkpoint.max_tokens)
    return write_if_faithful(folder, files, fields, lambda each: difference_from_torch(each, checkpoint.model, encoder))


def own_weights(
    checkpoint: Checkpoint, needed: dict[str, torch.Tensor], adapter: Mapping[str, torch.Tensor]
) -> dict[str, torch.Tensor]:
    """Whatever the hub's file cannot supply."""
    base = load_file(download(checkpoint.base)) if checkpoint.base else {}
    own = {name: tensor for name, tensor in adapter.items() if name.rpartition(".")[0] in base}
    for name, tensor in needed.items():
        if name + UP not in own and not (name in base and torch.equal(base[name].float(), tensor)):
            own[name] = tensor
    return {name: tensor.contiguous() for name, tensor in own.items()}
