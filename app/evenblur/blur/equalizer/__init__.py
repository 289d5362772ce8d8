"""Adding Gaussian blur until a measure reaches its threshold (Gadermayr and Uhl's equation 1)."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np

from evenblur.arrays import Array, Bytes
from evenblur.blur.area import Area, AreaFinder
from evenblur.blur.area.comb import suppress_comb
from evenblur.blur.equalizer.filtering import smoother
from evenblur.blur.equalizer.kernels import added_sigma, taps_for
from evenblur.blur.equalizer.search import Target, search
from evenblur.media.frame import Frame

Status = Literal["equalized", "already-blurrier", "unreachable"]


@dataclass(frozen=True)
class Equalized:
    """`before` and `after` are the measure of the input and of `frame`."""

    frame: Frame
    status: Status
    before: float | None
    after: float | None
    added_sigma: float = 0.0


def equalize_frame(
    frame: Frame,
    target: Target,
    gauge: Callable[[Area], float | None],
    find_area: AreaFinder,
) -> Equalized:
    """Blur the field of view until `gauge` meets `target` on the rounded result.

    Each try is measured as a new picture would be: rounded by channel, in an area found anew. A
    search on luma alone would miss by too much to save time.
    """
    area = find_area(frame)
    before = gauge(area)

    def unchanged(status: Status) -> Equalized:
        return Equalized(frame, status, before, before)

    if before is None:
        return unchanged("unreachable")
    if target.is_met(before):
        return unchanged("already-blurrier")
    blurred = area.blurrable()
    field = None if cv2.countNonZero(blurred) == blurred.size else blurred
    smooth = smoother(_without_comb(frame.pixels, field) if area.combed else frame.pixels, field)

    def attempt(passes: float) -> Equalized:
        reply = Frame(smooth(taps_for(passes, target.method)), alpha=frame.alpha, depth=frame.depth)
        return Equalized(reply, "equalized", before, gauge(find_area(reply)), added_sigma(passes))

    latest: dict[float, Equalized] = {}  # the last try that met the target: mostly the answer

    def measure_after(passes: float) -> float | None:
        result = attempt(passes)
        if target.is_met(result.after):
            latest.clear()
            latest[passes] = result
        return result.after

    passes = search(measure_after, before, target)
    return unchanged("unreachable") if passes is None else latest.get(passes) or attempt(passes)


def _without_comb(pixels: Array, field: Bytes | None) -> Array:
    """Blur would turn a comb into a double image. Rows that touch the border stay as they are."""
    if field is None:
        return suppress_comb(pixels)
    inner = cv2.erode(field, np.ones((3, 1), np.uint8))
    return cv2.copyTo(suppress_comb(pixels), inner, pixels.copy())
