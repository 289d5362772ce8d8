"""What the experiments found: a table, and the paper's figures 3 to 7 with our methods added."""

from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from evenblur.arrays import Array
from evenblur.texture.descriptors import PAPER_DESCRIPTORS
from evenblur.training.experiments.equalization.accuracy import DEFAULT_RECIPE, Case
from evenblur.training.experiments.equalization.measures import PAPER_MEASURES, PredictionError
from evenblur.training.figures import figure
from evenblur.training.texture.evaluate import BLURS

EQUALIZERS = (*PAPER_MEASURES, "sigma")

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


class MeanAccuracies(NamedTuple):
    """Mean accuracies over σ = 0…4. A measure has the one threshold that is best on average."""

    descriptor: str
    none: float
    marziliano: float
    crete: float
    contrast: float
    sigma: float
    ideal: float
    default_recipe: float


@dataclass(frozen=True)
class Results:
    errors: list[PredictionError]
    accuracies: dict[Case, float]

    def curves(self, descriptor: str, family: str, blur: str = "gaussian") -> Array:
        """Accuracy by setting, the mildest first, and by level of blur. NaN where untested."""
        descriptor = family if family == DEFAULT_RECIPE else descriptor
        settings = sorted({case.setting for case in self.accuracies if case.family == family})
        return np.array(
            [
                [
                    self.accuracies.get(Case(descriptor, family, setting, blur, level), np.nan)
                    for level in BLURS[blur].levels
                ]
                for setting in settings
            ]
        )

    def best(self, descriptor: str, family: str, blur: str = "gaussian") -> Array:
        """Accuracy by level of blur, with the best setting for each."""
        return np.nanmax(self.curves(descriptor, family, blur), axis=0)

    def summary(self) -> list[MeanAccuracies]:
        return [MeanAccuracies(name, *self._means(name)) for name in PAPER_DESCRIPTORS]

    def _means(self, descriptor: str) -> list[float]:
        return [
            self.curves(descriptor, family).mean(axis=1).max()
            if family in EQUALIZERS
            else self.best(descriptor, family).mean()
            for family in ("none", *EQUALIZERS, "ideal", DEFAULT_RECIPE)
        ]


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
