"""What a made-up scene shows: pieces of sharp pictures, and the parts to blur."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from evenblur.arrays import Bytes
from evenblur.regions.scaling import Size
from evenblur.training.simulation.chance import Chance


def cut(pictures: Sequence[Bytes], size: Size, chance: Chance, zoom: float = 1) -> Bytes:
    """A piece of one picture at its own sharpness, mirrored at its edges where it is too small."""
    picture = chance.pick(pictures)
    if chance.happens(0.1):
        picture = cv2.transpose(picture)
    if chance.happens(0.5):
        picture = cv2.flip(picture, 1)
    if zoom != 1:
        picture = cv2.resize(picture, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)
    width, height = size
    down, across = max(0, height - picture.shape[0]), max(0, width - picture.shape[1])
    top, left = chance.whole(0, down), chance.whole(0, across)
    picture = cv2.copyMakeBorder(picture, top, down - top, left, across - left, cv2.BORDER_REFLECT)
    top, left = chance.whole(0, len(picture) - height), chance.whole(0, picture.shape[1] - width)
    return picture[top : top + height, left : left + width].copy()


def busy_share(pixels: Bytes) -> float:
    """How much of a picture has detail that would show a blur."""
    return float(np.mean(cv2.absdiff(pixels[::8, 1::8], pixels[::8, :-1:8]) > 3))


def blend(behind: Bytes, front: Bytes, opacity: Bytes) -> Bytes:
    share = opacity * np.float32(1 / 255)
    return cv2.blendLinear(front, behind, share, 1 - share)


def part(size: Size, masks: Sequence[Bytes], chance: Chance) -> Bytes:
    """255 in a random part of the picture: a box, an ellipse, a side, blobs or a real outline."""
    plane = np.zeros(size[::-1], np.uint8)
    centre, axes = chance.uniform(0.1, 0.9, 2) * size, chance.uniform(0.15, 0.45, 2) * size
    match chance.whole(0, 4):
        case 0:
            cv2.rectangle(plane, np.int32(centre - axes), np.int32(centre + axes), 255, -1)
        case 1:
            turn = chance.uniform(0, 180)
            cv2.ellipse(plane, np.int32(centre), np.int32(axes), turn, 0, 360, 255, -1)
        case 2:
            angle = chance.pick([chance.uniform(0, math.pi), chance.pick([0, math.pi / 2])])
            along = np.array([math.cos(angle), math.sin(angle)]) * 2 * max(size)
            corners = [centre - along, centre + along, centre + along[::-1] * (-1, 1)]
            cv2.fillConvexPoly(plane, np.array(corners, np.int32), 255)
        case 3:
            plane[chance.swell(plane.shape, max(size) / chance.uniform(1, 3.5)) > 0] = 255
        case _:
            plane = cv2.resize(chance.pick(masks), size)
    return plane if chance.happens(0.6) else ~plane
