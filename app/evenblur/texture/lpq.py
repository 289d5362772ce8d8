"""Local phase quantization (Ojansivu and Heikkilä, 2008)."""

from functools import cache

import cv2
import numpy as np

from evenblur.arrays import Bytes, Floats
from evenblur.media.frame import Frame
from evenblur.texture.strips import code_shares, inner

WINDOW = 15  # pixels a side
CORRELATION = 0.9  # assumed between neighbouring pixels
ROUNDING = 1e-3  # grey levels; a response below this is the rounding error of a flat window

_OFFSETS = np.arange(WINDOW) - WINDOW // 2
_FLAT = np.ones(WINDOW, np.float32)
_COSINE = np.cos(2 * np.pi * _OFFSETS / WINDOW).astype(np.float32)
_SINE = np.sin(2 * np.pi * _OFFSETS / WINDOW).astype(np.float32)
_SEPARABLE = (  # across, down
    (_COSINE, _FLAT),
    (_SINE, _FLAT),
    (_FLAT, _COSINE),
    (_FLAT, _SINE),
    (_COSINE, _COSINE),
    (_SINE, _SINE),
    (_SINE, _COSINE),
    (_COSINE, _SINE),
)


def lpq(frame: Frame, mask: Bytes | None = None) -> Floats:
    """The shares of the 256 sign patterns of four decorrelated low Fourier coefficients."""
    return code_shares(_phase_codes, frame.luma, mask, reach=WINDOW // 2)


def _phase_codes(strip: Floats) -> Bytes:
    responses = np.stack(
        [inner(cv2.sepFilter2D(strip, -1, *pair), WINDOW // 2) for pair in _SEPARABLE]
    )
    signs = np.tensordot(_mixing(), responses, axes=1) > ROUNDING
    codes = np.zeros(signs.shape[1:], np.uint8)
    for sign in signs[::-1]:
        codes += codes + sign.view(np.uint8)
    return codes


@cache
def _mixing() -> Floats:
    """From the separable responses to the decorrelated real and imaginary parts."""
    parts = np.diag([1.0, -1, 1, -1, 0, 0, 0, 0])  # the frequencies (1, 0) and (0, 1)
    parts[4:, 4:] = [[1, -1, 0, 0], [0, 0, -1, -1], [1, 1, 0, 0], [0, 0, -1, 1]]  # (1, ±1)
    filters = parts @ [np.outer(down, across).ravel() for across, down in _SEPARABLE]
    rows, columns = np.divmod(np.arange(WINDOW**2), WINDOW)
    distances = np.hypot(rows[:, None] - rows, columns[:, None] - columns)
    variances, axes = np.linalg.eigh(filters @ CORRELATION**distances @ filters.T)
    # The variances come in equal pairs, so the axes depend on the platform. This product doesn't.
    return (axes / np.sqrt(variances) @ axes.T @ parts).astype(np.float32)
