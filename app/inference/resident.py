"""Running a graph on tensors that stay on its device from one run to the next."""

from collections.abc import Container, Mapping

from numpy.typing import NDArray
from onnxruntime import InferenceSession, OrtDevice, OrtValue, RunOptions
from onnxruntime.capi.onnxruntime_pybind11_state import OrtValueVector

from app.inference.runners import cpu_workers
from app.inference.sessions import CUDA
from app.inference.urgency import stop_if_abandoned


class ResidentGraph:
    """The outputs named in `kept` stay on the session's device, and the others come to the host."""

    def __init__(self, session: InferenceSession, kept: Container[str] = ()) -> None:
        self.is_on_gpu = session.get_providers()[0] == CUDA
        self._session, self._options = session, RunOptions()
        self._device = "cuda" if self.is_on_gpu else "cpu"
        self._inputs = [each.name for each in session.get_inputs()]
        self._outputs = [each.name for each in session.get_outputs()]
        places = (self._device if name in kept else "cpu" for name in self._outputs)
        self._places = [OrtDevice.make(place, 0)._get_c_device() for place in places]

    def on_device(self, array: NDArray) -> OrtValue:
        return OrtValue.ortvalue_from_numpy(array, self._device)

    def run(self, tensors: Mapping[str, NDArray | OrtValue]) -> dict[str, OrtValue]:
        """An array is copied to a GPU each time, so one that is used again should come from `on_device`."""
        if self.is_on_gpu:
            stop_if_abandoned()
            return self._run(tensors)
        # On the models' pool, where questions go first and abandoned work stops.
        return cpu_workers().submit(self._run, tensors).result()

    def _run(self, tensors: Mapping[str, NDArray | OrtValue]) -> dict[str, OrtValue]:
        # IOBinding ends in the same call, but binds and synchronises while it holds the interpreter lock.
        inputs, outputs = OrtValueVector(), OrtValueVector()
        for name in self._inputs:
            tensor = tensors[name]
            inputs.push_back(
                (tensor if isinstance(tensor, OrtValue) else OrtValue.ortvalue_from_numpy(tensor))._get_c_value()
            )
        self._session.run_with_ortvaluevector(self._options, self._inputs, inputs, self._outputs, outputs, self._places)
        return {name: OrtValue(outputs[index]) for index, name in enumerate(self._outputs)}
