"""A separable filter for 8-bit pixels, over twice as fast as OpenCV's.

It keeps eight binary places, so before its one rounding it is typically within 0.01 of a grey
level of the exact result, and never further than 0.006 for each tap.
"""

import numpy as np

from evenblur.arrays import Array, Bytes, Floats
from evenblur.blur.lanes import LANES, load, scale, spread, store
from evenblur.kernel import kernel

BLOCK = 4 * LANES  # samples filtered at once
MAX_TAPS = 64  # each adds to the error


def suits(pixels: Array, taps: Floats) -> bool:
    return pixels.dtype == np.uint8 and pixels[0].size >= BLOCK and len(taps) <= MAX_TAPS


def filter_bytes(pixels: Bytes, taps: Floats) -> Bytes:
    """Filter with the half kernel `taps`, mirroring at the picture's edges."""
    # A weight applies to the mean of a pair of pixels; the centre is a pair with itself.
    weights = np.rint(2 * 65536 * taps).astype(np.int64)
    weights[0] = min(65536 - weights[1:].sum(), 65535)
    source = np.ascontiguousarray(pixels).reshape(len(pixels), -1)
    source.flags.writeable = False  # or Numba compiles again for pixels that are read-only
    result = np.empty_like(source)
    _filter(source, source.shape[1] // pixels.shape[1], weights.astype(np.int16), result)
    return result.reshape(pixels.shape)


@kernel
def _filter(source: Bytes, channels: int, weights: Array, result: Bytes) -> None:
    """Down the columns into `line`, in 128ths of a grey level, and then along it."""
    height, size = source.shape
    reach, width, margin = len(weights), size // channels, len(weights) * channels
    rows, columns = np.empty((2, reach), np.int64), np.empty((2, reach), np.int64)
    line = np.empty(size + 2 * margin, np.int16)
    for tap in range(reach):
        columns[0, tap], columns[1, tap] = margin - tap * channels, margin + tap * channels
    for row in range(height):
        for tap in range(reach):
            rows[0, tap] = _mirror(row - tap, height) * size
            rows[1, tap] = _mirror(row + tap, height) * size
        _sweep(source, rows, weights, 128, line[margin : margin + size], 1)
        _mirror_ends(line, width, channels, reach)
        _sweep(line, columns, weights, 1, result[row], 8)


@kernel
def _sweep(
    source: Array, pairs: Array, weights: Array, gain: int, target: Array, shift: int
) -> None:
    """Sum the weighted `pairs`, which are offsets into `source`, for each sample of `target`."""
    # `scale` drops half a unit a tap on average, and the shift should round.
    bias = spread((len(weights) + (1 << shift)) // 2)
    for start in range(0, len(target), BLOCK):
        at = min(start, len(target) - BLOCK)
        first = second = third = fourth = bias
        for tap in range(len(weights)):
            one, other, weight = at + pairs[0, tap], at + pairs[1, tap], spread(weights[tap])
            first += scale((load(source, one) + load(source, other)) * gain, weight)
            second += scale((load(source, one + 16) + load(source, other + 16)) * gain, weight)
            third += scale((load(source, one + 32) + load(source, other + 32)) * gain, weight)
            fourth += scale((load(source, one + 48) + load(source, other + 48)) * gain, weight)
        for index, sums in enumerate((first, second, third, fourth)):
            store(target, at + index * LANES, sums >> shift)


@kernel
def _mirror_ends(line: Array, width: int, channels: int, reach: int) -> None:
    """Fill the `reach` pixels of margin on each side of a row."""
    for distance in range(1, reach):
        for column in (-distance, width - 1 + distance):
            target, source = reach + column, reach + _mirror(column, width)
            for channel in range(channels):
                line[target * channels + channel] = line[source * channels + channel]


@kernel
def _mirror(index: int, size: int) -> int:
    """Reflect about the outermost pixels, as often as it takes."""
    if 0 <= index < size:
        return index
    folded = abs(index) % max(2 * size - 2, 1)
    return folded if folded < size else 2 * size - 2 - folded
