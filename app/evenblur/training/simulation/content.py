"""What stands before the lens: a photo, a pattern, tissue, or nothing."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from evenblur.arrays import Array, Bytes, Floats
from evenblur.defaults import FIELD_DIAGONAL
from evenblur.training.simulation import tissue
from evenblur.training.simulation.chance import Chance, Shape
from evenblur.training.simulation.defects import gaussian_blur, to_bytes
from evenblur.training.simulation.patterns import PATTERNS, page
from evenblur.training.simulation.sources import GRADE_DOUBT, Sources

MIN_FOCUS = 0.4  # of a piece of a photo, which must be in focus
MIN_DETAIL = 0.8  # grey levels; with less, nobody could tell a sharp picture from a blurred one
FAINT_DETAIL = (1.2, 8)  # grey levels
SOFTEST_GRADE = 2.0  # of the frames whose tissue is used again


@dataclass(frozen=True)
class Content:
    pixels: Floats
    scope: bool | None  # whether it is what a scope sees; None where that is a matter of taste
    sigma: float = 0  # the blur that it has already, in pixels
    doubt: float = 0  # the natural logarithm of the ratio by which that may be off
    focus: Bytes | None = None  # 255 where `sigma` is known to hold; None for everywhere


def photo(sources: Sources, shape: Shape, chance: Chance) -> Content:
    content = _piece_of_photo(sources, shape, chance)
    # A tone curve of its own keeps the network from knowing a source again.
    curve = 255 * np.linspace(0, 1, 256, dtype=np.float32) ** chance.scale(0.8, 1.25)
    return _dimmed(replace(content, pixels=cv2.LUT(to_bytes(content.pixels), curve)), chance)


def pattern(sources: Sources, shape: Shape, chance: Chance) -> Content:
    pixels = to_bytes(chance.pick(PATTERNS)(shape, chance)).astype(np.float32)
    if detail(pixels) < MIN_DETAIL:
        return pattern(sources, shape, chance)
    return _dimmed(Content(pixels, scope=False), chance)


def small_print(sources: Sources, shape: Shape, chance: Chance) -> Content:
    return Content(page(shape, chance).astype(np.float32), scope=False)


def faint_photo(sources: Sources, shape: Shape, chance: Chance) -> Content:
    """Faint detail on large soft folds, which is in focus though it has no strong edge."""
    content = chance.pick([_piece_of_photo] * 3 + [pattern])(sources, shape, chance)
    gain = min(chance.scale(*FAINT_DETAIL) / detail(content.pixels), 1) * chance.pick([1, -1])
    pixels = gain * (content.pixels - cv2.mean(content.pixels)[0]) + chance.uniform(70, 170)
    return replace(content, pixels=pixels * tissue.shading(shape, chance), scope=None)


def real_tissue(sources: Sources, shape: Shape, chance: Chance) -> Content:
    content = _piece_of_tissue(sources, shape, chance)
    pixels = content.pixels
    if chance.happens(0.35):
        mean = cv2.mean(pixels)[0]
        ground = chance.pick([mean, gaussian_blur(pixels, max(shape) / 25)])
        gain = max(chance.scale(0.15, 0.8), min(FAINT_DETAIL[0] / detail(pixels), 1))
        pixels = ground + gain * (pixels - ground) + chance.uniform(0, max(160 - mean, 0))
    return replace(content, pixels=_exposed(pixels * tissue.shading(shape, chance), chance))


def mucosa(sources: Sources, shape: Shape, chance: Chance) -> Content:
    """A tube or a wall with vessels, pits or the fine detail of real tissue on it."""
    light = tissue.shading(shape, chance)
    if chance.happens(0.75):
        light *= tissue.lumen(shape, chance)
    for texture in chance.permutation(3)[: chance.whole(1, 2)]:
        if texture == 2:
            real = _piece_of_tissue(sources, shape, chance, crisp=True).pixels + 20
            relief = (real / gaussian_blur(real, max(shape) / chance.scale(20, 80))).clip(0.5, 1.5)
            light *= 1 + chance.uniform(0.25, 0.8) * (relief - 1)
        else:
            light *= (tissue.vessels, tissue.pits)[texture](shape, chance)
    # Vessels lie under the surface, and pits are round, so neither is quite crisp.
    sigma = max(0.55 * math.hypot(*shape) / FIELD_DIAGONAL, 0.45)
    return Content(_exposed(light, chance), True, sigma, GRADE_DOUBT)


def blank(sources: Sources, shape: Shape, chance: Chance) -> Content:
    down, across = (np.linspace(-1, 1, side, dtype=np.float32) for side in shape)
    slope = chance.pick([0, 0, 0, 12]) * (
        chance.normal() * down[:, None] + chance.normal() * across
    )
    level = chance.pick([chance.uniform(0, 255)] * 3 + [chance.uniform(0, 22)] * 2 + [255])
    return Content(level + slope, scope=None, sigma=math.nan)


def detail(pixels: Array) -> float:
    """The deviation of what blur of σ = 2 takes away; one crisp object counts for more."""
    softened = cv2.blur(pixels, (7, 7))
    peak = cv2.norm(pixels, softened, cv2.NORM_INF)
    return max(cv2.norm(pixels, softened) / pixels.size**0.5, peak / 40, 1e-3)


def _piece_of_photo(sources: Sources, shape: Shape, chance: Chance) -> Content:
    for _ in range(20):
        source = chance.pick(sources.photos)
        room = max(min(source.luma.shape) / max(shape), 1)
        scale = 1.0 if chance.happens(0.6) else 1 / chance.scale(1, min(room, 2.5))
        layers = chance.turned(_resized(cv2.merge([source.luma, source.focus]), scale, scale))
        luma, focus = cv2.split(chance.piece(layers, shape))
        if detail(luma) >= MIN_DETAIL and cv2.mean(focus)[0] >= 255 * MIN_FOCUS:
            break
    return Content(luma.astype(np.float32), False, source.sigma * scale, 0.1, focus)


def _piece_of_tissue(
    sources: Sources, shape: Shape, chance: Chance, *, crisp: bool = False
) -> Content:
    softest = 1.4 if crisp or chance.happens(0.5) else SOFTEST_GRADE
    frames = [each for each in sources.frames if (each.grade or 1) <= softest]
    if not frames:
        return _piece_of_photo(sources, shape, chance)
    frame = chance.pick(frames)
    pixels = chance.turned(frame.tissue)
    fill = math.sqrt(shape[0] * shape[1] / pixels.size)
    scale = min(fill * chance.uniform(0.55, 0.8 if crisp else 1.15), 1.5)
    stretch = chance.scale(0.85, 1.18)
    pixels = chance.piece(_resized(pixels, scale * stretch, scale / stretch), shape)
    return Content(pixels.astype(np.float32), True, frame.sigma * scale, GRADE_DOUBT)


def _resized(pixels: Bytes, across: float, down: float) -> Bytes:
    method = cv2.INTER_AREA if max(across, down) < 0.75 else cv2.INTER_CUBIC
    return cv2.resize(pixels, None, None, across, down, method)


def _dimmed(content: Content, chance: Chance) -> Content:
    if not chance.happens(0.15):
        return content
    gain = chance.scale(min(max(MIN_DETAIL / detail(content.pixels), 0.06), 0.7), 0.7)
    lift = chance.pick([0, chance.uniform(0, 255 * (1 - gain))])
    return replace(content, pixels=gain * content.pixels + lift)


def _exposed(pixels: Floats, chance: Chance) -> Floats:
    """A scope's processor holds the bright parts at a level of its own."""
    bright = float(np.quantile(pixels[::8, ::8], 0.9))
    return pixels * (chance.uniform(95, 225) / max(bright, 1e-3))
