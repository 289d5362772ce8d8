"""Running stored weights."""

from functools import cache
from types import ModuleType

from evenblur.arrays import Array
from evenblur.errors import DamagedModelError
from evenblur.process import disable_telemetry

_FATAL_ONLY = 4


@cache
def _runtime() -> ModuleType:
    """ONNX Runtime, imported with the first model and with its telemetry off."""
    disable_telemetry()
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # for a caller that had imported it already
    return onnxruntime


class OnnxModel:
    """A graph, run on the calling thread. Threads may share it."""

    def __init__(self, weights: bytes) -> None:
        onnxruntime = _runtime()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = _FATAL_ONLY
        try:
            self._session = onnxruntime.InferenceSession(
                weights, options, providers=["CPUExecutionProvider"]
            )
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            raise DamagedModelError("ONNX Runtime can't load the weights.") from error
        self._inputs = [each.name for each in self._session.get_inputs()]

    def run(self, *values: Array) -> list[Array]:
        """Every output of the graph, given its inputs in order."""
        return self._session.run(None, dict(zip(self._inputs, values, strict=True)))

    def __call__(self, values: Array) -> Array:
        """The last output: a classifier's probabilities, or a regressor's estimates."""
        return self.run(values)[-1]
