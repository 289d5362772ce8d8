"""Means of a tile's derivatives, at each level of a small pyramid.

A pixel that may not be measured is NaN, and so is everything computed from it: no edge of a glint,
a letter or the border reaches any level.
"""

import numpy as np

from evenblur.arrays import Bytes, Floats, Labels
from evenblur.blur.sigma.tiles import TILE, View
from evenblur.kernel import kernel

LEVELS = 4
FIRST_STRIDE = 3  # rows; the first level has samples to spare
MIN_SAMPLES = 4  # a level with fewer repeats the one before

# What is averaged. First come the gradients of the picture (the slope), of its gradient (the
# curvature) and of its Laplacian (the third derivative). Each has a tensor, a magnitude and a
# fourth power, as in `CURVATURE + FOURTH`.
SLOPE, CURVATURE, THIRD = 0, 5, 10
XX, YY, XY, MAGNITUDE, FOURTH = range(5)
TWIST, GRAIN = 15, 16  # the squares of ∂xy and ∂xxyy
# Weighted by the squared slope, these tell the profile of edges, which noise hardly changes:
EDGE_CURVATURE, EDGE_THIRD = 17, 18  # their squares
EDGE_PEAK = 19  # the third derivative against the slope; 1 / σ² at the middle of a step
SKEW = 20  # the Laplacian cubed: bright specks and dark lines differ in sign
SAMPLES = 21  # a count, not a mean
MOMENTS = 22

# Where each derivative starts in a level's buffer. Constant offsets let the loops vectorize.
_ROOM = TILE * TILE // FIRST_STRIDE
DX, DY, DXX, DYY, DXY, DXXYY, RX, RY, _END = range(0, 9 * _ROOM, _ROOM)


def tile_moments(view: View, corners: Labels) -> Floats:
    """An array of (tiles, `LEVELS`, `MOMENTS`)."""
    moments = np.empty((len(corners), LEVELS, MOMENTS), np.float32)
    _tile_moments(view.luma, view.clean, view.cell, corners, moments)
    return moments


def curvatures(moments: Floats) -> Floats:
    """The mean squared curvature of each tile and level, in squared grey levels."""
    return moments[..., CURVATURE + XX] + moments[..., CURVATURE + YY]


@kernel
def _tile_moments(luma: Bytes, clean: Bytes, cell: int, corners: Labels, moments: Floats) -> None:
    plane, line = np.empty(TILE * TILE, np.float32), np.empty(TILE, np.float32)
    derivatives = np.empty(_END, np.float32)
    for tile in range(len(corners)):
        _gather(luma, clean, cell, corners[tile, 0], corners[tile, 1], line, plane)
        rows = width = len(line)
        for level in range(LEVELS):
            means = moments[tile, level]
            length, samples = _differentiate(plane[: rows * width], width, derivatives)
            _add_odd_derivatives(derivatives, length, means)
            _add_even_derivatives(derivatives, length, means)
            for index in range(SAMPLES):
                if level and samples < MIN_SAMPLES:
                    means[index] = moments[tile, level - 1, index]
                else:
                    means[index] /= np.float32(max(samples, 1))
            means[SAMPLES] = samples
            if level + 1 < LEVELS:
                rows, width = (rows - 2) // 2, width // 2
                _halve(plane, rows, width, line)


