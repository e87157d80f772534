"""Low-rank adapters (LoRA), and their form in a bundle."""

from collections.abc import Sequence

import torch
from peft import LoraConfig, inject_adapter_in_model
from peft.tuners.lora import LoraLayer

from app.inference.weights import DOWN, UP

Adapter = dict[str, torch.Tensor]

_NARROWEST_ADAPTED = 8


def add_adapter(model: torch.nn.Module, rank: int, seed: int, targets: Sequence[str] | None = None) -> None:
    """Freeze the model and adapt `targets`, by default every linear layer. A narrow output head is trained whole."""
    linear = {name: layer for name, layer in model.named_modules() if isinstance(layer, torch.nn.Linear)}
    heads = [name for name, layer in linear.items() if layer.out_features < _NARROWEST_ADAPTED]
    torch.manual_seed(seed)
    adapted = list(targets or (name for name in linear if name not in heads))
    inject_adapter_in_model(LoraConfig(r=rank, lora_alpha=2 * rank, target_modules=adapted), model)
    for name in heads:
        linear[name].requires_grad_(True)


@torch.no_grad()
def merge_adapter(model: torch.nn.Module) -> Adapter:
    """Make it a plain model again, and return the pairs that were folded in, at the 16 bits that a bundle stores."""
    adapter: Adapter = {}
    for name, layer in list(model.named_modules()):
        if isinstance(layer, LoraLayer):
            up = (layer.lora_B["default"].weight * layer.scaling["default"]).half()
            down = layer.lora_A["default"].weight.half()
            layer.base_layer.weight += up.float() @ down.float()
            model.set_submodule(name, layer.base_layer)
            adapter |= {f"{name}.weight{UP}": up.cpu(), f"{name}.weight{DOWN}": down.cpu()}
    return adapter
