"""Random draws, in the words that scenes are described with."""

import math
from collections.abc import Mapping, Sequence
from functools import cache
from typing import TypeVar

import cv2
import numpy as np

from evenblur.arrays import Array, Floats

Item = TypeVar("Item")
Shape = tuple[int, int]


class Chance(np.random.Generator):
    def __init__(self, *seed: int) -> None:
        super().__init__(np.random.PCG64(seed))

    def happens(self, probability: float) -> bool:
        return self.random() < probability

    def scale(self, least: float, most: float) -> float:
        """Evenly spread over ratios."""
        return math.exp(self.uniform(math.log(least), math.log(most)))

    def whole(self, least: float, most: float) -> int:
        return int(self.integers(int(least), int(most) + 1))

    def pick(self, items: Sequence[Item]) -> Item:
        return items[int(self.integers(len(items)))]

    def weighted(self, weights: Mapping[Item, float]) -> Item:
        limits = np.cumsum(list(weights.values()))
        return list(weights)[int(np.searchsorted(limits, self.random() * limits[-1]))]

    def point(self, shape: Sequence[int]) -> tuple[int, int]:
        """Column and row, as OpenCV draws."""
        return self.whole(0, shape[1] - 1), self.whole(0, shape[0] - 1)

    def smooth_noise(self, shape: Sequence[int], period: float) -> Floats:
        """Noise whose peaks are about `period` pixels apart, with a deviation near 1."""
        coarse = self.standard_normal([round(side / period) + 2 for side in shape], np.float32)
        return cv2.resize(coarse, (shape[1], shape[0]), interpolation=cv2.INTER_CUBIC)

    def white_noise(self, shape: Sequence[int]) -> Floats:
        """Noise with a deviation of 1. Cutting it from a table is far faster than drawing it."""
        return self.piece(_noise_table(), shape)

    def piece(self, pixels: Array, shape: Sequence[int]) -> Array:
        """A window of `pixels`, which are mirrored out where they are too small."""
        down, across = (max(shape[axis] - pixels.shape[axis], 0) for axis in (0, 1))
        if down or across:
            top, left = self.whole(0, down), self.whole(0, across)
            margins = top, down - top, left, across - left
            pixels = cv2.copyMakeBorder(pixels, *margins, cv2.BORDER_REFLECT)
        top, left = (self.whole(0, pixels.shape[axis] - shape[axis]) for axis in (0, 1))
        return pixels[top : top + shape[0], left : left + shape[1]]

    def turned(self, pixels: Array) -> Array:
        """One of the eight ways to mirror and turn a picture."""
        pixels = cv2.transpose(pixels) if self.happens(0.5) else pixels
        return cv2.flip(pixels, self.whole(-1, 1)) if self.happens(0.75) else pixels


@cache
def _noise_table() -> Floats:
    table = np.random.default_rng(0).standard_normal((1600, 2400), np.float32)
    table.flags.writeable = False
    return table
