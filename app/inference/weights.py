"""A bundle's weights: the base model's, overlaid with the bundle's own."""

from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from app.errors import Unavailable
from app.inference.bundle import WEIGHTS_FILE, Bundle, HubWeights, file_checksum

HUB_WEIGHTS_FILE = "model.safetensors"
# A low-rank adapter for the tensor NAME is the pair NAME.up and NAME.down, already scaled.
UP, DOWN = ".up", ".down"


def download(base: HubWeights, on_progress: Callable[[int, int], None] | None = None) -> Path:
    """`on_progress` is told the bytes so far and in all."""
    from huggingface_hub import hf_hub_download
    from huggingface_hub.utils import tqdm

    class Meter(tqdm):
        received = 0

        def update(self, n: Any = 1) -> None:
            super().update(n)
            self.received += int(n or 0)
            if on_progress and self.total:
                # A bar that is not shown stays at the size that a resumed download began with.
                on_progress(int(self.n) + (self.received if self.disable else 0), int(self.total))

    try:
        path = Path(hf_hub_download(base.model, HUB_WEIGHTS_FILE, revision=base.revision, tqdm_class=Meter))
    except Exception as error:  # the hub client lets through its own, its HTTP library's and the system's errors
        raise Unavailable(
            "download_failed",
            f"Could not download {base.model} from huggingface.co ({str(error).strip().partition(chr(10))[0]}). "
            "It is needed once: connect and run `medspan models pull`.",
        ) from error
    if file_checksum(path) != base.sha256:
        raise Unavailable("download_damaged", f"{path.resolve()} has the wrong checksum. Delete it and try again.")
    return path


class Weights(ExitStack):
    """Reads one tensor at a time, so that building a model never holds two copies of it."""

    def __init__(self, bundle: Bundle) -> None:
        super().__init__()
        paths = [download(bundle.manifest.base)] if bundle.manifest.base else []
        if WEIGHTS_FILE in bundle.manifest.checksums:
            paths.append(bundle.file(WEIGHTS_FILE))
        files = [self.enter_context(safe_open(path, "numpy")) for path in paths]
        self._file_of = {name: file for file in files for name in file.keys()}  # noqa: SIM118

    def __contains__(self, name: str) -> bool:
        return name in self._file_of

    def __getitem__(self, name: str) -> NDArray[np.float32]:
        tensor = self._file_of[name].get_tensor(name).astype(np.float32, copy=False)
        if name + UP in self:
            return tensor + self[name + UP] @ self[name + DOWN]
        return tensor
