"""Run lengths of quantized colours (Galloway, 1974), and how low-pass filters change them."""

import numpy as np

from evenblur.arrays import Array, Labels
from evenblur.kernel import kernel
from evenblur.regions.clustering import quantizer
from evenblur.regions.descriptors.moments import FILTER_SIZES, Columns, change, low_pass
from evenblur.regions.scene import Scene
from evenblur.regions.segmentation import Segmentation

# (down, right) at 0°, 45°, 90° and 135°. The paper's other four directions hold the same runs.
STEPS = ((0, 1), (1, -1), (1, 0), (1, 1))


def runs(scene: Scene, regions: Segmentation) -> Columns:
    palette = scene.clustering(regions.rgb)
    quantize = quantizer(palette)
    original = run_statistics(regions, quantize(regions.rgb), len(palette))
    columns = {name: np.log(np.maximum(values, 1e-6)) for name, values in original.items()}
    for size in FILTER_SIZES:
        filtered = run_statistics(regions, quantize(low_pass(regions.rgb, size)), len(palette))
        for name, before in original.items():
            columns[f"{name}.change{size}"] = change(before, filtered[name])
    return columns


def run_statistics(regions: Segmentation, colours: Labels, palette_size: int) -> Columns:
    """The paper's three parameters in four directions, and the number of colours in a region."""
    codes = regions.labels * np.int32(palette_size) + colours
    sums = np.zeros((len(STEPS), (regions.count + 1) * palette_size, 3))
    for step, step_sums in zip(STEPS, sums, strict=True):
        _add_runs(codes, *step, step_sums)
    by_colour = sums.reshape(len(STEPS), -1, palette_size, 3)[:, :-1]
    counts, short, long = np.moveaxis(by_colour, -1, 0)
    total = np.maximum(counts.sum(axis=2), 1)
    columns = {"colours": np.count_nonzero(counts[0], axis=1)}
    for name, weights in {"short": short, "long": long, "inhomogeneity": counts**2}.items():
        by_step = weights.sum(axis=2) / total
        columns[f"{name}.0"], columns[f"{name}.90"] = by_step[0], by_step[2]
        columns[f"{name}.least"], columns[f"{name}.most"] = by_step.min(axis=0), by_step.max(axis=0)
    return columns


@kernel
def _add_runs(codes: Labels, down: int, right: int, sums: Array) -> None:
    """For each code: its number of runs, their sum of 1 / length², and their sum of length²."""
    height, width = codes.shape
    lengths = np.zeros((2, width), np.int32)  # of the runs that reach this row and the next
    for row in range(height):
        here, there = lengths[row % 2], lengths[(row + down) % 2]
        for column in range(width):
            code, length, onward = codes[row, column], here[column] + 1, column + right
            here[column] = 0
            if row + down < height and 0 <= onward < width and codes[row + down, onward] == code:
                there[onward] = length
            else:
                square = np.float32(length) ** 2
                sums[code, 0] += 1
                sums[code, 1] += np.float32(1) / square
                sums[code, 2] += square
