import itertools

import numpy as np
import pytest
from skimage.measure import label

from evenblur.regions.clustering import CLUSTERINGS, quantizer
from evenblur.regions.segmenters import SEGMENTERS, superpixels
from evenblur.regions.segmenters.flooding import SMALLEST_AREA, flood
from evenblur.regions.segmenters.pyramid import build_levels
from tests import pictures
from tests.regions.scenes import scene_of

PAPER = [("watershed", "k-means"), ("pyramid", "k-means"), ("pyramid", "mean-shift")]


@pytest.mark.parametrize(("name", "clustering"), PAPER)
def test_regions_are_connected_and_none_is_a_crumb(name, clustering):
    regions = SEGMENTERS[name](scene_of(pictures.scene(97, 131), clustering))
    assert regions.count > 10
    assert label(regions.labels + 1, connectivity=1).max() == regions.count
    assert regions.areas.min() >= SMALLEST_AREA


@pytest.mark.parametrize(("name", "clustering"), [*PAPER, ("superpixels", "k-means")])
def test_regions_keep_to_one_side_of_a_strong_edge(name, clustering):
    inside = np.hypot(*(np.indices((128, 160)) - 60)) < 37
    pixels = np.where(inside[..., None], (200, 60, 40), (30, 90, 160)).astype(np.uint8)
    regions = SEGMENTERS[name](scene_of(pixels, clustering))
    share = regions.means(inside)
    assert np.minimum(share, 1 - share) @ regions.areas < 0.01 * inside.size


def test_the_pyramid_starts_a_region_for_what_its_top_cannot_see():
    pixels = np.full((512, 512, 3), 200, np.uint8)
    pixels[100:102, 50:450] = 0
    labels = SEGMENTERS["pyramid"](scene_of(pixels, "mean-shift")).labels
    assert np.array_equal(labels == labels[100, 200], pixels[..., 0] == 0)


def test_the_pyramid_mixes_light_not_grey_levels():
    checks = (np.indices((64, 64, 3))[:2].sum(axis=0) % 2 * 255).astype(np.uint8)
    assert build_levels(checks)[-1][8, 8, 0] == round(255 * 0.5 ** (1 / 2.2))


def plain_flood(across, down, depth):
    height, width = across.shape[0], down.shape[1]
    basins = np.arange(height * width).reshape(height, width)
    floors = dict.fromkeys(basins.ravel(), 255)
    passes = [(across[at], at, 0, (at[0], at[1] + 1)) for at in np.ndindex(across.shape)]
    passes += [(down[at], at, 1, (at[0] + 1, at[1])) for at in np.ndindex(down.shape)]
    for level, here, _, there in sorted(passes):
        first, second = basins[here], basins[there]
        small = min((basins == first).sum(), (basins == second).sum()) < SMALLEST_AREA
        shallow = int(level) - max(floors[first], floors[second]) < depth
        if first != second and (small or shallow or level == 0):
            basins[basins == second] = first
            floors[first] = min(floors[first], floors[second], int(level))
    return basins


@pytest.mark.parametrize("depth", [0, 22])
def test_flooding_matches_the_plain_version(depth):
    random = np.random.default_rng(0)
    across, down = (random.integers(0, 60, shape, np.uint8) for shape in [(30, 39), (29, 40)])
    regions = flood(np.zeros((30, 40, 3), np.uint8), across, down, depth)
    expected = plain_flood(across, down, depth)
    pairs = set(zip(regions.labels.ravel(), expected.ravel(), strict=True))
    assert len(pairs) == regions.count == len(np.unique(expected)) > 1


def test_superpixels_match_the_plain_version():
    step = superpixels.STEP
    rgb = pictures.scene(3 * step, 4 * step)
    seeds, labels = rgb[::step, ::step].copy(), np.empty(rgb.shape[:2], np.int32)
    superpixels._assign(rgb, seeds, labels)
    for pixel in np.ndindex(labels.shape):
        costs = {}
        for corner in itertools.product((0, 1), repeat=2):
            seed = ((np.array(pixel) - step // 2) // step + corner).clip(0, (2, 3))
            apart = np.sum((np.add(pixel, 0.5) - (seed + 0.5) * step) ** 2)
            unlike = np.sum((rgb[pixel].astype(int) - seeds[tuple(seed)]) ** 2)
            costs[seed @ (4, 1)] = unlike + superpixels.STIFFNESS * apart
        assert costs[labels[pixel]] == min(costs.values())


@pytest.mark.parametrize("name", CLUSTERINGS)
def test_clustering_tells_the_main_colours_apart(name):
    colours = np.array([(20, 20, 20), (200, 40, 40), (60, 180, 220)], np.uint8)
    truth = np.random.default_rng(0).integers(3, size=(40, 40))
    palette = CLUSTERINGS[name](colours[truth])
    assert np.abs(palette[quantizer(palette)(colours[truth])] - colours[truth]).max() < 1
