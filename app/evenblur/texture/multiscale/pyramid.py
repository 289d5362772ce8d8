"""A picture at a half, a quarter and an eighth of its size, with nothing from outside its mask."""

import cv2
import numpy as np

from evenblur.arrays import Array, Bytes, Floats

LEVELS = 3
COVERED = 0.9  # a level's pixel counts where the mask covers this much of it
BLACK_LEVEL = 4  # grey levels added to a brightness, so that ratios stay calm in the dark


class Pyramid:
    """`planes` is the luma of each level, less its mean. `weights` is 1 where a pixel counts."""

    def __init__(self, luma: Bytes, mask: Bytes | None) -> None:
        self.luma, self.mask = luma, mask
        self.brightness = cv2.mean(luma, mask)[0] + BLACK_LEVEL
        self._cover = None if mask is None else _halvings((mask != 0).astype(np.float32))
        self.planes = self.reduce(luma, self.brightness - BLACK_LEVEL)
        self.weights = [self._weights(level) for level in range(LEVELS)]

    def reduce(self, plane: Array, mean: float) -> list[Floats]:
        """The levels of any full-size plane, less `mean`."""
        centred = np.subtract(plane, mean, dtype=np.float32)
        if self._cover is None:
            return _halvings(centred)
        # Dividing by the cover carries the picture smoothly past the mask's edge.
        levels = _halvings(centred * (self.mask != 0))
        return [level / (cover + 1e-3) for level, cover in zip(levels, self._cover, strict=True)]

    def _weights(self, level: int) -> Floats:
        weights = np.zeros(self.planes[level].shape, np.float32)
        if self._cover is None:
            weights[1:-1, 1:-1] = 1
        else:
            cover = cv2.blur(self._cover[level], (3, 3))[1:-1, 1:-1]
            weights[1:-1, 1:-1] = cover >= COVERED * cover.max()
        return weights


def _halvings(plane: Floats) -> list[Floats]:
    levels = []
    for _ in range(LEVELS):
        plane = cv2.pyrDown(plane)
        levels.append(plane)
    return levels
