import cv2
import numpy as np
import pytest

from evenblur.blur.scaling import resize
from evenblur.regions.outlines import trace
from evenblur.regions.painting import STIFFNESS, paint
from evenblur.regions.segmentation import Segmentation
from evenblur.regions.segmenters import SEGMENTERS
from tests import pictures
from tests.regions.scenes import scene_of, stripes


def test_outlines_follow_edges_that_the_small_copy_cannot_hold():
    inside = np.hypot(*(np.indices((1200, 1600)) - 610.3)) < 411
    rgb = np.where(inside[..., None], (200, 90, 60), (60, 90, 120)).astype(np.uint8)
    small = resize(inside * np.uint8(255), (100, 75)) > 127
    regions = Segmentation(resize(rgb, (100, 75)), small.astype(np.int32), 2)
    assert np.array_equal(paint(regions, np.array([0, 255], np.uint8), rgb) > 0, inside)


@pytest.mark.parametrize("size", [(53, 41), (19, 17)])
def test_painting_matches_the_plain_version(size):
    rgb = pictures.scene(*size[::-1])
    labels = (
        np.random.default_rng(0).integers(4, size=(5, 6), dtype=np.int32).repeat(4, 0).repeat(4, 1)
    )
    regions, values = Segmentation(resize(rgb, (24, 20)), labels, 4), np.arange(4, dtype=np.uint8)
    colours, painted = regions.means(regions.rgb), paint(regions, values, rgb)
    cells = np.indices(labels.shape).reshape(2, -1).T
    for pixel in np.ndindex(painted.shape):
        place = np.add(pixel, 0.5) * labels.shape / painted.shape
        near = cells[np.abs(cells - place.astype(int)).max(axis=1) <= 1]
        theirs = labels[tuple(near.T)]
        costs = np.sum((STIFFNESS * (near + 0.5 - place)) ** 2, axis=1)
        costs += np.sum((colours[theirs] - rgb[pixel]) ** 2, axis=1)
        assert costs[theirs == painted[pixel]].min() == pytest.approx(costs.min(), abs=0.1)


def test_shapes_are_given_in_full_size_pixels():
    left, right = trace(stripes(pictures.scene(20, 40), 2), (400, 200))
    assert (left.box, right.box) == ((0, 0, 200, 200), (200, 0, 200, 200))
    assert left.area == right.area == 200 * 200
    assert cv2.boundingRect(np.array(right.outline)) == (205, 5, 191, 191)


def test_regions_outside_the_field_of_view_have_no_shape():
    pixels = pictures.scene(96, 128)
    field = np.zeros((96, 128), np.uint8)
    field[:, 64:] = 255
    shapes = list(trace(SEGMENTERS["watershed"](scene_of(pixels)).within(field), (128, 96)))
    assert min(shape.box[0] for shape in shapes) == 64
    assert sum(shape.area for shape in shapes) == 96 * 64
