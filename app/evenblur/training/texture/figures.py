"""Drawing an evaluation."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from evenblur.training.figures import draw_confusion, figure
from evenblur.training.texture.evaluate import Blur, Outcomes, Report

LINES = {
    "accuracy": "likeliest class is right",
    "right": "labelled rightly",
    "wrong": "labelled wrongly",
    "too_blurry": "too-blurry",
    "unfamiliar": "unfamiliar",
}


def draw(
    folder: Path, outcomes: Outcomes, report: Report, classes: Sequence[str], blur: Blur
) -> None:
    """Write `accuracy.png`, and `confusion.png` over the levels short of heavy blur."""
    with figure(folder / "accuracy.png", panel=(6, 3.6)) as grid:
        axes = grid[0, 0]
        levels = [level.blur for level in report.levels]
        for name, label in LINES.items():
            axes.plot(levels, [getattr(level, name) for level in report.levels], ".-", label=label)
        axes.set(xlabel=f"added blur: {blur.unit} in pixels", ylabel="share of the pictures")
        axes.legend()
        axes.grid(alpha=0.3)

    answers = np.select(
        [outcomes.unfamiliar, outcomes.too_blurry],
        [len(classes), len(classes) + 1],
        outcomes.probabilities.argmax(axis=1),
    )
    counts = np.zeros((len(classes), len(classes) + 2), int)
    np.add.at(counts, (outcomes.truths, answers), outcomes.levels <= blur.levels[-1])
    draw_confusion(
        folder / "confusion.png", counts, classes, [*classes, "unfamiliar", "too-blurry"]
    )
