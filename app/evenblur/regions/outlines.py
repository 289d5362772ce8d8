"""Regions as boxes and polygons, in the pixels of the full-size picture."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from evenblur.blur.scaling import Size
from evenblur.regions.segmentation import Segmentation

TOLERANCE = 0.8  # pixels of the small copy by which a polygon may leave the outline


class Shape(NamedTuple):
    region: int
    box: tuple[int, int, int, int]  # left, top, width, height
    outline: list[tuple[int, int]]
    area: int


def trace(regions: Segmentation, size: Size) -> Iterator[Shape]:
    """The shape of each region that has pixels. The outline is that of its largest piece."""
    scale = np.divide(size, regions.size)
    order = np.argsort(regions.labels, axis=None, kind="stable")
    places = np.stack(np.divmod(order, regions.size[0])[::-1], axis=1).astype(np.int32)
    for region, points in enumerate(np.split(places, np.cumsum(regions.areas))[:-1]):
        if not len(points):
            continue
        left, top, width, height = cv2.boundingRect(points)
        inside = regions.labels[top : top + height, left : left + width] == region
        pieces, _ = cv2.findContours(
            inside.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE, offset=(left, top)
        )
        polygon = cv2.approxPolyDP(max(pieces, key=cv2.contourArea), TOLERANCE, closed=True)
        start = np.floor((left, top) * scale).astype(int)
        end = np.ceil((left + width, top + height) * scale).astype(int).clip(max=size)
        outline = ((polygon[:, 0] + 0.5) * scale).astype(int).tolist()
        area = round(len(points) * scale.prod())
        yield Shape(region, (*start.tolist(), *(end - start).tolist()), outline, area)
