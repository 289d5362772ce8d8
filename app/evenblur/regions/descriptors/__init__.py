"""What is measured of each region."""

from collections.abc import Callable, Sequence

import numpy as np

from evenblur.arrays import Floats
from evenblur.regions.descriptors import frequencies, learned, moments, runs
from evenblur.regions.descriptors.moments import Columns
from evenblur.regions.scene import Scene
from evenblur.regions.segmentation import Segmentation

DESCRIPTORS: dict[str, Callable[[Scene, Segmentation], Columns]] = {
    "moments": moments.moments,
    "runs": runs.runs,
    "diffusion": frequencies.diffusion,
    "fourier": frequencies.fourier,
    "wavelets": frequencies.wavelets,
    "network": learned.network,
}


def describe(
    scene: Scene, regions: Segmentation, families: Sequence[str], *, context: bool
) -> Columns:
    """Named values, one a region. `context` adds each one's mean over the region's neighbours."""
    columns = {}
    for family in families:
        for name, values in DESCRIPTORS[family](scene, regions).items():
            columns[f"{family}.{name}"] = values
    if context:
        around = regions.around(table(columns, list(columns)))
        columns |= {
            f"around.{name}": values for name, values in zip(columns, around.T, strict=True)
        }
    return columns


def table(columns: Columns, names: Sequence[str]) -> Floats:
    """One row a region, as classifiers take them."""
    return np.stack([columns[name] for name in names], axis=1, dtype=np.float32)
