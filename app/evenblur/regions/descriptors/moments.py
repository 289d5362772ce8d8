"""How low-pass filters change a region's moments. A blurry region hardly changes."""

import cv2
import numpy as np

from evenblur.arrays import Array, Floats, Labels
from evenblur.kernel import kernel
from evenblur.regions.scene import Scene
from evenblur.regions.segmentation import Segmentation

Columns = dict[str, Array]

FILTER_SIZES = (3, 5, 7, 9)  # pixels
MOMENTS = ("mean", "variance", "third", "fourth")
LARGEST_CHANGE = 4  # times the original; a third moment near zero would give any ratio


def moments(scene: Scene, regions: Segmentation) -> Columns:
    original = central_moments(regions, regions.luma)
    columns = {}
    for size in FILTER_SIZES:
        filtered = central_moments(regions, low_pass(regions.luma, size))
        for name, before, after in zip(MOMENTS, original, filtered, strict=True):
            columns[f"{name}.change{size}"] = change(before, after)
    return columns


def low_pass(pixels: Array, size: int) -> Array:
    return cv2.blur(pixels, (size, size))


def change(before: Array, after: Array) -> Array:
    """The paper's evolution, (after − before) / before; 0 where there was nothing to change."""
    ratio = np.divide(after - before, before, out=np.zeros(len(before)), where=abs(before) > 1e-6)
    return ratio.clip(-LARGEST_CHANGE, LARGEST_CHANGE)


def central_moments(regions: Segmentation, plane: Floats) -> Array:
    """Four rows: each region's mean, and its central moments of order 2, 3 and 4."""
    sums = np.zeros((regions.count + 1, 4))
    _add_powers(regions.labels.ravel(), plane.ravel(), sums)
    mean, second, third, fourth = sums[:-1].T / np.maximum(regions.areas, 1)
    return np.array(
        [
            mean,
            np.maximum(second - mean**2, 0),
            third - 3 * mean * second + 2 * mean**3,
            fourth - 4 * mean * third + 6 * mean**2 * second - 3 * mean**4,
        ]
    )


@kernel
def _add_powers(labels: Labels, values: Floats, sums: Array) -> None:
    for place in range(len(labels)):
        value = np.float64(values[place])
        row, square = sums[labels[place]], value * value
        row[0] += value
        row[1] += square
        row[2] += square * value
        row[3] += square * square
