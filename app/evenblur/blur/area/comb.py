"""The comb of interlaced video: odd and even rows that come from different moments."""

import cv2
import numpy as np

from evenblur.arrays import Array, Bytes
from evenblur.kernel import kernel

BANDS = 16  # sets of three strips that are probed
STRIP_TOPS = (0, 8, 18)  # rows; uneven, so that a regular pattern is not in phase with them all
STRIP_ROWS = 7
MAX_TOOTH = 96  # a cap on `_teeth`, so that a few strong edges can't drown the rest
MIN_TOOTH = 6  # about a quarter of a grey level; fainter stripes do no harm
MIN_CORRELATION = 0.1
EXCESS, MIN_COLUMNS = 3, 12  # times what chance gives, and more, for strong teeth to be a comb
MIN_SIDE = 64  # pixels


def is_combed(luma: Bytes) -> bool:
    """Files are often flagged progressive when they are not, so this looks at the pixels.

    A scene's alternation from row to row is chance. A comb's keeps its phase in the strips below.
    """
    if min(luma.shape) < MIN_SIDE:
        return False
    correlation, in_phase, by_chance = _compare_strips(luma)
    # Stripes are faint and everywhere; a moving edge's comb is strong and narrow.
    return correlation > MIN_CORRELATION or in_phase > EXCESS * by_chance + MIN_COLUMNS


def suppress_comb(pixels: Bytes) -> Bytes:
    """Keep the even rows, and fill in the odd ones from them."""
    result = pixels.copy()
    even = pixels[::2]
    cv2.addWeighted(even[:-1], 0.5, even[1:], 0.5, 0, dst=result[1:-1:2])
    result[-1] = even[-1]
    return result


@kernel
def _compare_strips(luma: Bytes) -> tuple[float, int, float]:
    """Their correlation; the columns with strong teeth in one phase, and what chance gives."""
    height, width = luma.shape
    span = STRIP_TOPS[-1] + STRIP_ROWS
    sums, teeth = np.empty(width, np.int16), np.empty((3, width - 3), np.int16)
    near = middle = far = energy = np.float32(0)
    strong, in_phase = 0, 0
    for band in range(BANDS):
        for strip in range(3):
            top = band * (height - span) // (BANDS - 1) + STRIP_TOPS[strip]
            _teeth(luma[top : top + STRIP_ROWS], sums, teeth[strip])
        for column in range(width - 3):
            first, second, third = teeth[0, column], teeth[1, column], teeth[2, column]
            near += np.float32(first * second)
            middle += np.float32(second * third)
            far += np.float32(first * third)
            energy += np.float32(second * second)
            full = min(abs(first), abs(second), abs(third)) == MAX_TOOTH
            strong += full
            in_phase += full & (first == second) & (second == third)
    least = min(float(near), float(middle), 2 * float(far))
    correlation = least / (float(energy) + MIN_TOOTH**2 * BANDS * width)
    return correlation, in_phase, (strong - in_phase) / 3


@kernel
def _teeth(strip: Bytes, sums: Array, teeth: Array) -> None:
    """How far a strip's odd rows lie above its even ones, over four columns against noise."""
    for column in range(len(sums)):
        odd = strip[1, column] + strip[3, column] + strip[5, column]
        even = strip[2, column] + strip[4, column]
        sums[column] = 2 * (np.int16(odd) - np.int16(even)) - strip[0, column] - strip[6, column]
    for column in range(len(teeth)):
        tooth = np.int16(sums[column] + sums[column + 1] + sums[column + 2] + sums[column + 3])
        teeth[column] = max(min(tooth, MAX_TOOTH), -MAX_TOOTH)
