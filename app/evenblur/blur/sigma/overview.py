"""What the overview network is shown, in training and in serving alike.

It sees the field of view at one size, whatever the size at which it was recorded. Grain averages
out there, and the network can tell what the picture shows.
"""

import math
from typing import NamedTuple

import cv2
import numpy as np

from evenblur.arrays import Bytes, Floats
from evenblur.blur.area import Area
from evenblur.blur.area.layout import COVERED
from evenblur.blur.curvature import DIRECTIONS, curvature_energy
from evenblur.blur.scaling import resize

SIDE = 160  # pixels; detail is also measured at twice this size
CELLS = 40  # along each side of the detail
OCTAVES = 4
DETAIL_CHANNELS = OCTAVES * DIRECTIONS + 2
LEAST_ENERGY = 0.1  # squared grey levels
LEVELS_PER_LOG = 18  # of a byte, for each factor of e in energy
FACTS = 8
MOST_ASPECT = 2.5
LARGEST_REDUCTION = 5  # a larger one is stated as this, since training has none
ECHO_SIDE, ECHO_REACH = 192, 28  # pixels at twice the `SIDE`

_LAGS = np.hypot(*np.ogrid[: ECHO_REACH + 1, -ECHO_REACH : ECHO_REACH + 1]).astype(np.float32)
_FAR_ENOUGH = cv2.inRange(_LAGS, 2.5, ECHO_REACH)


class Overview(NamedTuple):
    luma: Bytes  # `SIDE` squared, with its mean in place of what is not the field of view
    detail: Bytes  # the energies of each octave and direction, the grey level, and the field
    facts: Floats  # mean and deviation of `luma`; its reduction across and down; echoes


def overview_of(area: Area) -> Overview:
    part = area.luma[area.window]
    # In one step, a strip's long side would be sampled too sparsely, and look sharper than it is.
    is_strip = max(part.shape) > MOST_ASPECT * min(part.shape)
    shrunk = (
        cv2.resize(part, np.minimum(part.shape[::-1], 2 * SIDE), interpolation=cv2.INTER_AREA)
        if is_strip
        else part
    )
    large = resize(shrunk, (2 * SIDE, 2 * SIDE))
    small, shown = resize(large, (SIDE, SIDE)), _shown(area)
    mean, deviation = (value.item() for value in cv2.meanStdDev(small, mask=shown))
    if shown is not None:
        small = cv2.copyTo(small, shown, np.full_like(small, round(mean)))
    coarser = [resize(small, (side, side)) for side in (2 * CELLS, CELLS)]
    energies = np.empty((OCTAVES * DIRECTIONS, CELLS, CELLS), np.float32)
    for octave, luma in enumerate((large, small, *coarser)):
        curvature_energy(luma, energies[octave * DIRECTIONS : (octave + 1) * DIRECTIONS])
    logs = cv2.log(energies.reshape(-1, CELLS) / np.float32(LEAST_ENERGY) + 1)
    detail = np.full((DETAIL_CHANNELS, CELLS, CELLS), 255, np.uint8)
    detail[:-2] = cv2.convertScaleAbs(logs, alpha=LEVELS_PER_LOG).reshape(energies.shape)
    detail[-2] = coarser[-1]
    if shown is not None:
        detail &= cv2.inRange(resize(shown, (CELLS, CELLS)), 255, 255)
    reductions = (math.log(min(side / (2 * SIDE), LARGEST_REDUCTION)) for side in part.shape[::-1])
    facts = mean, deviation, *reductions, *_echoes(large, shown)
    return Overview(small, detail, np.array(facts, np.float32))


def _shown(area: Area) -> Bytes | None:
    """255 where the overview shows the field of view, clear of its edge."""
    if area.layout is None:
        return None
    hidden = area.layout.hidden
    height, width = hidden.shape
    left, top, right, bottom = np.rint(np.multiply(area.layout.box, (width, height) * 2)).astype(
        int
    )
    shown = cv2.inRange(cv2.resize(hidden[top:bottom, left:right], (SIDE, SIDE)), 0, COVERED)
    return cv2.erode(shown, None)


def _echoes(large: Bytes, shown: Bytes | None) -> tuple[float, float, float, float]:
    """The cepstrum's peak (a double image) and trough (a streak), and their lags."""
    start = SIDE - ECHO_SIDE // 2
    edges = cv2.Laplacian(large[start:-start, start:-start], cv2.CV_32F)
    if shown is not None:
        middle = shown[start // 2 : -start // 2, start // 2 : -start // 2]
        edges = cv2.copyTo(edges, cv2.resize(middle, edges.shape, interpolation=cv2.INTER_NEAREST))
    spectrum = cv2.dft(edges, flags=cv2.DFT_COMPLEX_OUTPUT)
    power = cv2.transform(spectrum * spectrum, np.ones((1, 2), np.float32))
    # The logarithm is even, so a forward transform inverts it and leaves no imaginary part.
    cepstrum = cv2.dft(cv2.log(power + 1), flags=cv2.DFT_COMPLEX_OUTPUT)[: ECHO_REACH + 1, :, 0]
    near = np.hstack([cepstrum[:, -ECHO_REACH:], cepstrum[:, : ECHO_REACH + 1]])
    trough, peak, at_trough, at_peak = cv2.minMaxLoc(near, _FAR_ENOUGH)
    lags = (math.log(_LAGS[row, column]) for column, row in (at_peak, at_trough))
    return peak / power.size, trough / power.size, next(lags), next(lags)
