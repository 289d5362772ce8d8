"""Pictures with a known blurry part, and segmentations to measure on."""

import numpy as np

from evenblur.media.frame import Frame
from evenblur.regions.clustering import CLUSTERINGS
from evenblur.regions.scene import Scene
from evenblur.regions.segmentation import Segmentation
from tests import pictures
from tests.areas import find_area


def half_blurred(height=240, width=320, seed=0, sigma=4):
    """Sharp on the left and blurry on the right, and the mask of that."""
    pixels = pictures.scene(height, width, seed)
    truth = np.zeros((height, width), np.uint8)
    truth[:, width // 2 :] = 255
    return np.where(truth[..., None], pictures.blurred(pixels, sigma), pixels), truth


def data_set(folder, count):
    for seed in range(count):
        pixels, truth = half_blurred(96, 128, seed)
        pictures.saved(pixels, folder / "images" / f"{seed}.png")
        pictures.saved(truth, folder / "masks" / f"{seed}.png")
    return folder


def scene_of(pixels, clustering="k-means"):
    return Scene(pixels, find_area(Frame(pixels), "full"), CLUSTERINGS[clustering])


def stripes(pixels, count):
    """`count` upright regions of equal width."""
    height, width = pixels.shape[:2]
    labels = np.tile(np.arange(width, dtype=np.int32) * count // width, (height, 1))
    return Segmentation(pixels, labels, count)
