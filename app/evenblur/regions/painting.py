"""Carrying regions' values to the picture at its full size, along its own edges."""

import cv2
import numpy as np

from evenblur.arrays import Array, Bytes, Floats, Labels
from evenblur.kernel import kernel
from evenblur.regions.segmentation import Segmentation

STIFFNESS = 35  # grey levels of colour that count as much as one pixel of the small copy


def paint(regions: Segmentation, values: Bytes, rgb: Bytes) -> Bytes:
    """A plane of the size of `rgb` with each pixel's region's entry in `values`.

    Regions were found on a small copy. Near an outline, each full-size pixel joins the region
    that is nearest in colour and in place.
    """
    small = values.take(regions.labels)
    if small.shape == rgb.shape[:2]:
        return small
    plane = cv2.resize(small, rgb.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)
    outlines = np.flatnonzero(cv2.morphologyEx(small, cv2.MORPH_GRADIENT, None) > 0)
    colours = regions.means(regions.rgb).astype(np.float32)
    _refine(outlines, regions.labels, colours, values, rgb, plane)
    return plane


@kernel
def _refine(
    cells: Array, labels: Labels, colours: Floats, values: Bytes, rgb: Bytes, plane: Bytes
) -> None:
    rows, columns = labels.shape
    tall, wide = plane.shape[0] / rows, plane.shape[1] / columns
    # The nine cells around one: their region's colour, their place, and their region's value.
    points, answers = np.empty((9, 5), np.float32), np.empty(9, np.uint8)
    for cell in cells:
        row, column = divmod(cell, columns)
        for near in range(9):
            up = min(max(row + near // 3 - 1, 0), rows - 1)
            over = min(max(column + near % 3 - 1, 0), columns - 1)
            for channel in range(3):
                points[near, channel] = colours[labels[up, over], channel]
            points[near, 3], points[near, 4] = STIFFNESS * (up - row), STIFFNESS * (over - column)
            answers[near] = values[labels[up, over]]
        for line in range(_first_pixel(row, tall), _first_pixel(row + 1, tall)):
            down = np.float32(STIFFNESS * ((line + 0.5) / tall - 0.5 - row))
            for place in range(_first_pixel(column, wide), _first_pixel(column + 1, wide)):
                across = np.float32(STIFFNESS * ((place + 0.5) / wide - 0.5 - column))
                red, green, blue = rgb[line, place, 0], rgb[line, place, 1], rgb[line, place, 2]
                plane[line, place] = answers[
                    _nearest(
                        points, (np.float32(red), np.float32(green), np.float32(blue), down, across)
                    )
                ]


@kernel
def _nearest(points: Floats, point: tuple[np.float32, ...]) -> int:
    least, nearest = np.float32(np.inf), 0
    for index in range(9):
        distance = np.float32(0)
        for axis in range(5):
            distance += (points[index, axis] - point[axis]) ** 2
        nearest, least = index if distance < least else nearest, min(distance, least)
    return nearest


@kernel
def _first_pixel(cell: int, side: float) -> int:
    return int(np.ceil(cell * side - 0.5))
