"""The paper's figures 3 to 7, with the σ profiles and the default recipe added."""

from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from evenblur.texture.descriptors import PAPER_DESCRIPTORS
from evenblur.training.experiments.equalization.accuracy import DEFAULT_RECIPE
from evenblur.training.experiments.equalization.results import EQUALIZERS, Results
from evenblur.training.figures import figure
from evenblur.training.texture.evaluate import BLURS

PANEL = (2.7, 2.3)  # inches
STYLES: dict[str, dict[str, Any]] = {
    "marziliano": {"color": "tab:blue", "label": "marziliano"},
    "crete": {"color": "tab:green", "label": "crete"},
    "contrast": {"color": "tab:orange", "label": "contrast"},
    "sigma": {"color": "tab:purple", "label": "sigma"},
    "none": {"color": "black", "linestyle": ":", "label": "not equalized"},
    "ideal": {"color": "black", "linestyle": "--", "label": "ideal"},
    DEFAULT_RECIPE: {"color": "tab:red", "linestyle": "-.", "label": "default recipe"},
}
AXIS_NAMES = {"gaussian": "σ", "mean": "side of the mean", "median": "side of the median"}


def draw_all(results: Results, folder: Path) -> None:
    _draw_errors(results, folder / "prediction-error.png")
    _draw_thresholds(
        results, folder / "thresholds.png", [("gaussian", [name]) for name in EQUALIZERS]
    )
    _draw_best(results, folder / "best-threshold.png")
    other_blurs = [(blur, ["contrast", "sigma"]) for blur in ("mean", "median")]
    _draw_thresholds(results, folder / "mean-and-median.png", other_blurs)


def _draw_errors(results: Results, path: Path) -> None:
    with figure(path, 1, 2, panel=(4, 2.8), sharey=True) as grid:
        for axes, kind in zip(grid[0], ("intra_class", "inter_class"), strict=True):
            for name in EQUALIZERS:
                errors = [error for error in results.errors if error.measure == name]
                shares = [getattr(error, kind) for error in errors]
                axes.plot([error.sigma for error in errors], shares, marker=".", **STYLES[name])
            axes.axhline(0.5, color="grey", linewidth=0.5)
            axes.set(title=kind.replace("_", "-"), xlabel="σ, against σ + 0.5")
        grid[0, 0].set(ylabel="prediction error", ylim=(0, None))
        _add_legend(grid)


def _draw_thresholds(results: Results, path: Path, rows: list[tuple[str, list[str]]]) -> None:
    """A row for each kind of blur with its measures. The darkest line is the mildest threshold."""
    with figure(path, len(rows), len(PAPER_DESCRIPTORS), panel=PANEL, sharey=True) as grid:
        for axes, ((blur, names), descriptor) in zip(
            grid.flat, product(rows, PAPER_DESCRIPTORS), strict=True
        ):
            for name in names:
                curves = results.curves(descriptor, name, blur)
                for curve, alpha in zip(curves, np.linspace(1, 0.25, len(curves)), strict=True):
                    axes.plot(BLURS[blur].levels, curve, alpha=alpha, linewidth=1, **STYLES[name])
            _draw_references(axes, results, descriptor, blur, ["none", DEFAULT_RECIPE])
        _add_legend(grid)


def _draw_best(results: Results, path: Path) -> None:
    with figure(path, 1, len(PAPER_DESCRIPTORS), panel=(PANEL[0], 3), sharey=True) as grid:
        for axes, descriptor in zip(grid.flat, PAPER_DESCRIPTORS, strict=True):
            _draw_references(axes, results, descriptor, "gaussian", list(STYLES))
        _add_legend(grid)


def _draw_references(
    axes: Any, results: Results, descriptor: str, blur: str, families: list[str]
) -> None:
    for family in families:
        axes.plot(BLURS[blur].levels, results.best(descriptor, family, blur), **STYLES[family])
    axes.set(title=descriptor, xlabel=AXIS_NAMES[blur], ylim=(0, 1.02))
    if axes.get_subplotspec().is_first_col():
        axes.set(ylabel="accuracy")


def _add_legend(grid: Any) -> None:
    lines: dict[str, Any] = {}
    for axes in grid.flat:
        for line, label in zip(*axes.get_legend_handles_labels(), strict=True):
            lines.setdefault(label, line)
    grid[0, 0].figure.legend(lines.values(), lines, loc="outside lower center", ncols=len(lines))
