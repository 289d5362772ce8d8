"""Things that look blurry though they are in focus: skies, bare walls, boards and glare."""

import math

import cv2
import numpy as np

from evenblur.arrays import Array, Bytes, Floats
from evenblur.blur.scaling import Size
from evenblur.training.simulation.chance import Chance
from evenblur.training.simulation.colour import blend, shade
from evenblur.training.simulation.defects import to_bytes

# A sky's colour overhead and at the horizon.
SKIES = (
    ((70, 120, 200), (175, 205, 230)),
    ((35, 70, 150), (110, 155, 210)),
    ((150, 160, 175), (215, 218, 222)),
    ((235, 240, 248), (252, 252, 252)),
    ((85, 105, 160), (240, 185, 140)),
    ((10, 14, 32), (45, 50, 80)),
)


def with_glare(pixels: Bytes, chance: Chance) -> Bytes:
    """Add the glow of the sun or of a lamp."""
    height, width = pixels.shape[:2]
    rows, columns = np.ogrid[:height:8, :width:8]
    left, top = chance.point((height // 2, width))
    reach = np.hypot(rows - top, columns - left) / (width * chance.scale(0.04, 0.25))
    colour = (255, chance.uniform(200, 255), chance.uniform(130, 255))
    glow = chance.uniform(0.6, 2) / (1 + reach[..., None] ** 2) * colour
    return cv2.add(pixels, cv2.resize(to_bytes(glow), (width, height)))


def with_surface(pixels: Bytes, chance: Chance) -> Bytes:
    """Put a wall, a floor or a silhouette with a crisp outline along one side of a scene."""
    height, width = pixels.shape[:2]
    turns = chance.whole(0, 3)
    along, deep = (height, width) if turns % 2 else (width, height)
    opacity = np.ascontiguousarray(np.rot90(_above_skyline((along, deep), chance), turns))
    return blend(pixels, chance.pick([wall, boards])((width, height), chance), opacity)


def wall(size: Size, chance: Chance) -> Bytes:
    """Unevenly lit paint, plaster or asphalt, or a deep shadow."""
    grain = chance.scale(0.3, 6) * _fractal(size[::-1], 8, chance.uniform(0.8, 1.6), chance)
    level = chance.uniform(0, 25) if chance.happens(0.25) else chance.uniform(60, 250)
    return _painted(level + grain * min(level / 80, 1), chance)


def boards(size: Size, chance: Chance) -> Bytes:
    """Planks, siding or blinds. They have streaks, as motion leaves, but crisp seams and joints."""
    side = math.ceil(math.hypot(*size))
    pitch = chance.whole(8, 90)
    board, depth = np.divmod(np.arange(side), pitch)
    tones = chance.uniform(70, 220) + chance.scale(2, 30) * chance.normal(size=side)
    profile = tones[board] + chance.normal(0, 25) * depth / pitch
    profile[depth < chance.whole(1, 3)] *= chance.uniform(0.2, 0.8)
    streaks = chance.standard_normal((side, chance.whole(3, 60)), np.float32)
    grain = chance.scale(0.5, 12) * cv2.resize(streaks, (side, side))
    luma = profile.astype(np.float32)[:, None] + grain
    for _ in range(chance.pick([0, 4, 20])):
        left, top = chance.whole(0, side), chance.whole(0, side // pitch) * pitch
        luma[top : top + chance.pick([pitch, pitch, 3]), left : left + 2] *= 0.5
    angle = chance.pick([0, 0, 90]) + chance.normal(0, chance.pick([2, 25]))
    turn = cv2.getRotationMatrix2D((side / 2, side / 2), angle, 1)
    turn[:, 2] -= (side - np.array(size)) / 2
    return _painted(cv2.warpAffine(luma, turn, size), chance)


def _painted(luma: Array, chance: Chance) -> Bytes:
    colour = 1 + chance.pick([0.03, 0.2]) * chance.normal(size=(3, 1))
    pixels = cv2.transform(cv2.convertScaleAbs(luma), colour)
    return shade(pixels, chance) if chance.happens(0.7) else pixels


def under_sky(pixels: Bytes, chance: Chance) -> Bytes:
    """Replace what lies above a crisp skyline. A sky is soft, but it is not out of focus."""
    size = pixels.shape[1::-1]
    return blend(pixels, sky(size, chance), _above_skyline(size, chance))


def _above_skyline(size: Size, chance: Chance) -> Bytes:
    width, height = size
    above = np.arange(height, dtype=np.float32)[:, None] < height * _skyline(width, chance)
    return cv2.GaussianBlur(above * np.uint8(255), (3, 3), 0.5)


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
    return np.sum(
        [roughness**step * chance.smooth_noise(shape, period / 2**step) for step in octaves], 0
    )
