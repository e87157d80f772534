"""Low-rank adapters (LoRA), and their form in a bundle."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn.functional import linear

from app.inference.bundle import WEIGHTS_FILE, Bundle
from app.inference.weights import DOWN, UP
from training.loop import has_bfloat16, training_device

Adapter = dict[str, Tensor]

_NARROWEST_ADAPTED = 8
_SCALE = 2


class _Adapted(nn.Module):
    """As in peft, without the copies of the input and the output that slow it on a CPU."""

    def __init__(self, base: nn.Linear, rank: int) -> None:
        super().__init__()
        self.weight, self.bias = base.weight, base.bias
        self.down = nn.Linear(base.in_features, rank, bias=False).weight
        self.up = nn.Parameter(torch.zeros(base.out_features, rank))

    def forward(self, values: Tensor) -> Tensor:
        rows = values.flatten(0, -2).to(self.weight.dtype)
        output, narrow = linear(rows, self.weight, self.bias), linear(rows, self.down)
        return output.addmm_(narrow, self.up.T.to(narrow.dtype), alpha=_SCALE).unflatten(0, values.shape[:-1])


@contextmanager
def adapting(model: nn.Module, rank: int, seed: int, targets: Sequence[str] = ()) -> Iterator[Adapter]:
    """Inside, only the adapter learns, and any narrow output head. `targets` are the ends of the adapted layers' names.

    On leaving, the model is plain again and on the CPU, with the adapter merged into it. What was yielded then holds
    the pairs, at the 16 bits that a bundle stores.
    """
    frozen = _freeze(model)
    endings = tuple(f".{target}" for target in targets) or ""
    torch.manual_seed(seed)
    adapted = {name: _Adapted(layer, rank) for name, layer in frozen.items() if f".{name}".endswith(endings)}
    for name, layer in adapted.items():
        model.set_submodule(name, layer)
    exact = {layer.weight: layer.weight.data for layer in frozen.values()}
    if has_bfloat16(training_device()):  # or every pass would convert every matrix again
        for weight in exact:
            weight.data = weight.data.bfloat16()
    adapter: Adapter = {}
    yield adapter
    for weight, values in exact.items():
        weight.data = values
    model.cpu()
    for name, layer in adapted.items():
        up, down = (layer.up.data * _SCALE).half(), layer.down.data.half()
        layer.weight.data += up.float() @ down.float()
        model.set_submodule(name, frozen[name])
        adapter |= {f"{name}.weight{UP}": up, f"{name}.weight{DOWN}": down}


def _freeze(model: nn.Module) -> dict[str, nn.Linear]:
    """Gives the linear layers that are now frozen."""
    model.requires_grad_(False)
    layers = {name: layer for name, layer in model.named_modules() if isinstance(layer, nn.Linear)}
    for layer in layers.values():
        layer.requires_grad_(layer.out_features < _NARROWEST_ADAPTED)
    return {name: layer for name, layer in layers.items() if not layer.weight.requires_grad}


def on_top_of(bundle: Bundle, adapter: Adapter) -> Adapter:
    """One adapter for the bundle's and the new one. A matrix that the bundle holds whole is stored whole again."""
    earlier = load_file(bundle.file(WEIGHTS_FILE)) if WEIGHTS_FILE in bundle.manifest.checksums else {}
    return {
        name: torch.cat([earlier[name], tensor], dim=1 if name.endswith(UP) else 0) if name in earlier else tensor
        for name, tensor in adapter.items()
        if name.rpartition(".")[0] not in earlier
    }
