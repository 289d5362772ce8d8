"""Small compact regions on a grid that bend to the edges: one round of SLIC (Achanta, 2012)."""

import cv2
import numpy as np

from evenblur.arrays import Bytes, Labels
from evenblur.blur.scaling import resize
from evenblur.kernel import kernel
from evenblur.regions.scene import Scene
from evenblur.regions.segmentation import Segmentation

STEP = 8  # pixels of the network's small copy between seeds; its sides are multiples of this
STIFFNESS = 36  # squared grey levels that a squared pixel of distance from the seed costs


def segment(scene: Scene) -> Segmentation:
    rgb = scene.network_input.colours
    rows, columns = rgb.shape[0] // STEP, rgb.shape[1] // STEP
    labels = np.empty(rgb.shape[:2], np.int32)
    _assign(cv2.blur(rgb, (3, 3)), resize(rgb, (columns, rows)), labels)
    return Segmentation(rgb, labels, rows * columns)


@kernel
def _assign(rgb: Bytes, seeds: Bytes, labels: Labels) -> None:
    """Give each pixel the nearest, in colour and place, of the four seeds around it."""
    height, width = labels.shape
    rows, columns = seeds.shape[:2]
    # The seeds' values are spread to one a pixel, so that the inner loop vectorizes.
    colours = np.empty((4, 3, width), np.int32)
    offsets, numbers = np.empty((4, width), np.int32), np.empty((4, width), np.int32)
    line, least = np.empty((3, width), np.int32), np.empty(width, np.int32)
    for row in range(height):
        upper = (row - STEP // 2) // STEP
        for column in range(width):
            least[column] = 2**30
            for channel in range(3):
                line[channel, column] = rgb[row, column, channel]
        for corner in range(4):
            up = min(max(upper + corner // 2, 0), rows - 1)
            if row == 0 or row % STEP == STEP // 2:
                for column in range(width):
                    over = min(max((column - STEP // 2) // STEP + corner % 2, 0), columns - 1)
                    numbers[corner, column] = up * columns + over
                    offsets[corner, column] = _strain(column, over)
                    for channel in range(3):
                        colours[corner, channel, column] = seeds[up, over, channel]
            strain, out = _strain(row, up), labels[row]
            for column in range(width):
                red = np.int32(line[0, column] - colours[corner, 0, column])
                green = np.int32(line[1, column] - colours[corner, 1, column])
                blue = np.int32(line[2, column] - colours[corner, 2, column])
                cost = np.int32(
                    red * red + green * green + blue * blue + offsets[corner, column] + strain
                )
                out[column] = numbers[corner, column] if cost < least[column] else out[column]
                least[column] = min(cost, least[column])


@kernel
def _strain(pixel: int, seed: int) -> int:
    return STIFFNESS * (2 * pixel + 1 - (2 * seed + 1) * STEP) ** 2 // 4
