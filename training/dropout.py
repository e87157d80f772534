"""Dropout for a CPU, where torch's own takes a tenth of a transformer's step to draw its random numbers."""

import numpy as np
import torch
from torch import Tensor, nn

_LEVELS = 1 << 16


def dropout(values: Tensor, share: float) -> Tensor:
    """Each 64 random bits decide four values. torch's seed decides the bits."""
    if not share:
        return values
    generator = np.random.SFC64(int(torch.randint(1 << 62, ())))
    draws = generator.random_raw(values.numel() // 4 + 1).view(np.uint16)[: values.numel()]
    kept = torch.from_numpy((draws >= share * _LEVELS).view(np.uint8)).view(values.shape)
    return (values * kept.to(values.dtype)).div_(1 - share)


class _Dropout(nn.Dropout):
    def forward(self, values: Tensor) -> Tensor:
        return dropout(values, self.p) if self.training and values.is_cpu else super().forward(values)


def quicken_dropout(model: nn.Module) -> None:
    for name, layer in list(model.named_modules()):
        if type(layer) is nn.Dropout:
            model.set_submodule(name, _Dropout(layer.p))
