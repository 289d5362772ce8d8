"""Top-down segmentation of a colour pyramid (Konik, Lozano and Laget, 1996)."""

import cv2
import numpy as np

from evenblur.arrays import Bytes, Labels
from evenblur.kernel import kernel
from evenblur.regions.clustering import quantizer
from evenblur.regions.scene import Scene
from evenblur.regions.segmentation import Segmentation
from evenblur.regions.segmenters.flooding import flood

GAMMA = 2.2
TOP_PIXELS = 2000  # the top level is the first with no more than this
TOLERANCE = 40  # grey levels of colour distance; a child further from every parent starts a region
_WEIGHTS = np.array([1, 3, 3, 1], np.float32) / 8  # 4×4 children a parent, so 4 parents a child
_TO_LIGHT = ((np.arange(256) / 255) ** GAMMA).astype(np.float32)


def segment(scene: Scene) -> Segmentation:
    levels = build_levels(scene.working)
    parents = levels.pop()
    palette = scene.clustering(parents)
    labels, count = quantizer(palette)(parents), len(palette)
    for children in reversed(levels):
        inherited = np.empty(children.shape[:2], np.int32)
        count = _propagate(parents, labels, count, children, inherited)
        parents, labels = children, inherited
    return _connect(scene.working, labels)


def build_levels(rgb: Bytes) -> list[Bytes]:
    """From the picture up. Pixels are averaged as amounts of light, where colours add."""
    levels, light = [rgb], cv2.LUT(rgb, _TO_LIGHT)
    while light.shape[0] * light.shape[1] > TOP_PIXELS:
        light = cv2.sepFilter2D(light, -1, _WEIGHTS, _WEIGHTS, anchor=(1, 1))[::2, ::2].copy()
        levels.append(cv2.convertScaleAbs(light ** (1 / GAMMA), alpha=255))
    return levels


def _connect(rgb: Bytes, labels: Labels) -> Segmentation:
    """Make each connected piece a region, and give crumbs to the neighbour most like them."""
    heights = []
    for before, after in (np.s_[:, :-1], np.s_[:, 1:]), (np.s_[:-1], np.s_[1:]):
        change = cv2.cvtColor(cv2.absdiff(rgb[before], rgb[after]), cv2.COLOR_RGB2GRAY)
        heights.append(np.maximum(change, 1) * (labels[before] != labels[after]))
    return flood(rgb, heights[0], heights[1], depth=-255)


@kernel
def _propagate(parents: Bytes, labels: Labels, count: int, children: Bytes, out: Labels) -> int:
    """Give each child its most similar parent's label. Returns the new number of labels."""
    last_row, last_column, inherited = labels.shape[0] - 1, labels.shape[1] - 1, count
    for row in range(out.shape[0]):
        rows = (max(row - 1, 0) // 2, min((row + 1) // 2, last_row))
        for column in range(out.shape[1]):
            least, label = TOLERANCE**2, -1
            for up in rows:
                for over in (max(column - 1, 0) // 2, min((column + 1) // 2, last_column)):
                    distance = _distance(children, row, column, parents, up, over)
                    if distance < least:
                        least, label = distance, labels[up, over]
            if label < 0:  # an orphan joins a region that a sibling like it has just started
                for up, over in ((row - 1, column), (row, column - 1)):
                    if min(up, over) >= 0 and out[up, over] >= inherited:
                        distance = _distance(children, row, column, children, up, over)
                        if distance < least:
                            least, label = distance, out[up, over]
            if label < 0:
                label, count = count, count + 1
            out[row, column] = label
    return count


@kernel
def _distance(first: Bytes, row: int, column: int, second: Bytes, up: int, over: int) -> int:
    total = 0
    for channel in range(3):
        total += (np.int32(first[row, column, channel]) - second[up, over, channel]) ** 2
    return total
