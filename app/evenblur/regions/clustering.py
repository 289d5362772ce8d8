"""Finding a picture's main colours. Both ways give the same answer on every run."""

from collections.abc import Callable

import cv2
import numpy as np

from evenblur.arrays import Bytes, Floats, Labels

Clustering = Callable[[Bytes], Floats]  # from an RGB picture to a palette, one colour a row

SAMPLES = 1024  # pixels, at most
ROUNDS = 10
K_MEANS_COLOURS = 16
BANDWIDTH = 20  # grey levels; the radius of mean shift's window


def k_means(rgb: Bytes) -> Floats:
    """Starts from groups of equal size, in order of brightness."""
    colours = _sample(rgb)
    colours = colours[np.argsort(colours.sum(axis=1), kind="stable")]
    count = min(K_MEANS_COLOURS, len(colours))
    groups = (np.arange(len(colours)) * count // len(colours)).astype(np.int32)[:, None]
    stop = (cv2.TERM_CRITERIA_MAX_ITER, ROUNDS, 0)
    return cv2.kmeans(colours[:, None], count, groups, stop, 1, cv2.KMEANS_USE_INITIAL_LABELS)[2]


def mean_shift(rgb: Bytes) -> Floats:
    """The modes of the colours' density (Comaniciu and Meer, 2002), with a flat window."""
    colours = _sample(rgb)
    modes = np.unique(np.rint(colours / BANDWIDTH), axis=0) * BANDWIDTH
    for _ in range(ROUNDS):
        within = (_squared_distances(modes, colours) <= BANDWIDTH**2).astype(np.float32)
        support = within.sum(axis=1)
        modes = within @ colours / support[:, None]
    modes = modes[np.argsort(-support, kind="stable")]
    near_a_stronger = np.tril(_squared_distances(modes, modes) <= BANDWIDTH**2, -1).any(axis=1)
    return modes[~near_a_stronger]


def quantizer(palette: Floats) -> Callable[[Bytes], Labels]:
    """A function that gives each pixel's nearest palette entry, judged on 5 bits a channel."""
    grid = (np.indices((32, 32, 32), np.float32).reshape(3, -1).T + 0.5) * 8
    table = _squared_distances(grid, palette).argmin(axis=1).astype(np.int32)
    places = np.array([[1024, 32, 1]], np.float32)
    return lambda rgb: table.take(cv2.transform((rgb >> 3).astype(np.uint16), places))


def _sample(rgb: Bytes) -> Floats:
    colours = rgb.reshape(-1, 3)
    chosen = np.random.default_rng(0).choice(len(colours), min(SAMPLES, len(colours)), False)
    return colours[chosen].astype(np.float32)


def _squared_distances(rows: Floats, columns: Floats) -> Floats:
    return (rows**2).sum(axis=1)[:, None] - 2 * rows @ columns.T + (columns**2).sum(axis=1)


CLUSTERINGS: dict[str, Clustering] = {"k-means": k_means, "mean-shift": mean_shift}
