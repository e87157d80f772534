"""The one training loop: seeded, resumable, on a CPU or a GPU."""

import os
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import torch
from rich.progress import track

from app.cli.console import stderr
from app.cli.output import written_whole
from app.errors import InvalidInput
from training.dropout import quicken_dropout

Batch = TypeVar("Batch")

_WARM_UP_SHARE = 0.1
_WEIGHTS_SAMPLED = 61

# oneDNN and torch each keep a kernel and its buffers for 1,024 shapes, which padded text turns into gigabytes.
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "32")
os.environ.setdefault("LRU_CACHE_CAPACITY", "32")


@dataclass(frozen=True)
class Run:
    """`checkpoint` is where progress is saved and resumed from. Past `seconds` of training, the run ends early."""

    learning_rate: float
    seed: int = 0
    checkpoint: Path | None = None
    seconds: float = float("inf")
    label: str = "Training"
    seconds_between_saves: float = 60.0


def training_device() -> torch.device:
    # cuDNN's attention builds a plan for each new shape, and padded text has a new shape at almost every step.
    torch.backends.cuda.enable_cudnn_sdp(False)
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def weights_sample(model: torch.nn.Module) -> list[list[float]]:
    """Enough of the weights to tell two models apart, for naming a checkpoint."""
    return [each.flatten()[:: each.numel() // _WEIGHTS_SAMPLED + 1].tolist() for each in model.state_dict().values()]


def train(model: torch.nn.Module, batches: Sequence[Batch], loss: Callable[[Batch], torch.Tensor], run: Run) -> None:
    """One step a batch, on the parameters that require gradients. A finished run only loads its result."""
    device = training_device()
    quicken_dropout(model)
    model.to(device).train()
    trained = {name: parameter for name, parameter in model.named_parameters() if parameter.requires_grad}
    optimiser = torch.optim.AdamW(trained.values(), run.learning_rate, weight_decay=0.01, fused=True)
    first, spent = _resume(run.checkpoint, model, optimiser)
    started, last_save = time.monotonic() - spent, time.monotonic()
    for step in track(range(first, len(batches)), run.label, console=stderr, transient=True):
        elapsed = time.monotonic() - started
        progress = max((step + 0.5) / len(batches), elapsed / run.seconds)
        if progress >= 1:
            break
        if time.monotonic() - last_save >= run.seconds_between_saves:
            _save(run.checkpoint, weights=trained, optimiser=optimiser.state_dict(), step=step, seconds=elapsed)
            last_save = time.monotonic()
        # Seeding each step makes a resumed run identical to an unbroken one.
        torch.manual_seed(run.seed * 1_000_003 + step)
        rate = run.learning_rate * min(progress / _WARM_UP_SHARE, (1 - progress) / (1 - _WARM_UP_SHARE))
        optimiser.param_groups[0]["lr"] = rate
        with torch.autocast(device.type, torch.bfloat16, enabled=has_bfloat16(device)):
            value = loss(batches[step])
        value.backward()
        if not torch.nn.utils.clip_grad_norm_(trained.values(), 1.0).isfinite():
            raise InvalidInput("training_diverged", f"Training broke down at step {step + 1}. Lower --learning-rate.")
        optimiser.step()
        optimiser.zero_grad()
    _save(run.checkpoint, weights=trained, step=len(batches), seconds=time.monotonic() - started)
    model.eval()


def has_bfloat16(device: torch.device) -> bool:
    """On a CPU without the instructions it would be emulated, which is slower than 32 bits."""
    return device.type == "cuda" or bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def _resume(checkpoint: Path | None, model: torch.nn.Module, optimiser: torch.optim.Optimizer) -> tuple[int, float]:
    if checkpoint is None or not checkpoint.exists():
        return 0, 0.0
    state = torch.load(checkpoint, map_location="cpu", weights_only=True)
    model.load_state_dict(state["weights"], strict=False)
    if "optimiser" in state:
        optimiser.load_state_dict(state["optimiser"])
    return state["step"], state["seconds"]


def _save(checkpoint: Path | None, **state: Any) -> None:
    if checkpoint is not None:
        with written_whole(checkpoint) as file:
            torch.save(state, file)
