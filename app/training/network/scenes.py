"""What a made-up scene shows: pieces of sharp pictures, skies, and the parts to blur."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from app.arrays import Bytes, Floats
from app.regions.scaling import Size
from app.training.simulation.chance import Chance

# A sky's colour overhead and at the horizon.
SKIES = (
    ((70, 120, 200), (175, 205, 230)),
    ((35, 70, 150), (110, 155, 210)),
    ((150, 160, 175), (215, 218, 222)),
    ((235, 240, 248), (252, 252, 252)),
    ((85, 105, 160), (240, 185, 140)),
    ((10, 14, 32), (45, 50, 80)),
)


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


def under_sky(pixels: Bytes, chance: Chance) -> Bytes:
    """Replace what lies above a crisp skyline. A sky is soft, but it is not out of focus."""
    height, width = pixels.shape[:2]
    above = np.arange(height, dtype=np.float32)[:, None] < height * _skyline(width, chance)
    opacity = cv2.GaussianBlur(above * np.uint8(255), (3, 3), 0.5)
    return blend(pixels, sky((width, height), chance), opacity)


def _skyline(width: int, chance: Chance) -> Floats:
    """Each column's depth of sky, as a share of the height: hills, with or without buildings."""
    hills = chance.scale(0.004, 0.1) * _fractal((1, width), width / 2, 0.6, chance)[0]
    depths = chance.uniform(0.15, 0.7) + hills
    for _ in range(chance.pick([0, 0, 1, 3, 12])):
        left, span = chance.whole(0, width), round(width * chance.scale(0.02, 0.4))
        roof = chance.pick([0, chance.uniform(0, 0.2)]) * abs(np.linspace(-1, 1, span))
        building = depths[left : left + span]
        building[:] = np.minimum(building, chance.uniform(0.03, 0.5) + roof[: len(building)])
    return depths


def sky(size: Size, chance: Chance) -> Bytes:
    width, height = size
    zenith, horizon = np.clip(chance.pick(SKIES) + chance.normal(0, 10, (2, 3)), 0, 255)
    column = np.linspace(zenith, horizon, height).round().astype(np.uint8)
    clear = cv2.resize(column[:, None], size, interpolation=cv2.INTER_NEAREST)
    if chance.happens(0.4):
        return clear
    # Clouds are drawn narrow and then stretched, which flattens them as distance does.
    shape = height // 2, round(width / chance.uniform(2, 7))
    vapour = _fractal(shape, height / chance.uniform(4, 12), chance.uniform(0.4, 0.8), chance)
    cover = chance.scale(25, 400) * (vapour + chance.uniform(-1, 0.7))
    light = chance.uniform(170, 255) - chance.uniform(0, 25) * vapour
    cover, light = (
        cv2.resize(plane.clip(0, 255).astype(np.uint8), size) for plane in (cover, light)
    )
    return blend(clear, cv2.cvtColor(light, cv2.COLOR_GRAY2RGB), cover)


def _fractal(shape: tuple[int, int], period: float, roughness: float, chance: Chance) -> Floats:
    """Hills on hills, each `roughness` times as high as the last and half as wide."""
    octaves = range(max(int(math.log2(period)), 1))
    return np.sum([roughness**step * chance.swell(shape, period / 2**step) for step in octaves], 0)
