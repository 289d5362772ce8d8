"""Writing a few matrix operations as an ONNX graph."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from onnx import numpy_helper, parser

from evenblur.arrays import Array

_HEADER = '<ir_version: 8, opset_import: ["" : 17]> evenblur (float[rows, length] features)'


class Part(NamedTuple):
    """One output of a graph that takes `features`, in ONNX's own syntax."""

    output: str
    body: str
    constants: Mapping[str, Array | float]


def graph(*parts: Part) -> bytes:
    """The parts side by side. They share no name but `features`."""
    outputs, bodies = ", ".join(part.output for part in parts), "".join(part.body for part in parts)
    model = parser.parse_model(f"{_HEADER} => ({outputs}) {{{bodies}}}")
    model.graph.initializer.extend(
        numpy_helper.from_array(np.asarray(values, np.float32), name)
        for part in parts
        for name, values in part.constants.items()
    )
    return model.SerializeToString()
