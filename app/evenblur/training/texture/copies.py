"""Altered copies of a patch, which teach a model what doesn't matter."""

import cv2
import numpy as np

from evenblur.arrays import Array
from evenblur.media.frame import Frame
from evenblur.texture.patches import Patch
from evenblur.training.simulation.chance import Chance
from evenblur.training.simulation.defects import add_noise, compress_jpeg, gaussian_blur, to_bytes

ROTATED_SHARE = 0.75  # of the copies; resampling blurs a little, so some are left as they are
MAX_ZOOM = 1.4  # either way
LEAST_CROP = 0.7  # of a side
LEAST_SIDE = 48  # pixels; a crop goes no smaller
GAINS = (0.55, 1.25)
MAX_CONTRAST = 1.25  # either way
TINT = 0.02  # the deviation of each channel's gain
SHADED_SHARE, MAX_SHADING = 0.3, 0.35  # the change of gain from the centre to an edge
NOISY_SHARE, MAX_NOISE = 0.25, 3  # grey levels
COMPRESSED_SHARE, QUALITIES = 0.25, (70, 96)


def blurred(patch: Patch, sigma: float) -> Patch:
    return Patch(Frame(gaussian_blur(patch.frame.pixels, sigma)), patch.mask)


def altered(patch: Patch, sigma: float, chance: Chance) -> Patch:
    """The patch from another angle and distance, in other light, and blurred by `sigma`."""
    if chance.happens(ROTATED_SHARE):
        patch = _rotated(patch, chance)
    pixels = _relit(gaussian_blur(patch.frame.pixels.astype(np.float32), sigma), chance)
    if chance.happens(SHADED_SHARE):
        pixels = _shaded(pixels, chance)
    if chance.happens(NOISY_SHARE):
        pixels = add_noise(pixels, chance.uniform(0, MAX_NOISE), chance)
    pixels = to_bytes(pixels)
    if chance.happens(COMPRESSED_SHARE):
        pixels = compress_jpeg(pixels, int(chance.integers(*QUALITIES)))
    return Patch(Frame(pixels), patch.mask)


def _rotated(patch: Patch, chance: Chance) -> Patch:
    sides = np.array([patch.frame.width, patch.frame.height])
    zoom = chance.scale(1 / MAX_ZOOM, MAX_ZOOM)
    # A masked patch has few valid pixels, so it is not cropped.
    crop = chance.uniform(LEAST_CROP, 1) if patch.mask is None else 1
    size = np.maximum(sides * crop, LEAST_SIDE).astype(int)
    centre = sides / 2 + chance.uniform(-0.5, 0.5, 2) * (1 - crop) * sides
    move = cv2.getRotationMatrix2D(centre.tolist(), chance.uniform(0, 360), zoom)
    move[:, 2] += size / 2 - centre

    def warp(pixels: Array, flags: int) -> Array:
        return cv2.warpAffine(pixels, move, size, flags=flags, borderMode=cv2.BORDER_REFLECT)

    mask = None if patch.mask is None else warp(patch.mask, cv2.INTER_NEAREST)
    return Patch(Frame(warp(patch.frame.pixels, cv2.INTER_LINEAR)), mask)


def _relit(pixels: Array, chance: Chance) -> Array:
    contrast = chance.scale(1 / MAX_CONTRAST, MAX_CONTRAST)
    gain = chance.scale(*GAINS) * np.exp(chance.normal(0, TINT, pixels.shape[2:] or 1))
    offset = gain * (1 - contrast) * cv2.mean(pixels)[: len(gain)]
    return cv2.transform(pixels, np.column_stack([np.diag(gain * contrast), offset]))


def _shaded(pixels: Array, chance: Chance) -> Array:
    """Lit from one side, and brighter or darker towards the rim."""
    slopes = chance.uniform(-MAX_SHADING, MAX_SHADING, 2) * chance.random() ** 0.5
    curvature = chance.uniform(-MAX_SHADING, MAX_SHADING / 2) / 4
    positions = (np.linspace(-1, 1, side, dtype=np.float32) for side in pixels.shape[:2])
    down, across = (
        1 + position * (slope + curvature * position)
        for position, slope in zip(positions, slopes.tolist(), strict=True)
    )
    light = np.outer(down, across)
    return pixels * (light if pixels.ndim == 2 else light[..., None])
