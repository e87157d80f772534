"""Choosing where models run and at what precision."""

import ctypes
import logging
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

import numpy as np
import onnxruntime

from app.errors import Unavailable
from app.inference.sessions import CPU, CUDA, open_session

Precision = Literal["fp32", "fp16", "int8", "int7"]

# One MatMulInteger by a 16 x 16 matrix of 127s. It is a file because importing onnx to build it slows every start.
PROBE_GRAPH = Path(__file__).with_name("probe.onnx")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Device:
    provider: str
    precision: Precision


@cache
def choose_device(wanted: str, precision: str) -> Device:
    if wanted != "cpu":
        has_gpu = _gpu_present()
        obstacle = _cuda_obstacle() if has_gpu else "no NVIDIA GPU with a working driver was found"
        if obstacle is None:
            return Device(CUDA, "fp32" if precision == "fp32" else "fp16")
        if wanted == "cuda":
            raise Unavailable("cuda_unavailable", f"MEDSPAN_DEVICE is cuda, but {obstacle}. Set it to auto or cpu.")
        if has_gpu:
            log.warning("Using the CPU although there is a GPU: %s.", obstacle)
    if precision == "fp32":
        return Device(CPU, "fp32")
    return Device(CPU, "int7" if _int8_saturates() else "int8")


def _gpu_present() -> bool:
    try:
        driver = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    return driver.cuInit(0) == 0


def _cuda_obstacle() -> str | None:
    """ONNX Runtime lists CUDA whether or not it works, so only a real session can tell."""
    if CUDA not in onnxruntime.get_available_providers():
        return "the installed ONNX Runtime has no CUDA support"
    onnxruntime.preload_dlls()
    try:
        if open_session(PROBE_GRAPH, CUDA).get_providers()[0] == CUDA:
            return None
        cause = "its libraries did not load"
    except Exception as error:  # ONNX Runtime's errors share no narrower base
        cause = str(error).strip().splitlines()[0]
    return f"CUDA could not start ({cause}); the `gpu` extra installs NVIDIA's libraries"


def _int8_saturates() -> bool:
    """x86 processors without VNNI add products in 16 bits, which full-range weights overflow."""
    row = np.full((4, 16), 255, np.uint8)
    return bool(open_session(PROBE_GRAPH).run(None, {"row": row})[0][0, 0] != 16 * 255 * 127)
