"""The score on sets that it was not trained on, and its speed.

`python -m benchmarks.score [PART…]`, where the parts are the functions in `PARTS`.
"""

import csv
import sys
import time
from collections.abc import Iterable
from itertools import groupby
from pathlib import Path

import cv2
import numpy as np
from scipy.stats import spearmanr

from benchmarks import endoscopy_set
from evenblur import defaults
from evenblur.cli.output import print_table
from evenblur.files import find_pictures, read_frame
from evenblur.media.frame import Frame
from evenblur.operations.score import ScoreOptions, score
from evenblur.operations.verdict import Score
from evenblur.parallel import parallel_map
from evenblur.store.library import Library
from tests.areas import find_area

DATA = Path("data")
LIBRARY = Library()
OPTIONS = ScoreOptions(measures=("sigma",))


def scored(pixels: np.ndarray) -> Score:
    return score(Frame(pixels), LIBRARY, OPTIONS)


def blurs(pictures: Iterable[np.ndarray]) -> np.ndarray:
    """A picture without a verdict counts as wrong either way: it is NaN."""
    return np.array([each.blur for each in parallel_map(scored, pictures)], float)


def lumas(folder: Path) -> list[np.ndarray]:
    return [read_frame(path).luma for path in find_pictures(folder)]


def endoscopy() -> None:
    samples = endoscopy_set.samples()
    found = blurs(sample.luma for sample in samples)
    added = np.array([sample.blur for sample in samples])
    screens = np.array([sample.screen for sample in samples])
    right = np.where(added == 0, found <= defaults.MAX_BLUR, found > defaults.MAX_BLUR)
    parts = {name: screens == name for name in endoscopy_set.SCREENS} | {"all": screens != ""}
    print_table(
        [
            "screen",
            "rank correlation",
            "0 against 3, 4",
            *map("at {}".format, endoscopy_set.LEVELS),
        ],
        (
            [
                name,
                spearmanr(found[part], added[part]).statistic,
                right[part & np.isin(added, (0, 3, 4))].mean(),
                *(np.median(found[part & (added == level)]) for level in endoscopy_set.LEVELS),
            ]
            for name, part in parts.items()
        ),
    )


def tid2008() -> None:
    folder = DATA / "scores/tid2008"
    rows = list(csv.DictReader((folder / "labels.csv").read_text().splitlines()))
    kernels = [cv2.getGaussianKernel(11, float(row["sigma"])) for row in rows]
    real = np.sqrt([kernel[:, 0] @ np.arange(-5, 6) ** 2 for kernel in kernels])
    found = blurs(
        cv2.sepFilter2D(
            read_frame(folder / row["reference"]).luma,
            -1,
            kernel,
            kernel,
            borderType=cv2.BORDER_CONSTANT,
        )
        for row, kernel in zip(rows, kernels, strict=True)
    )
    opinion = [-float(row["mos"]) for row in rows]
    print(f"median error {np.median(abs(found - real)):.3f} px")
    print(f"rank correlation with opinion {spearmanr(found, opinion).statistic:.3f}")


def defocus() -> None:
    folder = DATA / "scores/defocus"
    rows = csv.DictReader((folder / "labels.csv").read_text().splitlines())
    for name, members in groupby(rows, lambda row: row["scene"]):
        files, steps = zip(
            *((row["file"], int(row["steps_from_focus"])) for row in members), strict=True
        )
        found = blurs(read_frame(folder / file).luma for file in files)
        print(f"{name}: rank correlation {spearmanr(found, steps).statistic:.3f}, blur {found}")


def shake() -> None:
    for name, verdict in ("sharp", "sharp"), ("shaken", "blurry"):
        verdicts = [scored(luma).verdict for luma in lumas(DATA / "scores/shake" / name)]
        print(f"{name}: {verdicts.count(verdict)} of {len(verdicts)} are {verdict}")


def area() -> None:
    """Pictures with no border, text or panel should keep their field of view."""

    def kept(path: Path) -> tuple[float, float]:
        found = find_area(read_frame(path))
        return cv2.mean(found.field)[0] / 255, cv2.mean(found.valid)[0] / 255

    rows = []
    for name in "masks/train/images", "textures/kth-tips/train", "textures/larynx":
        field, valid = np.transpose(list(parallel_map(kept, find_pictures(DATA / name))))
        rows.append([name, len(field), (field >= 0.98).mean(), valid.mean()])
    print_table(["set", "pictures", "field of view 98% whole", "mean valid share"], rows)


def fraction() -> None:
    """`sharp_fraction` against people's masks of partly blurred photos."""
    rows = []
    for name in "test-defocus", "test-motion":
        images, masks = (lumas(DATA / "masks" / name / part) for part in ("images", "masks"))
        found = np.array([each.sharp_fraction or 0 for each in parallel_map(scored, images)])
        true = np.array([1 - mask.mean() / 255 for mask in masks])
        rows.append([name, spearmanr(found, true).statistic, np.median(found), np.median(true)])
    print_table(["set", "rank correlation", "median", "masks' median"], rows)


def steadiness() -> None:
    """How far σ moves when luma comes from decoded colours, and not straight from the JPEG."""
    rows = []
    for name in "endoscopy/frames", "masks/test-defocus/images":
        paths = find_pictures(DATA / name)
        stored = blurs(cv2.imread(path, cv2.IMREAD_GRAYSCALE) for path in paths)
        moved = abs(blurs(read_frame(path).rgb for path in paths) - stored)
        rows.append([name, *np.quantile(moved, [0.5, 0.9, 1])])
    print_table(["px", "median", "90th percentile", "most"], rows)


def speed() -> None:
    """Valid area, σ and verdict on decoded luma: the median picture's best of five, on one core."""

    def milliseconds(luma: np.ndarray) -> float:
        times = []
        for _ in range(5):
            start = time.thread_time()
            scored(luma)
            times.append(1000 * (time.thread_time() - start))
        return min(times)

    samples = endoscopy_set.samples(every=10)
    photos = lumas(DATA / "sharp/photos")[:12]
    sets = {
        f"endoscopy, {screen}, blur {blur}": [
            each.luma for each in samples if each.screen.startswith(screen) and each.blur == blur
        ]
        for screen, blur in (("576p", 0), ("1080p", 0), ("1080p", 4))
    }
    for width, height in (256, 256), (1920, 1080), (6000, 4000):
        sets[f"photo, {width}×{height}"] = [
            np.pad(luma, ((0, height), (0, width)), "symmetric")[:height, :width].copy()
            for luma in photos[: 12 if width < 2000 else 3]
        ]
    rows = [[name, np.median([milliseconds(luma) for luma in each])] for name, each in sets.items()]
    print_table(["pictures", "ms"], rows)


PARTS = {
    part.__name__: part
    for part in (endoscopy, tid2008, defocus, shake, fraction, area, steadiness, speed)
}

if __name__ == "__main__":
    for name in sys.argv[1:] or PARTS:
        print(f"\n{name}")
        PARTS[name]()
