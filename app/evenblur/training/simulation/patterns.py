"""Sharp pictures that photographs rarely are: textures, charts and pages."""

import string
from collections.abc import Callable

import cv2
import numpy as np

from evenblur.arrays import Array, Bytes, Floats
from evenblur.training.simulation.chance import Chance, Shape
from evenblur.training.simulation.defects import gaussian_blur

_LETTERS = list(string.ascii_letters + string.digits + "::/-.      ")


def words(length: int, chance: Chance) -> str:
    return "".join(chance.choice(_LETTERS, length))


def shapes(shape: Shape, chance: Chance) -> Bytes:
    """Plain discs, boxes and lines over one another."""
    return _scatter(shape, round(chance.scale(8, 300)), chance.scale(5, 40), chance)


def lone_shapes(shape: Shape, chance: Chance) -> Bytes:
    """An object or two on a plain ground."""
    return _scatter(shape, chance.whole(1, 3), chance.scale(12, 120), chance)


def leaves(shape: Shape, chance: Chance) -> Bytes:
    """Fallen leaves: discs of every size that fill the picture."""
    canvas = np.full((2 * shape[0], 2 * shape[1]), 128, np.uint8)
    least = chance.scale(3, 12)
    radii = least / np.sqrt(chance.uniform(0.002, 1, round(canvas.size / 8 / least**2) + 1))
    discs = np.column_stack([chance.random((len(radii), 3)) * [*canvas.shape, 180], radii])
    for top, left, level, radius in discs.astype(int).tolist():
        cv2.circle(canvas, (left, top), radius, 40 + level, -1)
    return cv2.resize(canvas, shape[::-1], interpolation=cv2.INTER_AREA)


def _scatter(shape: Shape, number: int, size: float, chance: Chance) -> Bytes:
    canvas = np.full(shape, chance.whole(0, 255), np.uint8)
    edge = chance.pick([cv2.LINE_8, cv2.LINE_AA])
    for _ in range(number):
        (left, top), level = chance.point(shape), chance.whole(0, 255)
        reach, other = (round(size * chance.scale(0.3, 3)) for _ in range(2))
        if chance.happens(0.5):
            cv2.circle(canvas, (left, top), reach, level, -1, edge)
        elif chance.happens(0.7):
            cv2.rectangle(
                canvas, (left - reach, top - other), (left + reach, top + other), level, -1
            )
        else:
            cv2.line(canvas, (left, top), chance.point(shape), level, chance.whole(1, 4), edge)
    return canvas


def grit(shape: Shape, chance: Chance) -> Floats:
    """A random texture, from white to one that a photograph's spectrum would have."""
    slope = chance.uniform(-2, 0.4)
    layers = chance.standard_normal(shape, np.float32)
    for period in (2, 4, 8, 16, 32):
        layers += period**slope * chance.swell(shape, period)
    if chance.happens(0.25):
        layers = np.sign(gaussian_blur(layers, chance.scale(0.5, 4)))
    return chance.uniform(100, 150) + layers * (chance.uniform(30, 70) / (layers.std() + 1e-3))


def weave(shape: Shape, chance: Chance) -> Array:
    """Checks or stripes, upright or turned."""
    angle = chance.pick([0, chance.uniform(0, np.pi)])
    period = chance.whole(3, 40)
    rows, columns = (np.arange(side, dtype=np.float32) + 0.5 for side in shape)

    def bands(turn: float) -> Floats:
        along = rows[:, None] * np.float32(np.sin(turn)) + columns * np.float32(np.cos(turn))
        return (np.sin(along * np.float32(np.pi / period)) * period).clip(-1, 1)

    pattern = bands(angle) * (bands(angle + np.pi / 2) if chance.happens(0.7) else 1)
    return 127.5 + chance.uniform(30, 127.5) * pattern


def page(shape: Shape, chance: Chance) -> Bytes:
    paper, ink = chance.whole(190, 255), chance.whole(0, 80)
    if chance.happens(0.15):
        paper, ink = ink, paper
    canvas = np.full(shape, paper, np.uint8)
    size = chance.scale(0.35, 1.3)
    for baseline in range(chance.whole(15, 40), shape[0], round(size * chance.uniform(32, 70))):
        line = words(round(shape[1] / 16 / size * chance.uniform(0.5, 1)), chance)
        cv2.putText(
            canvas, line, (8, baseline), cv2.FONT_HERSHEY_SIMPLEX, size, ink, 1, cv2.LINE_AA
        )
    return canvas


PATTERNS: tuple[Callable[[Shape, Chance], Array], ...] = (
    shapes,
    lone_shapes,
    lone_shapes,
    leaves,
    grit,
    grit,
    weave,
    page,
)
