"""The shipped texture models, on drawings of materials that they know.

The drawings share no pixel with the training pictures, so a right answer needs sound weights,
classes in the right order, and the descriptor that the model was trained with.
"""

import cv2
import numpy as np
import pytest
from scipy.spatial import KDTree
from skimage import data

import evenblur
from tests.pictures import blurred

SIDE = 200
ROWS, COLUMNS = np.indices((SIDE, SIDE))


def noise(random, sigma):
    plane = cv2.GaussianBlur(random.normal(size=(SIDE, SIDE)), (0, 0), sigma)
    return plane / plane.std()


def exposed(plane, contrast, mean=125):
    return (mean + contrast * (plane - plane.mean()) / plane.std()).clip(0, 255).astype(np.uint8)


def aluminium_foil(random):
    """Small flat facets, a few of which glint."""
    centres = random.uniform(0, SIDE, (1500, 2))
    facets = KDTree(centres).query(np.dstack([ROWS, COLUMNS]))[1]
    light = random.exponential(size=len(centres))[facets] ** 1.2
    return exposed(blurred(light, 0.8) + 0.2 * noise(random, 1), 45, mean=100)


def corduroy(random):
    """Round ribs with narrow furrows between them."""
    ribs = np.abs(np.sin(np.pi * (ROWS + 0.5 * noise(random, 5)) / 10))
    return exposed(3 * ribs + 0.4 * noise(random, 0.8), 30)


def linen(random):
    """A coarse plain weave."""
    threads = (np.sin(np.pi * (each + 0.3 * noise(random, 5)) / 4) for each in (ROWS, COLUMNS))
    return exposed(sum(threads) + 0.6 * noise(random, 0.8), 12)


def sandpaper(random):
    """Fine, even grit."""
    return exposed(noise(random, 0.9), 8)


def sponge(random):
    """Dark pores in a lighter ground."""
    pores = np.maximum(noise(random, 2.5) - 0.6, 0)
    return exposed(0.4 * noise(random, 0.8) + 0.3 * noise(random, 5) - 2.5 * pores, 18)


# Each material comes with the σ up to which its drawing still shows what it is.
KNOWN = {
    "materials": {aluminium_foil: 2, corduroy: 2, sponge: 2, sandpaper: 0},
    "materials-equalized": {aluminium_foil: 2, linen: 2, sponge: 2, sandpaper: 2},
}


def test_every_shipped_model_is_checked_here(library):
    assert {entry.name for entry in library.entries("texture")} == set(KNOWN)


@pytest.mark.parametrize(
    ("model", "draw"), [(model, draw) for model, drawings in KNOWN.items() for draw in drawings]
)
def test_a_drawing_is_likeliest_its_own_material(model, draw):
    drawings = [draw(np.random.default_rng(seed)) for seed in range(5)]
    for sigma in {0, KNOWN[model][draw]}:
        results = [evenblur.classify(blurred(each, sigma), model=model) for each in drawings]
        likeliest = [max(each.probabilities, key=each.probabilities.get) for each in results]
        assert likeliest.count(draw.__name__) >= 3, likeliest


@pytest.mark.parametrize("model", KNOWN)
def test_a_known_material_is_not_refused(model):
    random = np.random.default_rng(0)
    assert evenblur.classify(sandpaper(random), model=model).label == "sandpaper"


def test_the_default_model_refuses_other_textures_and_heavy_blur():
    for other in data.brick(), data.checkerboard(), data.text():
        assert evenblur.classify(other).reason == "unfamiliar"
    for draw in KNOWN["materials"]:
        assert evenblur.classify(blurred(draw(np.random.default_rng(0)), 10)).label is None
