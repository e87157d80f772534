"""A torch module as a bundle that needs no download, and back again.

The graphs hold their own weights, in 32 bits on every device. Only the embedding table is left for building to fill.
`weights.safetensors` holds the table and the module's whole state, from which training can go on.
"""

import io
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import onnx
import torch
from safetensors.torch import load_file, save
from torch import Tensor, nn

from app.errors import InvalidInput
from app.inference.bundle import GRAPH_FILE, TOKENIZER_FILE, WEIGHTS_FILE, Bundle
from app.inference.pairs import PairEncoder
from app.inference.runners import padded_inputs
from training.export.parity import difference_from_torch, write_if_faithful

MAX_TOKENS = 384

# Keeps the state's names apart from the graphs', or building would fill those too.
_STATE = "state."
_TABLE = "embedding.table"


def export_pair_model(
    model: nn.Module,
    tokenizer_json: str,
    stage: str,
    folder: Path,
    config: Mapping[str, Any],
    extra_files: Mapping[str, bytes] | None = None,
    **manifest_fields: Any,
) -> Bundle:
    """`model` takes the reader's inputs and gives a named tuple of the stage's outputs.

    For `load_module`, `config` names its `architecture` and its `hidden` size.
    """
    model.cpu().eval()
    encoder = PairEncoder(tokenizer_json, MAX_TOKENS)
    rows = [windows[0].row for windows in encoder.windows("Which one?", ["This.", "That one, or the other."])]
    inputs = {name: torch.from_numpy(values) for name, values in padded_inputs(rows).items()}
    graph = trace(model, inputs, model(**inputs)._fields)
    files = {GRAPH_FILE: graph, **own_files(model, tokenizer_json), **(extra_files or {})}
    fields = bundle_fields(stage, {"max_tokens": MAX_TOKENS, **config}) | manifest_fields
    return write_if_faithful(folder, files, fields, lambda bundle: difference_from_torch(bundle, model, encoder))


def trace(
    module: nn.Module,
    inputs: Mapping[str, Tensor],
    outputs: Sequence[str],
    free_axes: Mapping[str, Sequence[int]] | None = None,
) -> bytes:
    """An input's first two axes may have any length, unless `free_axes` says otherwise."""
    axes = {name: list((free_axes or {}).get(name, (0, 1))) for name in inputs}
    file = io.BytesIO()
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        # The tracing exporter keeps an LSTM as one operator for any length, and takes a fraction of a second.
        torch.onnx.export(
            module.eval(),
            tuple(inputs.values()),
            file,
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_axes=axes,
            opset_version=17,
            dynamo=False,
        )
    model = onnx.load_from_string(file.getvalue())
    for output in model.graph.output:
        output.type.tensor_type.ClearField("shape")
    _leave_out_table(model.graph)
    return model.SerializeToString()


def _leave_out_table(graph: onnx.GraphProto) -> None:
    for tensor in graph.initializer:
        users = [node for node in graph.node if tensor.name in node.input]
        if tensor.name.endswith(_TABLE) and len(users) == 1:
            users[0].input[0] = tensor.name = _STATE + _TABLE
            tensor.ClearField("raw_data")


def own_files(model: nn.Module, tokenizer_json: str) -> dict[str, bytes]:
    state = model.state_dict().items()
    weights = {_STATE + name: (tensor.half() if name == _TABLE else tensor).contiguous() for name, tensor in state}
    return {TOKENIZER_FILE: tokenizer_json.encode(), WEIGHTS_FILE: save(weights)}


def bundle_fields(stage: str, config: Mapping[str, Any]) -> dict[str, Any]:
    licence = "as its training data and word vectors allow"
    return {"stage": stage, "licence": licence, "config": {**config, "overflows_fp16": True}}


def load_module(bundle: Bundle, classes: Mapping[str, type[nn.Module]]) -> tuple[nn.Module, str]:
    """The module, made as `Class(table, hidden)`, and its tokenizer."""
    config = bundle.manifest.config
    if config.get("architecture") not in classes:
        raise InvalidInput("wrong_architecture", f"{bundle.name} is not a {' or '.join(classes)} bundle.")
    state = {name.removeprefix(_STATE): tensor for name, tensor in load_file(bundle.file(WEIGHTS_FILE)).items()}
    model = classes[config["architecture"]](state[_TABLE].float().numpy(), config["hidden"])
    model.load_state_dict(model.state_dict() | state)
    return model.eval(), bundle.file(TOKENIZER_FILE).read_text("utf-8")
