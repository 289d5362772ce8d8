"""Random draws, in the words that scenes are described with."""

import math
from collections.abc import Sequence
from typing import TypeVar

import cv2
import numpy as np

from evenblur.arrays import Floats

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

    def point(self, shape: Sequence[int]) -> tuple[int, int]:
        """Column and row, as OpenCV draws."""
        return self.whole(0, shape[1] - 1), self.whole(0, shape[0] - 1)

    def swell(self, shape: Sequence[int], period: float) -> Floats:
        """Smooth hills about `period` pixels apart, with a deviation near 1."""
        coarse = self.standard_normal([round(side / period) + 2 for side in shape], np.float32)
        return cv2.resize(coarse, (shape[1], shape[0]), interpolation=cv2.INTER_CUBIC)
