"""Crisp things that an endoscope draws over a scene, grey or in colour."""

import math

import cv2
import numpy as np

from evenblur.arrays import Bytes, Flags
from evenblur.training.simulation.chance import Chance
from evenblur.training.simulation.defects import gaussian_blur
from evenblur.training.simulation.patterns import words


def add_overlays(canvas: Bytes, chance: Chance) -> Flags:
    """Draw some of glints, a border, a panel and text. Returns what the border and panel hide."""
    hidden = np.zeros(canvas.shape[:2], bool)
    if chance.happens(0.7):
        add_glints(canvas, chance)
    if chance.happens(0.65):
        hidden = _border(canvas, chance)
    if chance.happens(0.35):
        hidden[_panel(canvas, chance)] = True
    if chance.happens(0.65):
        _text(canvas, chance)
    return hidden


def add_glints(canvas: Bytes, chance: Chance) -> None:
    shine = np.zeros(canvas.shape[:2], np.uint8)
    size = chance.scale(1, 5)
    for _ in range(round(shine.size / chance.scale(3000, 40000) / size) + 1):
        centre = np.array(chance.point(canvas.shape))
        for _ in range(chance.pick([1, 1, 2, 5])):
            place = (centre + chance.normal(0, 8, 2)).astype(int).tolist()
            axes = [round(size * chance.scale(0.4, 2)) for _ in range(2)]
            strength = 255 if chance.happens(0.7) else chance.whole(70, 255)
            cv2.ellipse(shine, place, axes, chance.uniform(0, 180), 0, 360, strength, -1)
    shine = gaussian_blur(shine, chance.pick([0, 0.6, 1.2]))
    shine = cv2.merge([shine] * math.prod(canvas.shape[2:]))
    canvas += cv2.multiply(255 - canvas, shine, scale=1 / 255)


def _border(canvas: Bytes, chance: Chance) -> Flags:
    height, width = canvas.shape[:2]
    rows = abs(np.linspace(-1, 1, height, dtype=np.float32))[:, None] * chance.uniform(0.9, 1.15)
    columns = abs(np.linspace(-1, 1, width, dtype=np.float32)) * chance.uniform(0.9, 1.3)
    outside = (rows > 1) | (columns > 1)
    if chance.happens(0.4):
        outside |= rows + columns > chance.uniform(1.4, 1.8)
    elif chance.happens(0.6):
        outside |= rows**2 + columns**2 > chance.uniform(0.9, 1.5)
    canvas[outside] = chance.whole(0, 255) if chance.happens(0.15) else chance.whole(0, 22)
    return outside


def _panel(canvas: Bytes, chance: Chance) -> tuple[slice, slice]:
    sides = canvas.shape[:2]
    height, width = (round(side * chance.uniform(0.12, 0.33)) for side in sides)
    top, left = (
        chance.pick([margin := chance.whole(0, 20), side - extent - margin])
        for side, extent in zip(sides, (height, width), strict=True)
    )
    place = slice(top, top + height), slice(left, left + width)
    panel = canvas[place]
    colour = chance.integers(30, 201, canvas.shape[2:])
    panel[:] = colour * chance.pick([0, 1])
    if chance.happens(0.3):
        cv2.rectangle(panel, (0, 0), (width - 1, height - 1), [chance.pick([0, 230])] * 3, 2)
    if chance.happens(0.7):
        path = np.array([chance.point(panel.shape) for _ in range(4)], np.int32)
        cv2.polylines(panel, [path], False, [chance.whole(0, 255)] * 3, chance.whole(1, 3))
    return place


def _text(canvas: Bytes, chance: Chance) -> None:
    ink = chance.whole(200, 255) if chance.happens(0.75) else chance.pick([0, chance.whole(0, 200)])
    size, weight = chance.scale(0.35, 1.1), chance.whole(1, 2)
    for _ in range(chance.whole(1, 2)):
        left, top = chance.point([side * 3 // 4 for side in canvas.shape])
        for line in range(1, chance.whole(2, 5)):
            place = left, top + round(line * size * 36)
            text = words(chance.whole(2, 14), chance)
            cv2.putText(
                canvas, text, place, cv2.FONT_HERSHEY_SIMPLEX, size, [ink] * 3, weight, cv2.LINE_AA
            )
