"""The filter that adds a given blur. Blur is counted in passes of the paper's kernel."""

import math

import numpy as np

from evenblur.arrays import Array, Floats
from evenblur.defaults import Method

# Each side of the paper's 3×3 Gaussian of σ = 1. Cut so short, it spreads by only 0.74 pixels.
_SIDE = math.exp(-0.5) / (1 + 2 * math.exp(-0.5))
PASS_VARIANCE = 2 * _SIDE  # pixels²

GAUSSIAN_REACH = 3  # σ
NEGLIGIBLE_TAP = 1e-7  # moves no 16-bit value


def added_sigma(passes: float) -> float:
    return math.sqrt(passes * PASS_VARIANCE)


def taps_for(passes: float, method: Method) -> Floats:
    """One half of a symmetric, separable filter, from its centre outwards."""
    taps = _repeated(int(passes)) if method == "iterative" else _gaussian(added_sigma(passes))
    return (taps / (2 * taps.sum() - taps[0])).astype(np.float32)


def _repeated(passes: int) -> Array:
    """The passes as one filter, whose spectrum is a power of theirs."""
    spectrum = np.fft.hfft([1 - 2 * _SIDE, _SIDE], 2 * passes + 2)[: passes + 2]
    taps = np.fft.irfft(spectrum**passes)[: passes + 1]
    return taps[taps > NEGLIGIBLE_TAP]


def _gaussian(sigma: float) -> Array:
    return np.exp(-0.5 * (np.arange(math.ceil(GAUSSIAN_REACH * sigma) + 1) / sigma) ** 2)
