"""The score, the mask and equalizing on real scopes: `python -m benchmarks.scopes [PART…]`.

Each part is a function that returns its figures, so that the tests can hold them to their floors.
"""

import csv
import math
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from scipy.stats import spearmanr
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

from evenblur.defaults import MAX_BLUR
from evenblur.files import find_pictures, read_frame
from evenblur.media.frame import Frame
from evenblur.operations.equalize import EqualizeOptions, equalize
from evenblur.operations.mask import MaskOptions, find_mask
from evenblur.operations.score import ScoreOptions, score
from evenblur.operations.verdict import Score
from evenblur.parallel import parallel_map
from evenblur.store.library import Library
from evenblur.training.simulation.defects import add_noise, compress_jpeg, gaussian_blur, to_bytes
from evenblur.training.verdict.labels import AssessedLabels
from evenblur.training.verdict.train import fit_taste

DATA = Path(__file__).parents[1] / "data"
if not DATA.exists():
    DATA = Path(__file__).parents[2] / "shared/data"
TEST = DATA / "scopes/test"
FAINT_SIGMAS = (0, 2, 4, 8)

Figures = dict[str, float]
library = cache(Library)


@cache
def graded(part: Path) -> list[tuple[dict[str, str], np.ndarray]]:
    """Each frame's row of grades, and its RGB pixels."""
    rows = list(csv.DictReader((part / "grades.csv").read_text().splitlines()))
    frames = parallel_map(lambda row: read_frame(part / row["file"], int(row["frame"] or 0)), rows)
    return [(row, frame.rgb) for row, frame in zip(rows, frames, strict=True)]


def scored(pixels: np.ndarray) -> Score:
    return score(Frame(np.ascontiguousarray(pixels)), library(), ScoreOptions(measures=("sigma",)))


def marked_share(pixels: np.ndarray) -> float:
    return find_mask(Frame(pixels), library(), MaskOptions()).regions.blurry_fraction


def on_graded(work: Callable[[np.ndarray], object], part: Path = TEST) -> list:
    return list(parallel_map(work, (pixels for _, pixels in graded(part))))


def column(name: str, part: Path = TEST) -> np.ndarray:
    return np.array([row[name] for row, _ in graded(part)])


def verdicts() -> Figures:
    results = on_graded(scored)
    usable = np.array([each.usable for each in results])
    keep, retake = column("label") == "keep", column("label") == "retake"
    blurs = np.array([each.blur or 99 for each in results])
    figures = {
        "kept": usable[keep].mean(),
        "refused": 1 - usable[retake].mean(),
        "AUC of blur": roc_auc_score(retake[keep | retake], blurs[keep | retake]),
    }
    for name in sorted(set(column("set"))):
        for label, members, right in ("kept", keep, usable), ("refused", retake, ~usable):
            if (among := members & (column("set") == name)).any():
                figures[f"{name}, {label} of {among.sum()}"] = right[among].sum()
    return figures


def steadiness() -> Figures:
    """The share of frames whose `usable` flips."""
    changes: dict[str, Callable[[np.ndarray], np.ndarray]] = {
        "cropped": lambda pixels: pixels[3:-2, 5:-4],
        "JPEG 80": lambda pixels: compress_jpeg(pixels, 80),
        "doubled": lambda pixels: cv2.resize(pixels, None, None, 2, 2, cv2.INTER_CUBIC),
        "halved": lambda pixels: cv2.resize(pixels, None, None, 0.5, 0.5, cv2.INTER_AREA),
    }

    def flips(pixels: np.ndarray) -> list[bool]:
        usable = scored(pixels).usable
        return [scored(change(pixels)).usable != usable for change in changes.values()]

    return dict(zip(changes, np.mean(on_graded(flips), axis=0), strict=True))


def fields() -> Figures:
    overlaps = []
    for path in find_pictures(TEST / "fields"):
        frame = read_frame(TEST / "surgery" / f"{path.stem}.jpg")
        found, true = library().area_finder()(frame).field > 0, read_frame(path).luma > 127
        overlaps.append((found & true).sum() / (found | true).sum())
    return {"median IoU": np.median(overlaps), "least IoU": min(overlaps)}


