"""Video of high dynamic range, as an ordinary screen shows it. The curves are ITU-R BT.2100's."""

from functools import cache

import cv2
import numpy as np

from evenblur.arrays import Array, Bytes

PQ, HLG = 16, 18  # the numbers of these transfer curves in ITU-T H.273, and in FFmpeg
WHITE_NITS = 203  # of white paper, by ITU-R BT.2408
KNEE = 0.5  # light above this share of white is compressed, so that highlights keep their detail
DISPLAY_GAMMA = 2.4
REC_2020_TO_709 = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]]
)
BAND_ROWS = 64  # converted at a time, to keep the floats few


def tone_map(pixels: Array, depth: int, curve: int) -> Array:
    """Convert Rec. 2020 RGB, or grey, in place."""
    table = _light(curve, depth)
    for start in range(0, len(pixels), BAND_ROWS):
        band = pixels[start : start + BAND_ROWS]
        light = cv2.transform(table[band], REC_2020_TO_709) if band.ndim == 3 else table[band]
        band[:] = np.rint(_signal(light) * (2**depth - 1))
    return pixels


def tone_map_luma(luma: Bytes, curve: int) -> Bytes:
    """Without the colours: exact for greys, and near for the rest."""
    return cv2.LUT(luma, tone_map(np.arange(256, dtype=np.uint8)[None], 8, curve))


@cache
def _light(curve: int, depth: int) -> Array:
    """The light that each level stands for, as a share of white."""
    signal = np.linspace(0, 1, 2**depth)
    if curve == PQ:
        root = signal ** (1 / 78.84375)
        ratio = np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)
        nits = 10_000 * ratio ** (1 / 0.1593017578125)
    else:
        upper = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        nits = 1000 * np.where(signal <= 0.5, signal**2 / 3, upper) ** 1.2
    return (nits / WHITE_NITS).astype(np.float32)


def _signal(light: Array) -> Array:
    excess = np.maximum(light - KNEE, 0)
    shown = light.clip(0, KNEE) + excess / (1 + excess / (1 - KNEE))
    return shown ** (1 / DISPLAY_GAMMA)
