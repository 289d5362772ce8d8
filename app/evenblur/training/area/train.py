"""From sharp pictures to an area model."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from evenblur.blur.area.layout import COVERED, STRIDE, network_input
from evenblur.store.area import WEIGHTS, AreaModel, AreaRecipe
from evenblur.store.manifest import Draft
from evenblur.store.onnx_model import OnnxModel
from evenblur.training.area.examples import ScreenExample, draw_example
from evenblur.training.area.network import LayoutUNet, ServedLayout
from evenblur.training.network.export import export, free_sides
from evenblur.training.network.fit import Batch, cross_entropy, fit, stacked
from evenblur.training.network.simulate import simulate
from evenblur.training.simulation.chance import Chance
from evenblur.training.simulation.sources import Sources

BATCH = 8  # screens
RATE = 4e-3
HELD_OUT = 0.1
PLANES = ("outside", "text", "glints", "dark")
PLANE_WEIGHTS = (6, 10, 3, 3)
MISS_WEIGHTS = (0, 1.0, 0, 0.5)  # what missing a pixel costs beyond that; text must not be blurred
MIN_COVER = 2  # pixels of a plane, for it to hold anything


def train_area(sources: Sources, recipe: AreaRecipe, seed: int) -> Draft:
    learned, held_out = sources.split(HELD_OUT)
    examples = simulate(partial(draw_example, learned), recipe.scenes, seed, 0)
    by_shape = defaultdict(list)
    for example in examples:
        by_shape[example.small.shape].append(example)

    def draw(chance: Chance) -> Batch:
        alike = by_shape[chance.pick(examples).small.shape]
        chosen = chance.choice(len(alike), min(BATCH, len(alike)), replace=False)
        small = stacked([network_input(alike[index].small) for index in chosen])
        planes = stacked([alike[index].planes for index in chosen])
        axes = [axis for axis, often in ((-1, 0.4), (-2, 0.2)) if chance.happens(often)]
        return [small.flip(axes).contiguous(memory_format=torch.channels_last)], planes.flip(
            axes
        ) / 255

    torch.manual_seed(seed)
    network = LayoutUNet()
    fit(network, draw, _loss, steps=recipe.epochs * recipe.scenes // BATCH, seed=seed, rate=RATE)
    rows, columns = free_sides()
    blank = torch.zeros(1, 2, 8 * STRIDE, 12 * STRIDE, dtype=torch.uint8)
    weights = export(ServedLayout(network), [blank], [{2: STRIDE * rows, 3: STRIDE * columns}])
    validation = simulate(partial(draw_example, held_out), max(recipe.scenes // 30, 50), seed, 1)
    return Draft(
        recipe=recipe,
        feature_version=AreaModel.FEATURE_VERSION,
        images=len(sources.photos) + len(sources.frames),
        classes=PLANES,
        weights={WEIGHTS: weights},
        evaluation=_validate(OnnxModel(weights), validation),
    )


def _loss(output: tuple[Tensor, Tensor], planes: Tensor) -> dict[str, Tensor]:
    odds, gates = output[0].float(), output[1].float()
    losses = nn.functional.binary_cross_entropy_with_logits(odds, planes, reduction="none")
    losses = losses * (1 + torch.tensor(MISS_WEIGHTS).view(-1, 1, 1) * planes)
    weighted = losses.mean((0, 2, 3)) * torch.tensor(PLANE_WEIGHTS)
    holds_any = (planes.sum((2, 3)) >= MIN_COVER).float()
    return dict(zip(PLANES, weighted, strict=True)) | {"gates": cross_entropy(gates, holds_any) / 4}


def _validate(network: OnnxModel, examples: Sequence[ScreenExample]) -> dict[str, float]:
    overlaps, texts, wholes = [], [], []
    for small, planes in examples:
        found, true = network(network_input(small)[None])[0] > COVERED, planes > COVERED
        overlaps.append((~found[0] & ~true[0]).sum() / max((~found[0] | ~true[0]).sum(), 1))
        texts += (found[0] | found[1])[true[1]].tolist()
        wholes += [] if true.any() else [not found.any()]
    figures = {
        "median_field_iou": np.median(overlaps),
        "fields_under_0.9_iou": np.mean(np.array(overlaps) < 0.9),
        "text_found": np.mean(texts or [True]),
        "whole_pictures_kept": np.mean(wholes or [True]),
    }
    return {name: round(float(value), 4) for name, value in figures.items()}