def faint_tissue() -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Sharp colon tissue at half its contrast, and the grain of a very blurry contact frame."""
    contact = [each for each in graded(TEST) if each[0]["set"] == "contact"]
    contact.sort(key=lambda each: -float(each[0]["grade"]))
    lumas = (cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY).astype(np.float32) for _, rgb in contact[:8])
    grains = [(luma - gaussian_blur(luma, 3))[60:-60, 100:-100] for luma in lumas]
    for number, path in enumerate(find_pictures(DATA / "endoscopy/frames")[::3]):
        rgb = read_frame(path).rgb
        height, width = rgb.shape[:2]
        part = rgb[height // 10 : -height // 10, width * 37 // 100 : width * 85 // 100]
        part = np.pad(part[:400, :400], ((0, 400), (0, 400), (0, 0)), "symmetric")[:400, :480]
        grain = grains[number % len(grains)][: len(part), : part.shape[1], None]
        yield (part.astype(np.float32) + part.mean(axis=(0, 1), dtype=np.float32)) / 2, grain


def under_grain(tissue: np.ndarray, grain: np.ndarray, sigma: float) -> np.ndarray:
    return compress_jpeg(to_bytes(gaussian_blur(tissue, sigma) + grain), 92)


def grain() -> Figures:
    def levels(pair: Sequence[np.ndarray]) -> list[Score]:
        return [scored(under_grain(*pair, sigma)) for sigma in FAINT_SIGMAS]

    results = list(parallel_map(levels, faint_tissue()))
    added = np.tile(FAINT_SIGMAS, len(results))
    flat = [each for row in results for each in row]
    usable = np.array([each.usable for each in flat])
    return {
        "rank correlation of blur": spearmanr([each.blur or 99 for each in flat], added).statistic,
        "rank correlation of σ": spearmanr(
            [each.measures["sigma"] or 99 for each in flat], added
        ).statistic,
        "usable at 0": usable[added == 0].mean(),
        "usable at 4 and 8": usable[added >= 4].mean(),
    }


def masks() -> Figures:
    results, shares = on_graded(scored), np.array(on_graded(marked_share))
    usable = np.array([each.usable for each in results])
    blurry = np.array([each.verdict == "blurry" for each in results])
    blurred = (column("label") == "retake") & np.isin(column("cause"), ("defocus", "motion"))
    random = np.random.default_rng(0)
    noisy = [add_noise(under_grain(*pair, 5), 14, random) for pair in faint_tissue()]
    return {
        "contradictions": np.mean(usable & (shares > 0.75) | blurry & (shares < 0.25)),
        "grade 1 under 25% marked": np.mean(shares[column("grade").astype(float) < 1.5] < 0.25),
        "retakes over 50% marked": np.mean(shares[blurred] > 0.5),
        "marked at σ = 5 under grain and noise": np.mean(list(parallel_map(marked_share, noisy))),
    }


def equalizing() -> Figures:
    """How far apart the true total σ of a sharp picture and of its blurred copy end."""

    def difference(pair: Sequence[np.ndarray]) -> float:
        options = EqualizeOptions(profile="strong")
        sharp, soft = (
            math.hypot(
                sigma, equalize(Frame(under_grain(*pair, sigma)), library(), options).added_sigma
            )
            for sigma in (0, 2)
        )
        return abs(sharp - soft) / ((sharp + soft) / 2)

    return {"median difference": np.median(list(parallel_map(difference, faint_tissue())))}


def strict_labels(part: Path) -> tuple[AssessedLabels, np.ndarray]:
    """Frames as one would label them for whom only grade 1 will do; and each one's set."""
    model, find_area = library().sigma("default"), library().area_finder()
    found = np.array(on_graded(lambda pixels: model.assess(find_area(Frame(pixels))), part))
    grades = column("grade", part).astype(float)
    clear = np.array([bool(each.blur and not each.fault) for each in found])
    clear &= (grades < 1.5) | (grades >= 2)
    labels = AssessedLabels(found[clear], grades[clear] >= 2, column("group", part)[clear])
    return labels, column("set", part)[clear]


def taste() -> Figures:
    """The median balanced accuracy on test frames, once 40 training frames have taught a taste."""
    (taught, known_sets), (tried, sets) = map(strict_labels, (DATA / "scopes/train", TEST))
    random, accuracies = np.random.default_rng(0), []
    parts = {"the same kinds of scope": np.isin(sets, known_sets), "all scopes": sets != ""}
    for _ in range(12):
        pools = (np.flatnonzero(taught.retake == side) for side in (False, True))
        chosen = np.concatenate([random.permutation(pool)[:20] for pool in pools])
        found = [taught.found[index] for index in chosen]
        fitted, _ = fit_taste(AssessedLabels(found, taught.retake[chosen], taught.groups[chosen]))
        refused = np.array([fitted.applied_to(each).blur > MAX_BLUR for each in tried.found])
        accuracies.append(
            [balanced_accuracy_score(tried.retake[part], refused[part]) for part in parts.values()]
        )
    return dict(zip(parts, np.median(accuracies, axis=0), strict=True))


PARTS = {
    part.__name__: part for part in (verdicts, steadiness, fields, grain, masks, equalizing, taste)
}


def main(names: Iterable[str]) -> None:
    for name in names:
        print(f"\n{name}")
        for figure, value in PARTS[name]().items():
            print(f"  {figure}: {value:.3g}")


if __name__ == "__main__":
    main(sys.argv[1:] or PARTS)
