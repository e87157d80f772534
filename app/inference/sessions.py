"""ONNX Runtime sessions."""

import os
from pathlib import Path

import onnxruntime

CPU = "CPUExecutionProvider"
CUDA = "CUDAExecutionProvider"

# From the H100 on, ONNX Runtime may prefer cuDNN's attention, which builds and keeps a plan for each new shape of
# batch. Shared batches seldom have the same shape twice.
os.environ.setdefault("ORT_ENABLE_CUDNN_FLASH_ATTENTION", "0")


def open_session(graph: Path | bytes, provider: str = CPU) -> onnxruntime.InferenceSession:
    """A session that computes on its caller's thread, so that cores are shared out in one place: the worker pool."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    # CUDA's default, TF32, would round an fp32 model's products as coarsely as fp16 does.
    chosen = (provider, {"use_tf32": "0"} if provider == CUDA else {})
    # `compile_model` splits that operator for the CPU on purpose.
    unwanted = ["SkipLayerNormFusion"] if provider == CPU else []
    return onnxruntime.InferenceSession(graph, options, [chosen], enable_fallback=False, disabled_optimizers=unwanted)
