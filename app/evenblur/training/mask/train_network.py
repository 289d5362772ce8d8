"""From folders of pictures to the mask's network, as an ONNX file."""

import math
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor, nn

from evenblur.blur.scaling import resize
from evenblur.progress import say
from evenblur.regions.network import CELL, DETAIL_CHANNELS, STRIDE, network_input
from evenblur.training.mask.dataset import find_pairs
from evenblur.training.mask.examples import draw
from evenblur.training.mask.metrics import BETA_SQUARED
from evenblur.training.mask.network import BlurNetwork
from evenblur.training.mask.sources import (
    Labelled,
    MaskSources,
    find_photos,
    read_pairs,
    read_pictures,
    split,
)
from evenblur.training.mask.train import LEARNED
from evenblur.training.network.export import export, free_sides, restore
from evenblur.training.network.fit import Batch, fit, stacked
from evenblur.training.simulation.chance import Chance
from evenblur.training.simulation.sources import Sources

BATCH_PIXELS = 10 * 384 * 256
SIZES = {(384, 256): 0.62, (320, 320): 0.2, (256, 384): 0.08, (192, 192): 0.07, (96, 128): 0.03}
LARGEST_BATCH = 24  # examples
RATES = (2.5e-3, 1.8e-4)  # the second is the encoder's; at 7e-4 its pretrained features are lost
CONTINUING_RATES = (3e-4, 4e-5)
F_WEIGHT = 0.5
F_SLACK = 0.15  # of a picture, counted as rightly marked, so that F exists where nothing is blurry


def train_network(
    masks: Path,
    photos: Path,
    tissue: Path,
    *,
    graded: Path | None,
    everyday: Path | None,
    soft: Path | None,
    stress: str | None,
    start: Path | None,
    steps: int,
    seed: int,
) -> bytes:
    """`soft` lists the photos to leave out. Pictures that match `stress` count twice."""
    pairs, held_out_pairs = split(find_pairs(masks))
    stressed = [pair for pair in pairs if stress and pair.image.match(stress)]
    sharp, held_out_sharp = map(read_pictures, split(find_photos(photos, soft)))
    scenes, held_out_scenes = map(
        read_pictures, split(find_photos(everyday, soft) if everyday else [])
    )
    sources = MaskSources(
        read_pairs(pairs + stressed), sharp, scenes, Sources.read(photos, tissue, graded)
    )

    def draw_batch(chance: Chance) -> Batch:
        size = chance.weighted(SIZES)
        count = min(LARGEST_BATCH, round(BATCH_PIXELS / math.prod(size)))
        drawn = (draw(sources, size, chance) for _ in range(count))
        colours, detail, targets = map(
            stacked, zip(*((*seen, true) for seen, true in drawn), strict=True)
        )
        return [colours, detail.contiguous(memory_format=torch.channels_last)], targets

    torch.manual_seed(seed)
    network = BlurNetwork()
    if start:
        restore(network, start.read_bytes())
    else:
        network.encoder.load_pretrained()
    rate, encoder_rate = CONTINUING_RATES if start else RATES
    fit(
        network,
        draw_batch,
        _loss,
        steps=steps,
        seed=seed,
        rate=rate,
        encoder_rate=encoder_rate,
        muon=False,
    )
    unmarked = [
        Labelled(rgb, np.zeros(rgb.shape[:2], np.uint8)) for rgb in held_out_sharp + held_out_scenes
    ]
    for name, held_out in {"masks": read_pairs(held_out_pairs), "sharp photos": unmarked}.items():
        if held_out:
            say(f"Mean absolute error on held-out {name}: {_error(network, held_out):.3f}")
    return export_network(network, **{LEARNED: " ".join(pair.fingerprint() for pair in pairs)})


def export_network(network: BlurNetwork, **metadata: str) -> bytes:
    """For pictures of any size."""
    cells = STRIDE // CELL
    colours = torch.zeros(1, 8 * STRIDE, 12 * STRIDE, 3, dtype=torch.uint8)
    detail = torch.zeros(1, DETAIL_CHANNELS, 8 * cells, 12 * cells)
    rows, columns = free_sides()
    free = {1: STRIDE * rows, 2: STRIDE * columns}, {2: cells * rows, 3: cells * columns}
    return export(network, [colours, detail], free, **metadata)


def _loss(output: Tensor, targets: Tensor) -> dict[str, Tensor]:
    """Cross-entropy, the error and F that masks are judged by, and the error of log σ."""
    odds, log_sigma = output.float().unbind(1)
    blurry, weight, true_log_sigma, sigma_weight = targets.unbind(1)
    marked = odds.sigmoid()

    def share(plane: Tensor) -> Tensor:
        return (plane * weight).mean((1, 2))

    entropy = nn.functional.binary_cross_entropy_with_logits(odds, blurry, reduction="none")
    hits = (1 + BETA_SQUARED) * share(marked * blurry)
    f_measure = (hits + F_SLACK) / (share(BETA_SQUARED * blurry + marked) + F_SLACK)
    sigma_error = ((log_sigma - true_log_sigma).abs() * sigma_weight).mean()
    mask_error = share(entropy + (marked - blurry).abs()) + F_WEIGHT * (1 - f_measure)
    return {"mask": mask_error.mean(), "sigma": sigma_error}


@torch.no_grad()
def _error(network: BlurNetwork, labelled: Sequence[Labelled]) -> float:
    errors = []
    for pixels, blurry in labelled:
        inputs = network_input(pixels, cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY))
        odds = network.eval()(*(torch.from_numpy(part)[None] for part in inputs))[0, 0]
        errors.append(abs(odds.sigmoid().numpy() - resize(blurry, odds.shape[::-1]) / 255).mean())
    return float(np.mean(errors))
