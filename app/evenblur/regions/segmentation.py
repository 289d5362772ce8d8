"""A picture cut into regions, and sums over them."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from evenblur.arrays import Array, Bytes, Floats, Labels
from evenblur.blur.scaling import Size
from evenblur.kernel import kernel
from evenblur.lazy import lazy


@dataclass
class Segmentation:
    """`labels` numbers the regions of `rgb` from 0. A pixel labelled `count` is in none."""

    rgb: Bytes
    labels: Labels
    count: int

    @property
    def size(self) -> Size:
        return self.labels.shape[1], self.labels.shape[0]

    @lazy
    def luma(self) -> Floats:
        return cv2.cvtColor(self.rgb, cv2.COLOR_RGB2GRAY).astype(np.float32)

    @lazy
    def areas(self) -> Array:
        """Pixels in each region."""
        return np.bincount(self.labels.ravel(), minlength=self.count + 1)[:-1]

    def within(self, inside: Array) -> "Segmentation":
        """The same regions, less the pixels where `inside`, of any size, is zero."""
        inside = cv2.resize(inside, self.size, interpolation=cv2.INTER_NEAREST_EXACT)
        return replace(self, labels=np.where(inside, self.labels, np.int32(self.count)))

    def means(self, planes: Array) -> Array:
        """Each region's mean of a plane, or a row of means where the planes are channels."""
        values = np.ascontiguousarray(planes, np.float32).reshape(self.labels.size, -1)
        sums = np.zeros((self.count + 1, values.shape[1]))
        _add_up(self.labels.ravel(), values, sums)
        means = sums[:-1] / np.maximum(self.areas, 1)[:, None]
        return means if planes.ndim == 3 else means[:, 0]

    def around(self, values: Floats) -> Floats:
        """The mean of the neighbours' rows of `values`, by length of shared border."""
        sums, lengths = np.zeros_like(values), np.zeros(self.count, np.float32)
        _add_neighbours(self.labels, values, sums, lengths)
        return np.divide(sums, lengths[:, None], out=values.copy(), where=lengths[:, None] > 0)


@kernel
def _add_up(labels: Labels, values: Floats, sums: Array) -> None:
    for channel in range(values.shape[1]):
        label, total = labels[0], 0.0
        for place in range(len(labels)):
            if labels[place] != label:
                sums[label, channel] += total
                label, total = labels[place], 0.0
            total += values[place, channel]
        sums[label, channel] += total


@kernel
def _add_neighbours(labels: Labels, values: Floats, sums: Floats, lengths: Floats) -> None:
    height, width = labels.shape
    for row in range(height):
        for column in range(width):
            own = labels[row, column]
            for other in (labels[row, max(column - 1, 0)], labels[max(row - 1, 0), column]):
                if own != other and max(own, other) < len(values):
                    lengths[own] += 1
                    lengths[other] += 1
                    for index in range(values.shape[1]):
                        sums[own, index] += values[other, index]
                        sums[other, index] += values[own, index]
