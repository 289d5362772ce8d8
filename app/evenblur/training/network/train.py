"""From folders of pictures to the blur network as an ONNX file."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
import torch

from evenblur.progress import say
from evenblur.regions.network import network_input
from evenblur.regions.scaling import resize
from evenblur.training.mask.dataset import find_pairs
from evenblur.training.network.export import export
from evenblur.training.network.fit import fit
from evenblur.training.network.model import BlurNetwork
from evenblur.training.network.sources import (
    Labelled,
    Sources,
    find_photos,
    read_pairs,
    read_pictures,
    read_tissue,
    split,
)


def train_network(
    masks: Path,
    photos: Path,
    tissue: Path,
    *,
    soft: Path | None,
    stress: str | None,
    steps: int,
    seed: int,
) -> bytes:
    """`soft` lists the photos to leave out. Pictures that match `stress` count twice."""
    pairs, held_out_pairs = split(find_pairs(masks))
    stressed = [pair for pair in pairs if stress and pair.image.match(stress)]
    sharp, held_out_sharp = map(read_pictures, split(find_photos(photos, soft)))
    sources = Sources(read_pairs(pairs + stressed), sharp, read_tissue(tissue))
    validation = {
        "masks": read_pairs(held_out_pairs),
        "sharp photos": [
            Labelled(rgb, np.zeros(rgb.shape[:2], np.uint8)) for rgb in held_out_sharp
        ],
    }
    torch.manual_seed(seed)
    network = BlurNetwork()
    network.encoder.load_pretrained()
    for loss in fit(network, sources, steps, seed):
        errors = [f"{name} {_error(network, of):.3f}" for name, of in validation.items() if of]
        say(f"Loss {loss:.3f}; held-out MAE: {', '.join(errors) or 'too few pictures'}")
    return export(network, pairs)


@torch.no_grad()
def _error(network: BlurNetwork, labelled: Sequence[Labelled]) -> float:
    errors = []
    for pixels, blurry in labelled:
        inputs = network_input(pixels, cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY))
        odds = network.eval()(*(torch.from_numpy(part)[None] for part in inputs))[0, 0]
        errors.append(abs(odds.sigmoid().numpy() - resize(blurry, odds.shape[::-1]) / 255).mean())
    return float(np.mean(errors))
