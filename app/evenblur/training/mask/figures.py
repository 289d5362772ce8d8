"""The figures of `evaluate mask`."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from evenblur.arrays import Array
from evenblur.media.frame import Frame
from evenblur.operations.mask import MaskOptions
from evenblur.parallel import parallel_map
from evenblur.progress import track
from evenblur.store.library import Library
from evenblur.training.figures import draw_confusion, figure
from evenblur.training.mask.dataset import Pair
from evenblur.training.mask.evaluate import picture
from evenblur.training.mask.metrics import PictureScore
from evenblur.training.simulation.defects import gaussian_blur

EXAMPLES = 4  # pictures on a sheet: the best, the worst, and evenly between
ADDED_SIGMAS = (0, 0.5, 1, 1.5, 2, 3, 4)
SWEPT_PICTURES = 20


def draw(
    folder: Path,
    pairs: Sequence[Pair],
    scores: Sequence[PictureScore],
    library: Library,
    options: MaskOptions,
) -> None:
    counts = np.sum([score.confusion for score in scores], axis=0).reshape(2, 2).astype(int)
    draw_confusion(folder / "confusion.png", counts, ("sharp", "blurry"), ("sharp", "blurry"))
    _draw_examples(folder / "examples.png", pairs, scores, library, options)
    _draw_sweep(folder / "added-blur.png", pairs, library, options)


def _draw_examples(
    path: Path,
    pairs: Sequence[Pair],
    scores: Sequence[PictureScore],
    library: Library,
    options: MaskOptions,
) -> None:
    order = np.argsort([score.error for score in scores])
    shown = order[_spread(len(order), EXAMPLES)]
    with figure(path, len(shown), 3, panel=(3.6, 2.7)) as grid:
        for row, index in zip(grid, shown, strict=True):
            frame, blurry = pairs[index].read()
            panels = {
                pairs[index].image.name: picture(frame, library, options, "overlay"),
                f"probability, MAE {scores[index].error:.3f}": picture(
                    frame, library, options, "probability"
                ),
                "truth": blurry * np.uint8(255),
            }
            for axes, (title, pixels) in zip(row, panels.items(), strict=True):
                axes.imshow(pixels, cmap="gray", vmin=0, vmax=255)
                axes.set_title(title, parse_math=False)
                axes.set(xticks=[], yticks=[])


def _draw_sweep(path: Path, pairs: Sequence[Pair], library: Library, options: MaskOptions) -> None:
    """How much of the sharp and of the blurry parts is marked, as blur is added to everything."""

    def count(pair: Pair) -> Array:
        frame, blurry = pair.read()
        blurred = (Frame(gaussian_blur(frame.rgb, sigma)) for sigma in ADDED_SIGMAS)
        masks = (picture(copy, library, options, "mask") > 0 for copy in blurred)
        parts = [blurry.ravel(), *(blurry[marked] for marked in masks)]
        return np.array([np.bincount(part, minlength=2) for part in parts])

    swept = [pairs[index] for index in _spread(len(pairs), SWEPT_PICTURES)]
    counts = list(track(parallel_map(count, swept), "Adding blur", len(swept)))
    totals, *marked = np.sum(counts, axis=0)
    with figure(path) as grid:
        shares = np.divide(marked, np.maximum(totals, 1))
        grid[0, 0].plot(ADDED_SIGMAS, shares, "o-", label=["sharp parts", "blurry parts"])
        grid[0, 0].set(xlabel="added σ (pixels)", ylabel="share marked blurry", ylim=(-0.02, 1.02))
        grid[0, 0].legend()


def _spread(count: int, most: int) -> Array:
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)
