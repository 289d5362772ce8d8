"""Writing a network as ONNX, and reading one back to train it further."""

import logging
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import onnx
import torch
from torch import Tensor, nn

from evenblur.errors import DamagedModelError


def export(
    network: nn.Module,
    example: Sequence[Tensor],
    free_axes: Sequence[Mapping[int, Any]] | None = None,
    **metadata: str,
) -> bytes:
    """`free_axes` gives, for each input, the `torch.export.Dim` of each axis whose size varies."""
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        model = torch.onnx.export(
            network.eval().to(memory_format=torch.contiguous_format),
            tuple(example),
            dynamic_shapes=free_axes and tuple(free_axes),
            verbose=False,
        ).model_proto
    for part in (model.graph, *model.graph.node, *model.graph.value_info):
        del part.metadata_props[:]  # stack traces, with the paths of the machine that trained it
    for key, value in metadata.items():
        model.metadata_props.add(key=key, value=value)
    return model.SerializeToString()


def free_sides() -> tuple[Any, Any]:
    return torch.export.Dim("rows", min=1), torch.export.Dim("columns", min=1)


def restore(network: nn.Module, exported: bytes) -> None:
    """Load what `export` wrote. Batch norms that it folded into convolutions stay folded."""
    try:
        graph = onnx.load_from_string(exported).graph
        stored = {
            each.name: torch.tensor(onnx.numpy_helper.to_array(each)) for each in graph.initializer
        }
        # A linear layer's matrix is stored transposed and unnamed, in the order of its use.
        factors = (node.input[1] for node in graph.node if node.op_type == "MatMul")
        matrices = (stored[name].T for name in factors if name in stored)
        for name, layer in list(network.named_modules()):
            if isinstance(layer, nn.Linear):
                stored[f"{name}.weight"] = next(matrices)
            elif isinstance(layer, nn.Conv2d):
                bias = stored.get(f"{name}.weight_bias", stored.get(f"{name}.bias"))
                if bias is not None:
                    layer.bias = stored[f"{name}.bias"] = nn.Parameter(
                        bias, layer.weight.requires_grad
                    )
            elif isinstance(layer, nn.BatchNorm2d) and f"{name}.running_var" not in stored:
                network.set_submodule(name, nn.Identity())
        own = network.state_dict()
        network.load_state_dict(
            {name: own[name] if "tracked" in name else stored[name] for name in own}
        )
    except Exception as error:  # Protobuf, ONNX and PyTorch share no narrower base.
        raise DamagedModelError("That is not a file that `train network` wrote.") from error