@kernel
def _gather(
    luma: Bytes, clean: Bytes, cell: int, top: int, left: int, gaps: Floats, plane: Floats
) -> None:
    """Copy a tile. Its last column is NaN, so that its rows can be read as one long one."""
    rows, columns = min(TILE, len(luma) - top), min(TILE, luma.shape[1] - left)
    if rows < TILE or columns < TILE:
        plane[:] = np.nan
    for row in range(rows):
        if row == 0 or (top + row) & (cell - 1) == 0:  # a cell's side is a power of two
            _find_gaps(clean[(top + row) // cell], cell, left, columns, gaps)
        for column in range(columns):
            value = luma[np.uint64(top + row), np.uint64(left + column)]
            plane[row * TILE + column] = np.float32(value) + gaps[column]


@kernel
def _find_gaps(clean: Bytes, cell: int, left: int, columns: int, gaps: Floats) -> None:
    """NaN for each column of a tile that may not be measured, else 0."""
    for column in range(TILE):
        gaps[column] = 0
    gaps[TILE - 1] = np.nan
    for index in range(left // cell, (left + columns - 1) // cell + 1):
        if not clean[index]:
            for column in range(max(index * cell - left, 0), min((index + 1) * cell - left, TILE)):
                gaps[column] = np.nan


@kernel
def _halve(plane: Floats, rows: int, width: int, line: Floats) -> None:
    """In place, with the filter [1 3 3 1], to `rows` × `width`."""
    three, scale = np.float32(3), np.float32(1 / 64)
    for row in range(rows):
        first, second = plane[4 * row * width :], plane[(4 * row + 2) * width :]
        third, fourth = plane[(4 * row + 4) * width :], plane[(4 * row + 6) * width :]
        for column in range(2 * width):
            line[column] = first[column] + fourth[column] + three * (second[column] + third[column])
        target = plane[row * width :]
        for column in range(width - 1):
            inner = line[2 * column + 1] + line[2 * column + 2]
            target[column] = (line[2 * column] + line[2 * column + 3] + three * inner) * scale
        target[width - 1] = np.nan


@kernel
def _differentiate(plane: Floats, width: int, found: Floats) -> tuple[int, int]:
    """Returns how many places were written, and how many of them are valid. The rest are 0."""
    zero, two, four = np.float32(0), np.float32(2), np.float32(4)
    length = len(plane) - 4 * width - 4
    run, stride = (width, FIRST_STRIDE * width) if width == TILE else (length, length)
    written, samples = 0, zero
    for start in range(0, length, stride):
        # Five rows, each from two columns left of the centre.
        top, above, row = plane[start:], plane[start + width :], plane[start + 2 * width :]
        below, bottom = plane[start + 3 * width :], plane[start + 4 * width :]
        out, places = found[written:], min(run, length - start)
        for at in range(places):
            west, centre, east = row[at + 1], two * row[at + 2], row[at + 3]
            north, south = above[at + 2], below[at + 2]
            falling, rising = below[at + 3] - above[at + 1], above[at + 3] - below[at + 1]
            main, cross = below[at + 3] + above[at + 1], above[at + 3] + below[at + 1]
            dx, dy = east - west, south - north
            dxx, dyy, dxy = east + west - centre, south + north - centre, (main - cross) / four
            dxxyy = main + cross - two * (dxx + dyy + centre)
            rx = row[at + 4] - row[at] + falling + rising - four * dx
            ry = bottom[at + 2] - top[at + 2] + falling - rising - four * dy
            valid = not np.isnan(rx + ry + dxx)
            out[DX + at], out[DY + at] = (dx, dy) if valid else (zero, zero)
            out[DXX + at], out[DYY + at] = (dxx, dyy) if valid else (zero, zero)
            out[DXY + at], out[DXXYY + at] = (dxy, dxxyy) if valid else (zero, zero)
            out[RX + at], out[RY + at] = (rx, ry) if valid else (zero, zero)
            samples += np.float32(valid)
        written += places
    return written, int(samples)


# The sums take two loops, because all of them at once would not fit the registers.
@kernel
def _add_odd_derivatives(found: Floats, length: int, sums: Floats) -> None:
    slope_xx = slope_yy = slope_xy = third_xx = third_yy = third_xy = np.float32(0)
    slope_4 = third_1 = third_4 = edge_third = edge_peak = np.float32(0)
    for at in range(length):
        dx, dy, rx, ry = found[DX + at], found[DY + at], found[RX + at], found[RY + at]
        slope, third = dx * dx + dy * dy, rx * rx + ry * ry
        slope_xx, slope_yy, slope_xy = slope_xx + dx * dx, slope_yy + dy * dy, slope_xy + dx * dy
        third_xx, third_yy = third_xx + rx * rx, third_yy + ry * ry
        third_xy += rx * ry
        third_1, third_4 = third_1 + np.sqrt(third), third_4 + third * third
        slope_4 += slope * slope
        edge_third += slope * third
        edge_peak -= slope * (dx * rx + dy * ry)
    sums[SLOPE + XX], sums[SLOPE + YY], sums[SLOPE + XY] = slope_xx, slope_yy, slope_xy
    sums[THIRD + XX], sums[THIRD + YY], sums[THIRD + XY] = third_xx, third_yy, third_xy
    sums[THIRD + MAGNITUDE], sums[THIRD + FOURTH] = third_1, third_4
    sums[SLOPE + FOURTH] = slope_4
    sums[EDGE_THIRD], sums[EDGE_PEAK] = edge_third, edge_peak


@kernel
def _add_even_derivatives(found: Floats, length: int, sums: Floats) -> None:
    curvature_xx = curvature_yy = curvature_xy = curvature_1 = curvature_4 = np.float32(0)
    twist = grain = slope_1 = edge_curvature = skew = np.float32(0)
    for at in range(length):
        dx, dy, dxxyy = found[DX + at], found[DY + at], found[DXXYY + at]
        dxx, dyy, dxy = found[DXX + at], found[DYY + at], found[DXY + at]
        slope, laplacian = dx * dx + dy * dy, dxx + dyy
        curvature = dxx * dxx + dyy * dyy + np.float32(2) * dxy * dxy
        curvature_xx, curvature_yy = curvature_xx + dxx * dxx, curvature_yy + dyy * dyy
        curvature_xy += dxy * laplacian
        curvature_1, curvature_4 = (
            curvature_1 + np.sqrt(curvature),
            curvature_4 + curvature * curvature,
        )
        twist, grain = twist + dxy * dxy, grain + dxxyy * dxxyy
        slope_1 += np.sqrt(slope)
        edge_curvature += slope * curvature
        skew += laplacian * laplacian * laplacian
    sums[CURVATURE + XX], sums[CURVATURE + YY] = curvature_xx + twist, curvature_yy + twist
    sums[CURVATURE + XY], sums[SLOPE + MAGNITUDE] = curvature_xy, slope_1
    sums[CURVATURE + MAGNITUDE], sums[CURVATURE + FOURTH] = curvature_1, curvature_4
    sums[TWIST], sums[GRAIN], sums[EDGE_CURVATURE], sums[SKEW] = twist, grain, edge_curvature, skew
