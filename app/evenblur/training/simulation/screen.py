"""A video processor's screen: a border around the field of view, and panels and text over both."""

import math
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from evenblur.arrays import Bytes
from evenblur.blur.area import Window
from evenblur.training.simulation.chance import Chance, Shape
from evenblur.training.simulation.defects import gaussian_blur, to_bytes
from evenblur.training.simulation.lettering import lettering, stamp, words

OUTLINE_CORNERS = 180
SUBPIXEL_BITS = 4


@dataclass(frozen=True)
class Field:
    """Where a screen shows the scene."""

    opacity: Bytes  # of the screen's shape
    window: Window  # the box around it

    @property
    def shape(self) -> Shape:
        return self.opacity[self.window].shape[:2]

    @classmethod
    def whole(cls, shape: Shape) -> Self:
        return cls.of(np.full(shape, 255, np.uint8))

    @classmethod
    def of(cls, opacity: Bytes) -> Self:
        left, top, width, height = cv2.boundingRect(opacity)
        return cls(opacity, np.s_[top : top + height, left : left + width])

    @classmethod
    def letterbox(cls, shape: Shape, chance: Chance) -> Self:
        """Bars along some sides, from a hairline to a wide mount."""
        opacity = np.zeros(shape, np.uint8)
        used = chance.pick([(1, 1, 0, 0), (0, 0, 1, 1), (1, 1, 1, 1), chance.integers(0, 2, 4)])
        shares = chance.scale(0.006, 0.2) * chance.pick([np.ones(4), chance.uniform(0.2, 1.6, 4)])
        top, bottom, left, right = (shares * used * np.repeat(shape, 2)).astype(int).tolist()
        opacity[top : shape[0] - bottom, left : shape[1] - right] = 255
        return cls.of(opacity)

    @classmethod
    def of_scope(cls, shape: Shape, chance: Chance, *, large: bool = False) -> Self:
        """A circle, an octagon or a rounded box, of any size and anywhere, perhaps cut off."""
        height, width = shape
        tall = height * (
            chance.uniform(0.8, 1.02) if large or chance.happens(0.8) else chance.uniform(0.3, 0.8)
        )
        wide = min(tall * chance.pick([1, 1.15, 1.25, chance.scale(0.7, 1.8)]), 1.02 * width)
        angles = np.linspace(0, 2 * math.pi, OUTLINE_CORNERS, endpoint=False)
        points = np.column_stack([np.cos(angles), np.sin(angles)])
        match chance.weighted({"circle": 0.3, "cut circle": 0.25, "octagon": 0.25, "rounded": 0.2}):
            case "circle":
                grown = (
                    1
                    if chance.happens(0.45)
                    else chance.uniform(1, 0.98 * math.hypot(*shape) / tall)
                )
                wide, tall = (
                    grown * min(tall, wide) * chance.pick([1, 1, chance.scale(0.6, 1.3)]),
                    grown * tall,
                )
            case "cut circle":
                radius = chance.uniform(0.72, 0.98) * math.hypot(wide, tall)
                points = (points * radius / (wide, tall)).clip(-1, 1)
            case "octagon":
                across, down = chance.uniform(0.15, 0.6) * chance.uniform(0.8, 1.25, 2)
                corner = np.array([(1, 1 - down), (1 - across, 1)])
                signs = (1, 1), (-1, 1), (-1, -1), (1, -1)
                points = np.vstack([corner[:: x * y] * (x, y) for x, y in signs])
            case "rounded":
                points = np.sign(points) * abs(points) ** chance.uniform(0.15, 0.7)
        spare = abs(np.array([width - wide, height - tall])) / 2 + 0.03 * height
        centre = np.array([width, height]) / 2 + spare * chance.uniform(-1, 1, 2) * chance.pick(
            [0.1, 1]
        )
        corners = (centre + points * (wide / 2, tall / 2)) * 2**SUBPIXEL_BITS
        opacity = np.zeros(shape, np.uint8)
        cv2.fillPoly(opacity, [corners.astype(np.int32)], 255, cv2.LINE_AA, SUBPIXEL_BITS)
        if chance.happens(0.08):
            notch = np.int32(chance.pick(corners) / 2**SUBPIXEL_BITS).tolist()
            cv2.circle(opacity, notch, round(tall / 40), 0, -1)
        rim = chance.pick([0, 0, 0.7, height * chance.scale(0.001, 0.008)])
        return cls.of(gaussian_blur(opacity, rim))


