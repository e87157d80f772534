"""The cache of built models."""

import os
from pathlib import Path

from filelock import FileLock
from rich.console import Console
from rich.progress import track

from app.inference.bundle import Bundle
from app.inference.devices import Precision

# Raise it when `compile_model` changes what it writes.
_BUILD_VERSION = 1


def built_path(bundle: Bundle, precision: Precision, cache_dir: Path) -> Path:
    return cache_dir / "models" / f"{bundle.fingerprint}-{precision}-v{_BUILD_VERSION}.onnx"


def ensure_built(bundle: Bundle, precision: Precision, cache_dir: Path) -> Path:
    """The model's file, built first if need be. It appears whole or not at all, and only one process builds it."""
    path = built_path(bundle, precision, cache_dir)
    if path.exists():
        return path
    from app.inference.compile import compile_model

    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            label, console = f"Building {bundle.name} ({precision})", Console(stderr=True)
            model = compile_model(bundle, precision, lambda names: track(names, label, console=console))
            partial = path.with_suffix(".partial")
            with partial.open("wb") as file:
                file.write(model.SerializeToString())
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
    return path
