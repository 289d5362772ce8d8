"""Running stored weights."""

import onnxruntime

from evenblur.arrays import Array
from evenblur.errors import DamagedModelError

_FATAL_ONLY = 4


class OnnxModel:
    """A graph, run on the calling thread. Threads may share it."""

    def __init__(self, weights: bytes) -> None:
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
