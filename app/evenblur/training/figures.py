"""Drawing figures to files."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from evenblur.arrays import Array
from evenblur.files import whole_file


@contextmanager
def figure(
    path: Path,
    rows: int = 1,
    columns: int = 1,
    *,
    panel: tuple[float, float] = (5, 3.6),
    **sharing: Any,
) -> Iterator[Array]:
    """Yield a (rows, columns) grid of axes, each `panel` inches, then save it at `path`."""
    sheet = Figure(figsize=(panel[0] * columns, panel[1] * rows), layout="constrained")
    yield sheet.subplots(rows, columns, squeeze=False, **sharing)
    with whole_file(path) as file:
        sheet.savefig(file, format="png", dpi=90)


def draw_confusion(
    path: Path, counts: Array, truths: Sequence[str], answers: Sequence[str]
) -> None:
    """`counts[row, column]` is how often `truths[row]` was called `answers[column]`."""
    side = 2.5 + 0.4 * len(answers)
    with figure(path, panel=(side, side)) as grid:
        axes = grid[0, 0]
        shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
        axes.set_xticks(range(len(answers)), answers, rotation=45, ha="right", parse_math=False)
        axes.set_yticks(range(len(truths)), truths, parse_math=False)
        axes.set(xlabel="answer", ylabel="truth")
        for row, column in np.argwhere(counts):
            colour = "white" if shares[row, column] > 0.5 else "black"
            axes.text(column, row, counts[row, column], ha="center", va="center", color=colour)
