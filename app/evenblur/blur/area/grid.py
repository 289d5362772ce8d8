"""Small operations on grids of cells, where OpenCV would spend most of its time setting up."""

import cv2
import numpy as np

from evenblur.arrays import Array, Bytes, Flags, Floats, Labels
from evenblur.kernel import brief_kernel

MIN_RELIEF = 1  # grey levels by which a scene, unlike paper, departs from a plane
MIN_RELIEF_SHARE = 0.25  # of its cells
RELIEF_SPAN = 9  # cells


def lightest(grid: Bytes, rows: int = 3, columns: int | None = None) -> Bytes:
    """The largest value in a box of odd sides around each cell."""
    return _dilate(grid, rows // 2, (columns or rows) // 2, 0)


def darkest(grid: Bytes, rows: int = 3) -> Bytes:
    return _dilate(grid, rows // 2, rows // 2, 255)


def grow(flags: Flags, rows: int = 3, columns: int | None = None) -> Flags:
    return _dilate(flags.view(np.uint8), rows // 2, (columns or rows) // 2, 0).view(bool)


def shrink(flags: Flags, rows: int = 3, columns: int | None = None) -> Flags:
    """The frame's own edge does not eat into `flags`."""
    return _dilate(flags.view(np.uint8), rows // 2, (columns or rows) // 2, 1).view(bool)


@brief_kernel
def _dilate(grid: Bytes, down: int, across: int, flip: int) -> Bytes:
    """The bits in `flip` are inverted before and after, which makes an erosion."""
    height, width = grid.shape
    # With blank columns between the rows, every shift is one long loop.
    pitch = width + across
    size = height * pitch
    padded = np.zeros(size + 2 * (down * pitch + across), np.uint8)
    for row in range(height):
        source, target = grid[row], padded[(row + down) * pitch + across :]
        for column in range(width):
            target[column] = source[column] ^ flip
    tall, wide = np.zeros(size + 2 * across, np.uint8), np.zeros(size, np.uint8)
    for shift in range(2 * down + 1):
        _raise(tall, padded[shift * pitch :])
    for shift in range(2 * across + 1):
        _raise(wide, tall[shift:])
    result = np.empty_like(grid)
    for row in range(height):
        source, target = wide[row * pitch :], result[row]
        for column in range(width):
            target[column] = source[column] ^ flip
    return result


@brief_kernel
def _raise(values: Bytes, floors: Bytes) -> None:
    for index in range(len(values)):
        values[index] = max(values[index], floors[index])


def islands(flags: Flags) -> tuple[Labels, Labels]:
    """Connected groups: labels from 1, and each label's left, top, width, height and area."""
    labels = np.zeros(flags.shape, np.int32)
    boxes = np.empty((flags.size // 2 + 2, 5), np.int32)
    boxes[0] = 0
    return labels, boxes[: _label(flags, labels, boxes)]


@brief_kernel
def _label(flags: Flags, labels: Labels, boxes: Labels) -> int:
    """Flood each group along its rows, through the cells' sides. Returns the number of labels."""
    height, width = flags.shape
    seeds = np.empty((2 * flags.size + 1, 2), np.int32)
    label = 0
    for top in range(height):
        for start in range(width):
            if not flags[top, start] or labels[top, start]:
                continue
            label += 1
            left, right, bottom, area, waiting = start, start, top, 0, 1
            seeds[0, 0], seeds[0, 1] = top, start
            while waiting:
                waiting -= 1
                row, first = seeds[waiting, 0], seeds[waiting, 1]
                if labels[row, first]:
                    continue
                end = first
                while first > 0 and flags[row, first - 1]:
                    first -= 1
                while end < width and flags[row, end]:
                    end += 1
                for column in range(first, end):
                    labels[row, column] = label
                left, right, bottom = min(left, first), max(right, end), max(bottom, row)
                area += end - first
                for other in (row - 1, row + 1):
                    if 0 <= other < height:
                        for column in range(first, end):
                            if flags[other, column] and (
                                column == first or not flags[other, column - 1]
                            ):
                                seeds[waiting, 0], seeds[waiting, 1] = other, column
                                waiting += 1
            for index, value in enumerate((left, top, right - left, bottom + 1 - top, area)):
                boxes[label, index] = value
    return label + 1


def count(flags: Flags) -> int:
    return int(np.count_nonzero(flags))


@brief_kernel
def share(flags: Flags, within: Flags) -> float:
    part = whole = np.int32(0)
    chosen, counted = flags.ravel(), within.ravel()
    for index in range(len(counted)):
        part = np.int32(part + (chosen[index] & counted[index]))
        whole = np.int32(whole + counted[index])
    return part / max(float(whole), 1.0)


@brief_kernel
def histogram(grid: Bytes, within: Flags) -> Labels:
    counts = np.zeros(256, np.int32)
    for row in range(len(grid)):
        for column in range(grid.shape[1]):
            counts[grid[row, column]] += within[row, column]
    return counts


@brief_kernel
def quantile(grid: Bytes, within: Flags, level: float) -> int:
    counts = histogram(grid, within)
    wanted, below = level * counts.sum(), 0
    for value in range(len(counts)):
        below += counts[value]
        if below >= wanted:
            break
    return value


def local_mean(grid: Bytes, within: Flags, span: int) -> Floats:
    """The mean of the cells that are `within`, in a square around each cell."""
    weights = within.astype(np.float32)
    return cv2.blur(grid * weights, (span, span)) / (cv2.blur(weights, (span, span)) + 1e-6)


def has_relief(mean: Bytes, within: Flags) -> bool:
    """Whether the cells show a scene, however blurred, and not just a plain or shaded ground."""
    departs = abs(mean - local_mean(mean, within, RELIEF_SPAN)) > MIN_RELIEF
    return share(departs, within) > MIN_RELIEF_SHARE


@brief_kernel
def near(grid: Bytes, level: int, tolerance: int) -> Flags:
    least, most = np.uint8(max(level - tolerance, 0)), np.uint8(min(level + tolerance, 255))
    values, flags = grid.ravel(), np.empty(grid.size, np.bool_)
    for index in range(len(values)):
        flags[index] = (values[index] >= least) & (values[index] <= most)
    return flags.reshape(grid.shape)


def corners(grid: Array) -> Array:
    return grid[:: max(len(grid) - 1, 1), :: max(grid.shape[1] - 1, 1)]


def outline(grid: Array) -> Array:
    """The entries along a grid's four sides."""
    return np.concatenate([grid[0], grid[-1], grid[:, 0], grid[:, -1]])
