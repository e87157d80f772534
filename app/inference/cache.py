"""The cache of built models."""

import os
import shutil
from pathlib import Path

from app.errors import Unavailable
from app.inference.bundle import GRAPH_FILE, Bundle
from app.inference.devices import Precision

# Raise it when `compile_model` changes what it writes.
_BUILD_VERSION = 2


def usable_precision(bundle: Bundle, precision: Precision) -> Precision:
    """A recurrent model, which alone names an `architecture`, has no layer that building converts."""
    config = bundle.manifest.config
    return "fp32" if "architecture" in config or (precision == "fp16" and config.get("overflows_fp16")) else precision


def built_path(bundle: Bundle, precision: Precision, cache_dir: Path, graph: str = GRAPH_FILE) -> Path:
    part = "" if graph == GRAPH_FILE else f"-{Path(graph).stem}"
    return (
        cache_dir
        / "models"
        / f"{bundle.fingerprint}{part}-{usable_precision(bundle, precision)}-v{_BUILD_VERSION}.onnx"
    )


def is_built(path: Path) -> bool:
    return path.exists() and path.with_suffix(".weights").exists()


def ensure_built(bundle: Bundle, precision: Precision, cache_dir: Path, graph: str = GRAPH_FILE) -> Path:
    """The model's file, built first if need be. It appears whole or not at all, and only one process builds it."""
    precision = usable_precision(bundle, precision)
    path = built_path(bundle, precision, cache_dir, graph)
    try:
        if not is_built(path):
            _build(bundle, precision, graph, path)
    except OSError as error:
        raise Unavailable(
            "cache_not_writable",
            f"Could not build {bundle.name} in {cache_dir} ({error}). Set MEDSPAN_CACHE_DIR to a writable folder.",
        ) from error
    return path


def _build(bundle: Bundle, precision: Precision, graph: str, path: Path) -> None:
    import onnx
    from filelock import FileLock
    from rich.console import Console
    from rich.progress import track

    from app.inference.compile import compile_model

    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        if is_built(path):
            return
        label, console = f"Building {bundle.name} ({precision})", Console(stderr=True)
        model = compile_model(bundle, precision, lambda names: track(names, label, console=console), graph)
        partial, weights = path.with_suffix(".partial"), path.with_suffix(".weights")
        shutil.rmtree(partial, ignore_errors=True)
        weights.unlink(missing_ok=True)  # onnx refuses to save while the working directory has a file of that name.
        partial.mkdir()
        # Made here, or onnx would let no other user read it.
        (partial / weights.name).touch()
        # Weights in a file of their own are mapped, so a model opens at once and processes share its embeddings.
        onnx.save(model, partial / path.name, save_as_external_data=True, location=weights.name)
        for target in (weights, path):
            with (partial / target.name).open("r+b") as file:
                os.fsync(file.fileno())
            (partial / target.name).replace(target)
        partial.rmdir()
