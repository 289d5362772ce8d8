"""Choosing a video's sharpest frames, so that each shows another view."""

from bisect import bisect, insort
from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np

from evenblur.arrays import Bytes

# Times are rounded, so frames exactly `min_gap` apart may seem a little closer.
TIME_TOLERANCE = 1e-5  # seconds
VIEW_SIDE = 8  # cells
CELL_SIDE = 16  # samples, whose mean is all but free of noise
CHANGE = 3  # grey levels; compression alone moves the mean of a cell by less
LIT = 0.25  # of the brightest cell's level; a darker cell is border or shadow
# The share of the lit cells that must change. A clock or a live inset beside a freeze covers less.
NEW_VIEW = 0.25


class Candidate(NamedTuple):
    """A usable frame."""

    frame: int
    time: float | None
    blur: float
    view: Bytes


def view_of(luma: Bytes) -> Bytes:
    """The mean grey levels of a coarse grid, which tell one view of a scene from another."""
    samples = cv2.resize(luma, (VIEW_SIDE * CELL_SIDE,) * 2, interpolation=cv2.INTER_NEAREST)
    return cv2.resize(samples, (VIEW_SIDE, VIEW_SIDE), interpolation=cv2.INTER_AREA).ravel()


def pick_best(candidates: Iterable[Candidate], count: int, min_gap: float) -> list[Candidate]:
    """The sharpest, then the sharpest other view that is `min_gap` seconds away, and so on.

    Frames with no time, such as a TIFF's pages, need no gap.
    """
    picked: list[Candidate] = []
    times: list[float] = []
    views = np.empty((count, VIEW_SIDE**2), np.uint8)
    for candidate in sorted(candidates, key=lambda each: (each.blur, each.frame)):
        if len(picked) == count:
            break
        if _is_near(candidate.time, times, min_gap):
            continue
        if not _differs_from_all(candidate.view, views[: len(picked)]):
            continue
        if candidate.time is not None:
            insort(times, candidate.time)
        views[len(picked)] = candidate.view
        picked.append(candidate)
    return picked


def _is_near(time: float | None, times: list[float], min_gap: float) -> bool:
    if time is None:
        return False
    place = bisect(times, time)
    neighbours = times[max(place - 1, 0) : place + 1]
    return any(abs(time - other) < min_gap - TIME_TOLERANCE for other in neighbours)


def _differs_from_all(view: Bytes, others: Bytes) -> bool:
    lit = np.count_nonzero(view > LIT * view.max())
    changed = np.count_nonzero(abs(others - view.astype(np.int16)) > CHANGE, axis=1)
    return bool(np.all(changed >= NEW_VIEW * lit))
