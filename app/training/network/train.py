"""From folders of pictures to the blur network as an ONNX file."""

import logging
import warnings
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import TypeVar

import cv2
import numpy as np
import torch

from app.arrays import Bytes
from app.errors import DataSetError
from app.files import find_pictures, read_frame
from app.parallel import parallel_map
from app.progress import say
from app.regions.network import CELL, DETAIL_CHANNELS, STRIDE, network_input
from app.regions.scaling import resize, view_size
from app.training.mask.dataset import Pair, find_pairs
from app.training.mask.train import LEARNED
from app.training.network.examples import Sources
from app.training.network.fit import fit
from app.training.network.model import BlurNetwork
from app.training.simulation.defects import gaussian_blur

Item = TypeVar("Item")

HOLD_OUT = 10  # every tenth picture is kept for validation and for the region classifier
SOFT_SHARE = 0.09  # a picture of tissue with more soft parts than this is left out


def train_network(
    masks: Path,
    photos: Path,
    tissue: Path,
    *,
    soft: Collection[str],
    stress: str | None,
    steps: int,
    seed: int,
) -> bytes:
    """`soft` names the photos to leave out. Pictures that match `stress` count twice."""
    pairs, held_out_pairs = split(find_pairs(masks))
    stressed = [pair for pair in pairs if stress and pair.image.match(stress)]
    sharp, held_out_sharp = split([path for path in find_pictures(photos) if path.name not in soft])
    crisp = [pixels for pixels in _read(find_pictures(tissue)) if soft_share(pixels) <= SOFT_SHARE]
    if not (sharp and crisp):
        raise DataSetError(
            f"{tissue if sharp else photos} holds no picture that is sharp all over."
        )
    sources = Sources(_read_pairs(pairs + stressed), _read(sharp), crisp)
    validation = {
        "masks": _read_pairs(held_out_pairs),
        "sharp photos": [(rgb, np.zeros(rgb.shape[:2], np.uint8)) for rgb in _read(held_out_sharp)],
    }
    torch.manual_seed(seed)
    network = BlurNetwork()
    network.encoder.load_pretrained()
    for loss in fit(network, sources, steps, seed):
        errors = (
            f"{name} {_error(network, part):.3f}" for name, part in validation.items() if part
        )
        say(f"Loss {loss:.3f}; held-out MAE: {', '.join(errors) or 'too few pictures'}")
    return export(network, pairs)


def split(items: Sequence[Item]) -> tuple[list[Item], list[Item]]:
    """What is learned from, and what is held out."""
    learned = [item for number, item in enumerate(items, 1) if number % HOLD_OUT]
    return learned, list(items[HOLD_OUT - 1 :: HOLD_OUT])


def soft_share(rgb: Bytes) -> float:
    """The share of a picture that has coarse structure but no fine detail near it."""
    luma = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY).astype(np.float32)
    fine, coarse = (
        cv2.dilate(
            np.abs(gaussian_blur(luma, sigma) - gaussian_blur(luma, 2 * sigma)), np.ones((41, 41))
        )
        for sigma in (0.7, 3)
    )
    return float(np.mean((coarse > 2.5) & (fine < coarse / 2)))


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


def _read_pairs(pairs: Sequence[Pair]) -> list[tuple[Bytes, Bytes]]:
    return [
        (_viewed(frame.rgb), _viewed(blurry * np.uint8(255)))
        for frame, blurry in parallel_map(Pair.read, pairs)
    ]


def _read(paths: Sequence[Path]) -> list[Bytes]:
    return [_viewed(frame.rgb) for frame in parallel_map(read_frame, paths)]


def _viewed(pixels: Bytes) -> Bytes:
    return resize(pixels, view_size(*pixels.shape[1::-1]))


@torch.no_grad()
def _error(network: BlurNetwork, labelled: Sequence[tuple[Bytes, Bytes]]) -> float:
    errors = []
    for pixels, blurry in labelled:
        inputs = network_input(pixels, cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY))
        odds = network.eval()(*(torch.from_numpy(part)[None] for part in inputs))[0, 0]
        errors.append(abs(odds.sigmoid().numpy() - resize(blurry, odds.shape[::-1]) / 255).mean())
    return float(np.mean(errors))
