"""Exporting a transformer checkpoint as a bundle, checked against torch."""

import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import load_file, save

from app.errors import InvalidInput
from app.inference.bundle import GRAPH_FILE, TOKENIZER_FILE, WEIGHTS_FILE, Bundle
from app.inference.compile import compile_model
from app.inference.pairs import PairEncoder
from app.inference.runners import padded_inputs
from app.inference.sessions import open_session
from app.inference.weights import UP, download
from training.bundles import check_destination, write_bundle
from training.export.checkpoints import Checkpoint
from training.export.encoder_graph import EncoderGraph

_PARITY_TOLERANCE = 2e-3
_PARITY_QUESTION = "Which cytokine does infliximab block?"
_PARITY_TEXTS = ["TNF-α.", "Infliximab is a chimeric antibody that binds TNF-α.", "Serum IL-6 fell by 40%. " * 60]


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
    return write_if_faithful(folder, files, fields, lambda bundle: _difference_from_torch(bundle, checkpoint))


def write_if_faithful(
    folder: Path, files: Mapping[str, bytes], fields: dict[str, Any], difference_from_torch: Callable[[Bundle], float]
) -> Bundle:
    with tempfile.TemporaryDirectory() as scratch:
        difference = difference_from_torch(write_bundle(Path(scratch), files, **fields))
    if not difference <= _PARITY_TOLERANCE:
        raise InvalidInput("parity_failed", f"ONNX and torch differ by {difference:.3g}, so no bundle was written.")
    fields["scores"] = {**fields.get("scores", {}), "max_logit_difference_from_torch": difference}
    return write_bundle(folder, files, **fields)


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


def _difference_from_torch(bundle: Bundle, checkpoint: Checkpoint) -> float:
    """The largest difference in any output, over rows of several lengths, alone and padded together."""
    session = open_session(compile_model(bundle, "fp32").SerializeToString())
    encoder = PairEncoder(checkpoint.tokenizer_json, checkpoint.max_tokens)
    rows = [windows[0].row for windows in encoder.windows(_PARITY_QUESTION, _PARITY_TEXTS)]
    names = [output.name for output in session.get_outputs()]
    together = session.run(names, padded_inputs(rows))
    differences = []
    for index, row in enumerate(rows):
        inputs = padded_inputs([row])
        with torch.no_grad():
            expected = checkpoint.model(**{name: torch.from_numpy(values) for name, values in inputs.items()})
        for name, alone, padded in zip(names, session.run(names, inputs), together, strict=True):
            target = expected[name][0].numpy()
            differences += [np.abs(alone[0] - target).max(), np.abs(padded[index][: len(target)] - target).max()]
    return float(np.max(differences))
