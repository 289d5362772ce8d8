"""One upright picture, as every operation sees it."""

from collections.abc import Callable

import cv2
import numpy as np

from evenblur.arrays import Array, Bytes
from evenblur.lazy import lazy


class Frame:
    """`pixels` is grey (rows, columns) or RGB (rows, columns, 3), C-contiguous.

    It is uint8, or uint16 with values below 2**`depth`. `alpha` has the same type and scale.
    """

    def __init__(self, pixels: Array, *, alpha: Array | None = None, depth: int = 8) -> None:
        self.pixels = pixels
        self.alpha = alpha
        self.depth = depth
        self.height, self.width = pixels.shape[:2]

    @lazy
    def luma(self) -> Bytes:
        """Rec. 601 luma on a 0–255 scale."""
        grey = (
            self.pixels if self.pixels.ndim == 2 else cv2.cvtColor(self.pixels, cv2.COLOR_RGB2GRAY)
        )
        return self._to_bytes(grey)

    @lazy
    def rgb(self) -> Bytes:
        """Three 8-bit channels, also for a grey picture."""
        pixels = self._to_bytes(self.pixels)
        return pixels if pixels.ndim == 3 else cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB)

    @lazy
    def opacity(self) -> Bytes | None:
        """Alpha on a 0–255 scale."""
        return None if self.alpha is None else self._to_bytes(self.alpha)

    def _to_bytes(self, values: Array) -> Bytes:
        if values.dtype == np.uint8:
            return values
        return cv2.convertScaleAbs(values, alpha=255 / (2**self.depth - 1))


class LazyFrame(Frame):
    """A frame of a format that stores luma apart from colour. Each is decoded on demand."""

    def __init__(
        self,
        width: int,
        height: int,
        decode_luma: Callable[[], Bytes],
        decode_pixels: Callable[[], Array],
        *,
        depth: int = 8,
    ) -> None:
        self.width, self.height, self.alpha, self.depth = width, height, None, depth
        self._decode_luma, self._decode_pixels = decode_luma, decode_pixels

    @lazy
    def luma(self) -> Bytes:
        return self._decode_luma()

    @lazy
    def pixels(self) -> Array:
        return self._decode_pixels()
