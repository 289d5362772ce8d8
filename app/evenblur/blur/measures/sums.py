"""The one pass over the pixels that the classic measures share."""

from typing import Any, NamedTuple

from evenblur.arrays import Bytes
from evenblur.blur.lanes import LANES, dot, load, spread, total
from evenblur.blur.measures.plane import Plane
from evenblur.kernel import kernel

SPAN = 16384  # columns whose sums still fit 32-bit lanes


class Sums(NamedTuple):
    """Sums over the pixels that count. A step is the absolute difference to the next pixel.

    What a step keeps is the lesser of it and the same step after a 3×3 mean filter, in ninths.
    """

    pixels: int
    steps_across: int
    kept_across: int
    squares_across: int
    steps_down: int
    kept_down: int
    squares_down: int
    laplacian: int
    squared_laplacian: int


@kernel
def _soft_step_across(above: Bytes, here: Bytes, below: Bytes, column: int) -> Any:
    ahead = load(above, column + 3) + load(here, column + 3) + load(below, column + 3)
    return abs(ahead - load(above, column) - load(here, column) - load(below, column))


@kernel
def _soft_step_down(above: Bytes, beyond: Bytes, column: int) -> Any:
    ahead = load(beyond, column) + load(beyond, column + 1) + load(beyond, column + 2)
    return abs(ahead - load(above, column) - load(above, column + 1) - load(above, column + 2))


@kernel
def add_up(plane: Plane) -> Sums:
    luma, sums = plane.luma, Sums(0, 0, 0, 0, 0, 0, 0, 0, 0)
    for row in range(plane.height):
        above, here, below, beyond = luma[row], luma[row + 1], luma[row + 2], luma[row + 3]
        inside = plane.inside[row // plane.cell]
        has_below = row + 1 < plane.height
        for start in range(0, plane.width, SPAN):
            pixels = spread(0)
            steps_across = kept_across = squares_across = laplacians = dot(pixels, pixels)
            steps_down = kept_down = squares_down = squared_laplacians = laplacians
            for column in range(start, min(start + SPAN, plane.width), LANES):
                counts = load(inside, column)
                centre = load(here, column + 1)
                across = load(here, column + 2) - centre
                down = load(below, column + 1) - centre
                behind = load(here, column) + load(above, column + 1) - centre * 2
                laplacian = (across + down + behind) & counts
                across &= counts & load(inside, column + 1)
                down &= counts
                soft_across = _soft_step_across(above, here, below, column)
                soft_down = _soft_step_down(above, beyond, column)

                # `counts` is −1 where a pixel counts, so these sums subtract.
                pixels -= counts
                steps_across -= dot(abs(across), counts)
                steps_down -= dot(abs(down), counts)
                kept_across -= dot(min(abs(across) * 9, soft_across), counts)
                kept_down -= dot(min(abs(down) * 9, soft_down), counts)
                laplacians -= dot(laplacian, counts)
                squares_across += dot(across, across)
                squares_down += dot(down, down)
                squared_laplacians += dot(laplacian, laplacian)
            sums = Sums(
                sums.pixels + total(pixels),
                sums.steps_across + total(steps_across),
                sums.kept_across + total(kept_across),
                sums.squares_across + total(squares_across),
                sums.steps_down + total(steps_down) * has_below,
                sums.kept_down + total(kept_down) * has_below,
                sums.squares_down + total(squares_down) * has_below,
                sums.laplacian + total(laplacians),
                sums.squared_laplacian + total(squared_laplacians),
            )
    return sums
