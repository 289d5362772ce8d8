"""What `evenblur evaluate texture` doesn't show: `python -m benchmarks.textures [PART…]`."""

import sys
import time
import timeit
from collections import Counter
from functools import partial

import cv2
import numpy as np
from skimage.feature import local_binary_pattern
from threadpoolctl import threadpool_limits

from benchmarks.pictures import DATA, mosaic
from evenblur.cli.output import print_table
from evenblur.files import find_pictures, read_frame
from evenblur.media.frame import Frame
from evenblur.operations.classify import ClassifyOptions, classify
from evenblur.parallel import parallel_map
from evenblur.store.library import Library
from evenblur.store.texture import FeatureRecipe
from evenblur.texture.descriptors import DESCRIPTORS
from evenblur.training.pictures import find_labelled
from evenblur.training.simulation import defects
from evenblur.training.texture.table import survey, tabulate
from evenblur.training.texture.train import assign_folds, calibrate, cross_validate

MATERIALS = DATA / "textures/kth-tips/test"
MODELS = ("materials", "materials-equalized")
LIBRARY = Library()


@threadpool_limits.wrap(1)
def speed() -> None:
    """On one core, the best of 20 runs."""
    plane = mosaic(576, 576, source="textures/kth-tips/test/linen")[..., 0].copy()
    jobs = {
        "scikit-image LBP, 576²": lambda: [
            local_binary_pattern(plane, 8, radius, "nri_uniform") for radius in (1, 2)
        ],
        **{
            f"{name}, 576²": partial(each, Frame(plane), None) for name, each in DESCRIPTORS.items()
        },
    }
    for model in MODELS:
        for side in 200, 576:
            frame, options = Frame(plane[:side, :side].copy()), ClassifyOptions(model=model)
            jobs[f"{model}, {side}²"] = partial(classify, frame, LIBRARY, options)
    times = {
        name: 1000 * min(timeit.repeat(job, timer=time.thread_time, number=1, repeat=20))
        for name, job in jobs.items()
    }
    print_table(["work", "ms"], times.items())


def changes() -> None:
    """The share of the test materials that get the right label after a change other than blur."""
    random = np.random.default_rng(0)
    edits = {
        "turned 90°": lambda pixels: np.rot90(pixels).copy(),
        "turned 45°, cropped": _turned,
        "scaled 0.7": partial(cv2.resize, dsize=None, fx=0.7, fy=0.7, interpolation=cv2.INTER_AREA),
        "scaled 1.4": partial(
            cv2.resize, dsize=None, fx=1.4, fy=1.4, interpolation=cv2.INTER_CUBIC
        ),
        "brightness 0.6": lambda pixels: pixels * 0.6,
        "gamma 1.5": lambda pixels: 255 * (pixels / 255) ** 1.5,
        "lit from one side": lambda pixels: pixels * np.linspace(0.6, 1.1, pixels.shape[1]),
        "σ 2, noise 3": lambda pixels: defects.add_noise(
            defects.gaussian_blur(pixels, 2), 3, random
        ),
        "σ 2, JPEG 75": lambda pixels: defects.compress_jpeg(defects.gaussian_blur(pixels, 2), 75),
    }
    originals = [(picture.read().luma, picture.label) for picture in find_labelled(MATERIALS)]
    rows = []
    for name, edit in edits.items():
        edited = [(defects.to_bytes(edit(pixels)), label) for pixels, label in originals]
        rows.append([name, *(_right(edited, model=model) for model in MODELS)])
    print_table(["change", *MODELS], rows)


def strangers() -> None:
    """What `materials` says of pictures that show none of its classes."""
    rows = []
    for folder in "endoscopy/frames", "sharp/vocal-folds", "sharp/photos":
        paths = find_pictures(DATA / folder)
        replies = parallel_map(
            lambda path: classify(read_frame(path), LIBRARY, ClassifyOptions()), paths
        )
        counts = Counter(reply.reason for reply in replies)
        rows.append(
            [folder, *(counts[key] / len(paths) for key in ("unfamiliar", "too-blurry", None))]
        )
    print_table(["pictures", "unfamiliar", "too-blurry", "labelled"], rows)


def regions() -> None:
    """Right labels where a band at one side of each test material is blurred."""
    originals = [(picture.read().luma, picture.label) for picture in find_labelled(MATERIALS)][::2]
    rows = []
    for share, sigma in (0, 0), (0.3, 4), (0.5, 4), (0.5, 8), (0.7, 8):
        edited = [(_partly_blurred(pixels, share, sigma), label) for pixels, label in originals]
        rows.append([share, sigma, *(_right(edited, region=region) for region in ("all", "sharp"))])
    print_table(["blurred share", "σ", "region=all", "region=sharp"], rows)


def lesions() -> None:
    """Larynx patches, each answered by a model that never saw its block."""
    pictures = find_labelled(DATA / "textures/larynx")
    size, colour = survey(pictures)
    recipe = FeatureRecipe(descriptor="multiscale", profile=None, patch_size=size, colour=colour)
    classes, table = tabulate(pictures, recipe, LIBRARY, augment=True, seed=0)
    held, outputs = cross_validate(table, assign_folds(table, seed=0), seed=0)
    probabilities, unfamiliar, too_blurry = calibrate(held, outputs).answer(outputs)
    refused, healthy = unfamiliar | too_blurry, held.labels == classes.index("He")
    likeliest = probabilities.argmax(axis=1) == classes.index("He")
    rows = []
    for sigma in 0, 2, 4, 6, 8, 12:
        level = (held.sigmas == sigma) & ~held.altered
        shares = (
            likeliest[level & ~healthy],
            (likeliest & ~refused)[level & ~healthy],
            refused[level & healthy],
        )
        rows.append([sigma, *(float(share.mean()) for share in shares)])
    print_table(["σ", "lesions likeliest healthy", "labelled healthy", "healthy refused"], rows)


def _right(pictures: list[tuple[np.ndarray, str]], **options: str) -> float:
    chosen = ClassifyOptions(**options)
    marks = parallel_map(
        lambda item: classify(Frame(item[0]), LIBRARY, chosen).label == item[1], pictures
    )
    return sum(marks) / len(pictures)


def _turned(pixels: np.ndarray) -> np.ndarray:
    """The largest square that stays inside the picture."""
    height, width = pixels.shape
    side = int(min(height, width) / 2**0.5)
    move = cv2.getRotationMatrix2D((width / 2, height / 2), 45, 1)
    move[:, 2] -= (width - side) / 2, (height - side) / 2
    return cv2.warpAffine(pixels, move, (side, side), borderMode=cv2.BORDER_REFLECT)


def _partly_blurred(pixels: np.ndarray, share: float, sigma: float) -> np.ndarray:
    blurred = np.arange(pixels.shape[1]) < share * pixels.shape[1]
    return np.where(blurred, defects.gaussian_blur(pixels, sigma), pixels)


PARTS = {part.__name__: part for part in (speed, changes, strangers, regions, lesions)}

if __name__ == "__main__":
    for name in sys.argv[1:] or PARTS:
        print(f"\n{name}")
        PARTS[name]()