@dataclass(frozen=True)
class Screen:
    """Each plane but `luma` is 255 where it applies."""

    luma: Bytes
    outside: Bytes  # the border and panels
    text: Bytes

    @classmethod
    def showing(cls, picture: Bytes, field: Field, chance: Chance) -> Self:
        luma = _border(field, chance)
        share = field.opacity[field.window] / np.float32(255)
        if chance.happens(0.1):  # The field stop's edge catches the light.
            picture = to_bytes(picture + chance.uniform(100, 700) * share * (1 - share))
        luma[field.window] = cv2.blendLinear(picture, luma[field.window], share, 1 - share)
        return cls(luma, ~field.opacity, np.zeros_like(luma))

    def add_panel(self, inset: Bytes, chance: Chance) -> None:
        """A plain box, a diagram, a bar with text or a small picture, mostly at an edge."""
        shape = self.luma.shape
        shares = chance.uniform(0.12, 0.36, 2)
        if chance.happens(0.35):
            shares = np.array([chance.uniform(0.03, 0.1), chance.scale(0.06, 1)])
        height, width = np.maximum(shares * shape, 4).astype(int).tolist()
        left, top = self._place((height, width), chance)
        window = np.s_[top : top + height, left : left + width]
        panel = self.luma[window]
        level = chance.pick([0, chance.whole(0, 40), chance.whole(40, 170), chance.whole(0, 255)])
        ink = chance.whole(170, 255) if level < 140 else chance.whole(0, 80)
        kind = chance.weighted({"plain": 0.2, "diagram": 0.3, "text": 0.3, "inset": 0.2})
        panel[:] = (
            cv2.resize(inset, (width, height), interpolation=cv2.INTER_AREA)
            if kind == "inset"
            else level
        )
        if kind == "diagram":
            path = np.array(
                [chance.point(panel.shape) for _ in range(chance.whole(3, 7))], np.int32
            )
            cv2.polylines(
                panel, [path], False, chance.whole(0, 255), chance.whole(1, 4), cv2.LINE_AA
            )
        if kind == "text" or chance.happens(0.2):
            size = max(min(round(len(self.luma) * chance.scale(0.02, 0.05)), height * 2 // 3), 7)
            texts = [words(chance.whole(3, 18), chance) for _ in range(chance.whole(1, 4))]
            for number, line in enumerate(lettering(texts, size, chance)):
                stamp(panel, line, (size // 2, number * size * 3 // 2), ink)
        if chance.happens(0.7 if kind == "inset" else 0.2):
            cv2.rectangle(panel, (0, 0), (width - 1, height - 1), chance.pick([ink, 0]), 2)
        self.outside[window] = 255

    def add_text(self, chance: Chance) -> None:
        """A short label or a block of lines, bare or outlined, or a small symbol."""
        size = max(round(min(self.luma.shape) * chance.scale(0.018, 0.075)), 8)
        ink = (
            chance.whole(215, 255)
            if chance.happens(0.7)
            else chance.pick([0, chance.whole(0, 215)])
        )
        longest = chance.pick([4, 10, 20])
        texts = [
            words(chance.whole(2, longest), chance) for _ in range(chance.pick([1, 1, 2, 3, 6]))
        ]
        lines = [_symbol(size, chance)] if chance.happens(0.1) else lettering(texts, size, chance)
        pitch, outlined = round(size * chance.uniform(1.15, 2.2)), chance.happens(0.2)
        left, top = self._place((pitch * len(lines), max(line.shape[1] for line in lines)), chance)
        for number, line in enumerate(lines):
            corner = left, top + number * pitch
            under = self.luma[corner[1] : corner[1] + size, left : left + line.shape[1]]
            if not under.size or (not outlined and abs(under.mean() - ink) < 30):
                continue
            if outlined:
                stamp(self.luma, cv2.dilate(line, None), corner, 0 if ink > 90 else 255)
            stamp(self.luma, line, corner, ink)
            # The gaps between strokes belong to the text: the network is too coarse to tell them.
            gap = np.ones((size // 3 | 1, size // 2 | 1), np.uint8)
            letters = cv2.morphologyEx(cv2.inRange(line, 60, 255), cv2.MORPH_CLOSE, gap)
            stamp(self.text, cv2.dilate(letters, None), corner, 255)

    def _place(self, shape: Shape, chance: Chance) -> tuple[int, int]:
        room = [max(side - extent, 0) for side, extent in zip(self.luma.shape, shape, strict=True)]
        if chance.happens(0.3):
            return chance.point([side + 1 for side in room])
        top, left = (round(side * chance.pick([0, chance.uniform(0, 0.14)])) for side in room)
        return chance.pick([left, room[1] - left]), chance.pick([top, room[0] - top])


def _border(field: Field, chance: Chance) -> Bytes:
    """Mostly black; now and then grey or white, or with the glow and noise of an optical one."""
    shape = field.opacity.shape
    level = chance.pick([0, 0, chance.uniform(0, 22), chance.uniform(10, 40)])
    if chance.happens(0.07):
        level = chance.pick([255, chance.uniform(40, 255)])
    if not chance.happens(0.25):
        return np.full(shape, round(level), np.uint8)
    small = cv2.resize(field.opacity, (24, 24), interpolation=cv2.INTER_AREA) / np.float32(255)
    glow = cv2.resize(gaussian_blur(small, chance.uniform(0.7, 3)), shape[::-1])
    noise = chance.uniform(0, 3) * chance.white_noise(shape)
    return to_bytes(level + chance.uniform(0, 35) * glow + noise)


def _symbol(size: int, chance: Chance) -> Bytes:
    plate = np.zeros((2 * size, 8 * size), np.uint8)
    if chance.happens(0.5):
        for number in range(chance.whole(2, 7)):
            left = number * size * 8 // 7
            plate[size // 4 : size, left : left + size * 3 // 4] = 255
        return plate
    cv2.circle(plate, (size, size), size - 2, 255, max(size // 8, 1), cv2.LINE_AA)
    path = np.array([chance.point((2 * size, 2 * size)) for _ in range(4)], np.int32)
    return cv2.polylines(plate, [path], False, 255, max(size // 8, 1), cv2.LINE_AA)[:, : 2 * size]
