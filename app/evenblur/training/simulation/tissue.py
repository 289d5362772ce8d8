"""Made-up tissue, for what no training frame shows: a lumen with folds, and the wall up close."""

import math

import cv2
import numpy as np

from evenblur.arrays import Array, Bytes, Floats
from evenblur.training.simulation.chance import Chance, Shape
from evenblur.training.simulation.defects import gaussian_blur


def lumen(shape: Shape, chance: Chance) -> Floats:
    """The light, around 1, in a tube: rings of folds with crisp edges, around a dark far end."""
    side = math.sqrt(shape[0] * shape[1])
    left, top = chance.normal(0.5, 0.28, 2) * shape[::-1]
    rows, columns = (np.arange(length, dtype=np.float32) for length in shape)
    stretch = chance.scale(0.6, 1.6)
    squares = ((rows[:, None] - float(top)) * stretch) ** 2 + (
        (columns - float(left)) / stretch
    ) ** 2
    radius = np.sqrt(squares) / side + chance.uniform(0.02, 0.07) * chance.smooth_noise(
        shape, side / 3
    )
    radius = np.maximum(radius, 0.01)
    phase = np.log(radius + 0.08) * chance.uniform(0.7, 4)
    phase += chance.uniform(0.1, 0.5) * chance.smooth_noise(shape, side / chance.uniform(2, 5))
    # Each fold hides the foot of the next, so the light falls off abruptly behind its crest.
    folds = 0.5 - (phase - np.floor(phase))
    depth = chance.uniform(0.1, 0.7) * (chance.smooth_noise(shape, side / 2) + 0.6).clip(0, 1.3)
    reach = chance.uniform(0.04, 0.35)
    darkness = chance.pick([0.5, 0.85, 0.98]) / (1 + (radius / reach) ** 4)
    return gaussian_blur((1 - darkness) * (1 + depth * folds), 0.5)


def shading(shape: Shape, chance: Chance) -> Floats:
    """Uneven light, around 1."""
    period = max(shape) / chance.uniform(1, 4)
    return np.exp(chance.uniform(0.03, 0.3) * chance.smooth_noise(shape, period))


def vessels(shape: Shape, chance: Chance) -> Array:
    """The share of light that a net of winding vessels leaves."""
    side = math.sqrt(shape[0] * shape[1])
    plane = np.zeros(shape, np.uint8)
    winding = chance.uniform(0.25, 0.7)
    for width, most in (side / 300, 160), (side / 130, 14):
        count = round(chance.scale(most / 6, most))
        headings = chance.uniform(0, 7, (count, 1)) + chance.normal(0, winding, (count, 24)).cumsum(
            1
        )
        steps = np.stack([np.cos(headings), np.sin(headings)], 2) * width * chance.uniform(2, 4)
        paths = chance.random((count, 1, 2)) * shape[::-1] + steps.cumsum(1)
        for level, some in zip((110, 180, 255), np.array_split(16 * paths, 3), strict=True):
            thickness = max(round(width * chance.uniform(0.5, 1.2)), 1)
            cv2.polylines(
                plane, list(some.astype(np.int32)), False, level, thickness, cv2.LINE_AA, 4
            )
    patches = (0.7 + 0.4 * chance.smooth_noise(shape, side / 4)).clip(0.1, 1.3)
    return 1 - chance.scale(0.05, 0.3) / 255 * patches * plane


def pits(shape: Shape, chance: Chance) -> Array:
    """The fine, granular pattern of mucosa, around 1."""
    period = chance.scale(2.5, 7)
    cells = abs(chance.smooth_noise(shape, period)) + chance.smooth_noise(shape, 3 * period) / 2
    return 1 + chance.scale(0.015, 0.06) * (cells - 0.7)


def glints(shape: Shape, chance: Chance) -> Bytes:
    """The opacity of wet specks, which lie in clusters."""
    shine = np.zeros(shape, np.uint8)
    unit = math.sqrt(shape[0] * shape[1]) / 500
    size = unit * chance.scale(0.8, 5)
    for _ in range(round(chance.scale(2, 40))):
        centre, angle = np.array(chance.point(shape)), chance.uniform(0, 180)
        for place in centre + chance.normal(0, 12 * unit, (chance.pick([1, 1, 2, 7]), 2)):
            level = 255 if chance.happens(0.7) else chance.whole(90, 255)
            if chance.happens(0.25):
                corners = place + chance.normal(0, 1.5 * size, (6, 2))
                cv2.fillPoly(shine, [corners.astype(np.int32)], level)
            else:
                axes = [round(size * chance.scale(0.3, limit)) for limit in (2.5, 1.2)]
                cv2.ellipse(shine, place.astype(int).tolist(), axes, angle, 0, 360, level, -1)
    return gaussian_blur(shine, chance.pick([0, 0.6, 1.0]))
