"""What a scene shows before any defect: a photo, the like of tissue, or a pattern."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from evenblur.arrays import Bytes, Floats
from evenblur.training.sigma.sources import Source, crop
from evenblur.training.simulation.chance import Chance, Shape
from evenblur.training.simulation.defects import compress_jpeg, gaussian_blur, sharpen, to_bytes
from evenblur.training.simulation.patterns import PATTERNS

MIN_FOCUS = 0.25  # of a crop, which must be in focus
MIN_DETAIL = 0.8  # grey levels; with less, nobody could tell a sharp picture from a blurred one
TISSUE_DETAIL = (1.2, 8)  # grey levels


@dataclass(frozen=True)
class Content:
    pixels: Floats
    focus: Bytes  # 255 where the source was sharp
    detail: float
    sigma: float = 0  # the blur that it has already


def draw_content(sources: Sequence[Source], shape: Shape, chance: Chance) -> Content:
    lighting = chance.choice(["tissue", "dim", "as it is"], p=[0.44, 0.12, 0.44])
    while True:
        if chance.happens(0.13):
            luma = to_bytes(chance.pick(PATTERNS)(shape, chance))
            focus, sigma = np.full_like(luma, 255), 0.0
        else:
            source = chance.pick(sources)
            if lighting != "tissue" and not chance.happens(source.crispness):
                continue
            layers, sigma = crop(source, shape, chance)
            luma, focus = cv2.split(layers)
        detail = _detail(luma)
        if detail >= MIN_DETAIL and cv2.mean(focus)[0] >= 255 * MIN_FOCUS:
            break
    # A tone curve of its own keeps the network from knowing a source again.
    curve = np.linspace(0, 1, 256, dtype=np.float32) ** chance.scale(0.8, 1.25)
    pixels = cv2.LUT(luma, 255 * curve)
    if lighting == "tissue":
        # Tissue in focus is softer than a sharp photo, so its own softness is not blur.
        gain = min(chance.scale(*TISSUE_DETAIL) / detail, 1)
        return Content(_as_tissue(gain * pixels, sources, chance), focus, gain * detail)
    gain = chance.scale(min(max(MIN_DETAIL / detail, 0.06), 0.7), 0.7) if lighting == "dim" else 1
    lift = chance.pick([0, chance.uniform(0, 255 * (1 - gain))])
    return Content(gain * pixels + lift, focus, gain * detail, sigma)


def _detail(luma: Bytes) -> float:
    """The deviation of what blur of σ = 2 takes away; one crisp object counts for more."""
    softened = cv2.blur(luma, (7, 7))
    return max(
        cv2.norm(luma, softened) / luma.size**0.5, cv2.norm(luma, softened, cv2.NORM_INF) / 16
    )


def _as_tissue(detail: Floats, sources: Sequence[Source], chance: Chance) -> Floats:
    """Faint detail on large soft folds, which is in focus though it has no strong edge."""
    height, width = detail.shape
    pixels = (detail - cv2.mean(detail)[0]) * chance.pick([1, -1]) + chance.uniform(70, 170)
    if chance.happens(0.65):
        zoom = chance.scale(4, 16)
        small, _ = crop(
            chance.pick(sources), (int(height / zoom) + 3, int(width / zoom) + 3), chance
        )
        folds = gaussian_blur(small[..., 0].astype(np.float32), 1)
        folds = cv2.resize(folds - folds.mean(), (width, height), interpolation=cv2.INTER_CUBIC)
        pixels += chance.uniform(0.1, 0.6) * folds
    pixels *= 1 + chance.uniform(0, 0.25) * chance.swell((height, width), 200)
    if chance.happens(0.55):
        pixels += chance.uniform(0.4, 1) * _sheen((height, width), chance) * (255 - pixels) / 255
    if chance.happens(0.7):
        # The look of a scope in focus: the finest detail is gone, and the next may be lifted.
        pixels = gaussian_blur(pixels, chance.uniform(0.55, 1.05))
        pixels = sharpen(pixels, chance.uniform(0.2, 0.9), 1.2) if chance.happens(0.55) else pixels
        pixels = compress_jpeg(pixels, chance.whole(65, 92)) if chance.happens(0.4) else pixels
    return pixels


def _sheen(shape: Shape, chance: Chance) -> Bytes:
    """Wet specks, which blur with the tissue."""
    sheen = np.zeros(shape, np.uint8)
    for _ in range(round(sheen.size / chance.scale(4000, 60000)) + 1):
        places = np.array(chance.point(shape)) + chance.normal(0, 12, (chance.whole(1, 7), 2))
        for place in places.astype(int).tolist():
            axes = chance.geometric(0.5, 2).tolist()
            cv2.ellipse(
                sheen, place, axes, place[0], 0, 360, chance.whole(60, 255), -1, cv2.LINE_AA
            )
    return sheen
