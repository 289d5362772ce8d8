"""Sharp pictures that photographs rarely are: textures, charts, pages and test patterns."""

from collections.abc import Callable

import cv2
import numpy as np

from evenblur.arrays import Array, Bytes, Floats
from evenblur.training.simulation.chance import Chance, Shape
from evenblur.training.simulation.defects import gaussian_blur
from evenblur.training.simulation.lettering import lettering, stamp, words

BAR_LEVELS = (255, 226, 179, 150, 105, 76, 29, 0)  # the luma of television's colour bars


def shapes(shape: Shape, chance: Chance) -> Bytes:
    """Plain discs, boxes and lines over one another."""
    return _scatter(shape, round(chance.scale(8, 300)), chance.scale(5, 40), chance)


def lone_shapes(shape: Shape, chance: Chance) -> Bytes:
    """An object or two on a plain ground."""
    return _scatter(shape, chance.whole(1, 3), chance.scale(12, 120), chance)


def leaves(shape: Shape, chance: Chance) -> Bytes:
    """Fallen leaves: discs of every size that fill the picture."""
    canvas = np.full((2 * shape[0], 2 * shape[1]), 128, np.uint8)
    least = max(chance.scale(3, 12), canvas.size**0.5 / 250)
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
    """A random texture, from a fine one to one that a photograph's spectrum would have."""
    slope = chance.uniform(-0.7, 0.4)
    layers = chance.white_noise(shape).copy()
    for period in (2, 4, 8, 16, 32):
        layers += period**slope * chance.smooth_noise(shape, period)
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
    if chance.happens(0.1):
        paper, ink = ink, paper
    canvas = np.full(shape, paper, np.uint8)
    size = max(round(min(chance.scale(10, 34), shape[0] / 9)), 7)
    left, top = (round(side * chance.uniform(0.01, 0.14)) for side in shape[::-1])
    length = max(round(2 * (shape[1] - 2 * left) / size), 3)
    lines = lettering([words(length, chance, prose=True) for _ in range(4)], size, chance)
    bottom = round(shape[0] * min(chance.uniform(0.6, 1.3), 1)) - top
    for row in range(top, bottom, round(size * chance.uniform(1.2, 2.2))):
        line = chance.pick(lines)
        line = np.roll(line, chance.whole(0, line.shape[1]), axis=1)[:, : shape[1] - 2 * left]
        end = round(line.shape[1] * min(chance.uniform(0.5, 2), 1))
        stamp(canvas, line[:, :end], (left, row), ink)
    return canvas


def colour_bars(shape: Shape, chance: Chance) -> Bytes:
    """Bars or a grey scale, perhaps with other strips below and a label."""
    canvas = np.empty(shape, np.uint8)
    tops = [0, *sorted(chance.uniform(0.55, 0.92, chance.pick([0, 0, 1, 2])))]
    for top in tops:
        levels = np.array(BAR_LEVELS[: chance.whole(7, 8)]) * chance.pick([0.75, 0.75, 1, 0.86])
        if top or chance.happens(0.25):
            levels = chance.pick(
                [np.linspace(0, 255, chance.whole(5, 16)), chance.permutation(levels)]
            )
        columns = np.arange(shape[1]) * len(levels) // shape[1]
        canvas[round(top * shape[0]) :] = levels[columns]
    if chance.happens(0.3):
        (line,) = lettering([words(9, chance)], max(shape[0] // 14, 7), chance)
        stamp(
            canvas, line, chance.point([int(side * 0.7) for side in shape]), chance.pick([0, 255])
        )
    return canvas


def title_card(shape: Shape, chance: Chance) -> Bytes:
    """A few lines on a plain ground, as a processor shows without a scope or an editor adds."""
    ground = chance.uniform(0, 110) if chance.happens(0.88) else chance.uniform(110, 190)
    slope = chance.pick([0, 0, 40]) * np.linspace(0, 1, shape[0])[:, None]
    canvas = np.broadcast_to(ground + slope, shape).astype(np.uint8, order="C")
    size = max(round(shape[0] * chance.scale(0.035, 0.12)), 7)
    texts = [words(chance.whole(6, 24), chance, prose=True) for _ in range(chance.whole(1, 4))]
    centred, pitch = chance.happens(0.5), round(size * chance.uniform(1.3, 2.6))
    top, left = round(shape[0] * chance.uniform(0.15, 0.5)), shape[1] // chance.whole(5, 14)
    ink = chance.whole(200, 255)
    for number, line in enumerate(lettering(texts, size, chance)):
        start = max((shape[1] - line.shape[1]) // 2, 0) if centred else left
        stamp(canvas, line, (start, top + number * pitch), ink)
    return canvas


PATTERNS: tuple[Callable[[Shape, Chance], Array], ...] = (
    *(shapes, lone_shapes, lone_shapes, leaves, leaves),
    *(grit, grit, weave, page, page),
)
