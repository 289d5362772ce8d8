"""The classic blur measures, on 8-bit luma. Each is None where the picture doesn't define it."""

import math
from collections.abc import Callable, Iterable

from evenblur.blur.area import Area
from evenblur.blur.measures.edges import add_up_edges
from evenblur.blur.measures.plane import Plane, lay_out
from evenblur.blur.measures.sums import Sums, add_up
from evenblur.defaults import MeasureName

EDGE_THRESHOLD = 0.5  # of the picture's root-mean-square step


def marziliano(plane: Plane, sums: Sums) -> float | None:
    """Mean width over mean height of vertical edges: pixels a grey level, 0…1. Rises with blur.

    Marziliano, Dufaux, Winkler and Ebrahimi (2002), in Gadermayr and Uhl's form.
    """
    threshold = EDGE_THRESHOLD * math.sqrt(sums.squares_across / sums.pixels)
    widths, heights = add_up_edges(plane, int(9 * threshold))
    return widths / heights if heights else None


def crete(plane: Plane, sums: Sums) -> float | None:
    """The share of variation that survives a 3×3 mean filter, on the worse axis: 0…1.

    It rises with blur until rounding dominates. Crété, Dolmière, Ladret and Nicolas (2007).
    """
    axes = (sums.kept_across, sums.steps_across), (sums.kept_down, sums.steps_down)
    return max((kept / (9 * steps) for kept, steps in axes if steps), default=None)


def contrast(plane: Plane, sums: Sums) -> float:
    """Squared differences of horizontal and vertical neighbours, a pixel. Falls with blur."""
    return (sums.squares_across + sums.squares_down) / sums.pixels


def laplacian(plane: Plane, sums: Sums) -> float:
    """The variance of the 4-neighbour Laplacian, as `cv2.Laplacian` gives it. Falls with blur."""
    return (sums.squared_laplacian * sums.pixels - sums.laplacian**2) / sums.pixels**2


MEASURES: dict[MeasureName, Callable[[Plane, Sums], float | None]] = {
    "marziliano": marziliano,
    "crete": crete,
    "contrast": contrast,
    "laplacian": laplacian,
}
FALL_WITH_BLUR: frozenset[MeasureName] = frozenset({"contrast", "laplacian"})


def measure(area: Area, names: Iterable[MeasureName]) -> dict[MeasureName, float | None]:
    """The classic measures among `names`, on the clean cells of `area`."""
    wanted = [name for name in names if name in MEASURES]
    if not wanted or not area.clean.any():
        return dict.fromkeys(wanted)
    plane = lay_out(area)
    sums = add_up(plane)
    return {name: MEASURES[name](plane, sums) for name in wanted}
