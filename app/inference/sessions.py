"""ONNX Runtime sessions."""

from pathlib import Path

import onnxruntime

CPU = "CPUExecutionProvider"
CUDA = "CUDAExecutionProvider"


def open_session(graph: Path | bytes, provider: str = CPU) -> onnxruntime.InferenceSession:
    """A session that computes on its caller's thread, so that cores are shared out in one place: the worker pool."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(graph, options, providers=[provider], enable_fallback=False)
