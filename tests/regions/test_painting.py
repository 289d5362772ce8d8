import cv2
import numpy as np
import pytest

from evenblur.blur.scaling import resize
from evenblur.regions.outlines import trace
from evenblur.regions.painting import paint
from evenblur.regions.segmentation import Segmentation
from evenblur.regions.segmenters import SEGMENTERS
from tests import pictures
from tests.regions.scenes import scene_of, stripes


def blocks(rgb, marked):
    """Regions on a square grid, of which those are marked that mostly lie in `marked`."""
    labels = np.arange(144, dtype=np.int32).reshape(12, 12).repeat(8, 0).repeat(8, 1)
    regions = Segmentation(resize(rgb, (96, 96)), labels, 144)
    return regions, regions.means(resize(marked * np.uint8(255), (96, 96))) / 255


@pytest.mark.parametrize(("ground", "most"), [((40, 60, 70), 2.5), ((200, 120, 90), 5)])
def test_an_outline_is_no_staircase_with_or_without_an_edge_to_follow(ground, most):
    radius = np.hypot(*(np.indices((384, 384)) - 190.3))
    rgb = np.where((radius < 130)[..., None], (200, 120, 90), ground).astype(np.uint8)
    marked = paint(*blocks(rgb, radius < 130), (384, 384)) > 127
    # The grid's steps are 32 pixels.
    assert abs(radius[marked != (radius < 130)] - 130).max() < most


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
