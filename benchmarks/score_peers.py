"""Other blur scores on a quarter of the endoscopy set, each at its best threshold.

`python -m benchmarks.score_peers` needs ffmpeg and `pip install --no-deps cpbd`.
"""

import re
import subprocess
from concurrent.futures import ProcessPoolExecutor

import cv2
import numpy as np
import scipy.ndimage
from scipy.stats import spearmanr
from skimage.measure import blur_effect

from benchmarks import endoscopy_set
from benchmarks.endoscopy_set import Sample
from benchmarks.score import scored
from evenblur.cli.output import print_table

EVERY = 4  # CPBD takes seconds for a frame


def cpbd(sample: Sample) -> float:
    scipy.ndimage.imread = None  # which the package imports for its command line; SciPy dropped it
    from cpbd import compute

    return -compute(sample.luma)


def blurdetect(sample: Sample) -> float:
    command = ["ffmpeg", "-f", "jpeg_pipe", "-i", "-", "-vf", "blurdetect", "-f", "null", "-"]
    log = subprocess.run(command, input=sample.jpeg, capture_output=True, check=True).stderr
    return float(re.findall(rb"blur mean: (\S+)", log)[-1])


# Each is signed so that it should rise with blur.
SCORES = {
    "evenblur": lambda sample: scored(sample.luma).blur,
    "variance of the Laplacian": lambda sample: -cv2.Laplacian(sample.luma, cv2.CV_64F).var(),
    "scikit-image blur_effect": lambda sample: blur_effect(sample.luma),
    "CPBD": cpbd,
    "ffmpeg blurdetect": blurdetect,
}


def all_scores(sample: Sample) -> list[float]:
    return [function(sample) for function in SCORES.values()]


def best_accuracy(values: np.ndarray, blurry: np.ndarray) -> float:
    return max(((values > cut) == blurry).mean() for cut in (-np.inf, *values))


def main() -> None:
    samples = endoscopy_set.samples(EVERY)
    with ProcessPoolExecutor() as pool:
        columns = np.array(list(pool.map(all_scores, samples)), float).T
    added = np.array([sample.blur for sample in samples])
    judged = np.isin(added, (0, 3, 4))
    print_table(
        [f"{len(samples)} frames", "rank correlation", "0 against 3, 4"],
        (
            [
                name,
                spearmanr(values, added).statistic,
                best_accuracy(values[judged], added[judged] > 0),
            ]
            for name, values in zip(SCORES, columns, strict=True)
        ),
    )


if __name__ == "__main__":
    main()
