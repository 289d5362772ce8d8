"""A screen's layout, as a network finds it on a small copy of the picture."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from evenblur.arrays import Array, Bytes
from evenblur.blur.scaling import resize, size_within
from evenblur.lazy import lazy

# From a batch of `network_input` to the four planes of a `Layout` for each, at half their size.
LayoutNetwork = Callable[[Bytes], Array]

PIXELS = 320 * 208  # of the small copy
FINE_PIXELS = 7 * PIXELS  # of the copy on which small text is sought
STRIDE = 32  # pixels of a copy to one of the network's coarsest cells
MIN_SIDE = 110  # pixels; a smaller picture is a patch, which has no border or text
MIN_FRAMED_SPAN = 0.75  # of the picture's width or height
MIN_FIELD_SHARE = 0.01  # of the picture
OPAQUE = 128  # the least opacity that counts as picture
COVERED = 80  # of 255; a pixel with more of anything excluded is excluded
MIN_SPAN = 0.1  # of the fullest row or column, for another to belong to the field's box

WORD = np.ones((7, 21), np.uint8)  # the pixels around a letter where its neighbours stand
_ROOTS = np.rint(np.sqrt(255 * np.arange(256))).astype(np.uint8)
_LOGARITHMS = np.rint(255 / 8 * np.log2(1 + np.arange(256))).astype(np.uint8)


@dataclass(frozen=True, eq=False)
class Layout:
    """Small planes that tell how much of each pixel is covered, from 0 to 255."""

    outside: Bytes  # by the border, a panel or transparency
    text: Bytes
    glints: Bytes
    dark: Bytes

    @lazy
    def letters(self) -> Bytes:
        """`text`, where beside a letter that was found, a fainter sign of another counts too."""
        words = cv2.dilate(cv2.inRange(self.text, COVERED, 255), WORD)
        return words & cv2.inRange(self.text, COVERED // 5, 255)

    @lazy
    def hidden(self) -> Bytes:
        """What is not in the field of view."""
        return cv2.max(self.outside, self.letters // 2)

    @lazy
    def unreadable(self) -> Bytes:
        return cv2.max(self.glints, self.dark)

    @lazy
    def box(self) -> tuple[float, float, float, float]:
        """The field's left, top, right and bottom, as shares of the picture's width and height."""
        inside = ~self.outside
        spans = []
        for axis in (0, 1):
            counts = cv2.reduce(inside, axis, cv2.REDUCE_SUM, dtype=cv2.CV_32S).ravel()
            kept = np.flatnonzero(counts >= MIN_SPAN * counts.max())
            spans.append((kept[0] / len(counts), (kept[-1] + 1) / len(counts)))
        (left, right), (top, bottom) = spans
        return left, top, right, bottom

    @property
    def is_framed(self) -> bool:
        """Whether a border holds the corners, around a field that nearly spans the picture."""
        left, top, right, bottom = self.box
        corners = self.outside[[0, -1]][:, [0, -1]] > COVERED
        return corners.sum() >= 2 and max(right - left, bottom - top) >= MIN_FRAMED_SPAN


def small_copy(luma: Bytes, pixels: int = PIXELS) -> Bytes:
    return resize(luma, size_within(luma.shape[1], luma.shape[0], pixels, STRIDE))


def network_input(small: Bytes) -> Bytes:
    """The grey levels, and their range around each pixel.

    Both are spread out at the low end, which tells a plain border from a dim, smooth scene.
    """
    ranges = cv2.morphologyEx(small, cv2.MORPH_GRADIENT, None)
    return np.stack([cv2.LUT(small, _ROOTS), cv2.LUT(ranges, _LOGARITHMS)])


def find_layout(
    luma: Bytes, opacity: Bytes | None, network: LayoutNetwork, pixels: int = PIXELS
) -> Layout:
    # What transparency hides must not sway the network, so it is shown a black border there.
    transparent = None if opacity is None else cv2.inRange(opacity, 0, OPAQUE - 1)
    if min(luma.shape) < MIN_SIDE:
        planes = np.zeros((4, *luma.shape), np.uint8)
    else:
        small = small_copy(luma if transparent is None else luma & ~transparent, pixels)
        planes = network(network_input(small)[None])[0]
    if cv2.mean(planes[0])[0] > 255 * (1 - MIN_FIELD_SHARE):
        planes[0] = 0  # A border around nothing is just a black picture.
    if transparent is not None:
        planes[0] = cv2.max(planes[0], resize(transparent, planes[0].shape[::-1]))
    return Layout(*planes)
