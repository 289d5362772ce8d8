"""Writing the blur network as ONNX, for pictures of any size."""

import logging
import warnings
from collections.abc import Sequence

import torch

from evenblur.regions.network import CELL, DETAIL_CHANNELS, STRIDE
from evenblur.training.mask.dataset import Pair
from evenblur.training.mask.train import LEARNED
from evenblur.training.network.model import BlurNetwork


def export(network: BlurNetwork, learned: Sequence[Pair]) -> bytes:
    rows, columns = (torch.export.Dim(name, min=1) for name in ("rows", "columns"))
    cells = STRIDE // CELL
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        model = torch.onnx.export(
            network.eval().to(memory_format=torch.contiguous_format),
            (
                torch.zeros(1, 8 * STRIDE, 12 * STRIDE, 3, dtype=torch.uint8),
                torch.zeros(1, DETAIL_CHANNELS, 8 * cells, 12 * cells),
            ),
            dynamic_shapes=(
                {1: STRIDE * rows, 2: STRIDE * columns},
                {2: cells * rows, 3: cells * columns},
            ),
            verbose=False,
        ).model_proto
    for part in (model.graph, *model.graph.node, *model.graph.value_info):
        del part.metadata_props[:]  # stack traces, with the paths of the machine that trained it
    model.metadata_props.add(key=LEARNED, value=" ".join(pair.fingerprint() for pair in learned))
    return model.SerializeToString()
