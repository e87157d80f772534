"""Writing a bundle only if its graphs agree with torch."""

import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch

from app.errors import InvalidInput
from app.inference.bundle import Bundle
from app.inference.compile import compile_model
from app.inference.pairs import PairEncoder
from app.inference.runners import padded_inputs
from app.inference.sessions import open_session
from training.bundles import write_bundle

_PARITY_TOLERANCE = 2e-3
_PARITY_QUESTION = "Which cytokine does infliximab block?"
_PARITY_TEXTS = ["TNF-α.", "Infliximab is a chimeric antibody that binds TNF-α.", "Serum IL-6 fell by 40%. " * 60]


def write_if_faithful(
    folder: Path, files: Mapping[str, bytes], fields: dict[str, Any], measure: Callable[[Bundle], float]
) -> Bundle:
    with tempfile.TemporaryDirectory() as scratch:
        difference = measure(write_bundle(Path(scratch), files, **fields))
    if not difference <= _PARITY_TOLERANCE:
        raise InvalidInput("parity_failed", f"ONNX and torch differ by {difference:.3g}, so no bundle was written.")
    fields["scores"] = {**fields.get("scores", {}), "max_logit_difference_from_torch": difference}
    return write_bundle(folder, files, **fields)


def difference_from_torch(bundle: Bundle, model: torch.nn.Module, encoder: PairEncoder) -> float:
    """The largest difference in any output, over rows of several lengths, alone and padded together."""
    session = open_session(compile_model(bundle, "fp32").SerializeToString())
    rows = [windows[0].row for windows in encoder.windows(_PARITY_QUESTION, _PARITY_TEXTS)]
    names = [output.name for output in session.get_outputs()]
    together = session.run(names, padded_inputs(rows))
    differences = []
    for index, row in enumerate(rows):
        inputs = padded_inputs([row])
        with torch.no_grad():
            expected = model(**{name: torch.from_numpy(values) for name, values in inputs.items()})
        for name, alone, padded in zip(names, session.run(names, inputs), together, strict=True):
            target = getattr(expected, name)[0].numpy()
            differences += [np.abs(alone[0] - target).max(), np.abs(padded[index][: len(target)] - target).max()]
    return float(np.max(differences))
