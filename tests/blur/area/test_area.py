import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenblur.media.frame import Frame
from evenblur.training.simulation.defects import add_noise, compress_jpeg
from tests import overlays
from tests.areas import find_area
from tests.overlays import bordered, field, glinting, lettered, page, panelled, photo, tissue
from tests.pictures import blurred

SHAPES = ["circle", "clipped circle", "octagon", "letterbox", "mount", "hairline"]


def area_of(luma, **frame):
    return find_area(Frame(luma, **frame))


def recorded(luma):
    return compress_jpeg(add_noise(luma, 2, np.random.default_rng(0)), 85)


def measured(area):
    """Whether each pixel is in a clean cell."""
    height, width = area.luma.shape
    return area.clean.repeat(area.cell, 0).repeat(area.cell, 1)[:height, :width] > 0


@pytest.mark.parametrize("level", [0, 19])
@pytest.mark.parametrize("shape", SHAPES)
def test_a_field_of_any_shape_is_found_to_the_pixel(shape, level):
    area, inside = area_of(recorded(bordered(tissue(), shape, level))), field(shape)
    assert (area.field[~inside] > 0).mean() < 0.001
    assert (area.field[inside] > 0).mean() > 0.96
    assert not measured(area)[~inside].any()
    assert area.valid_fraction > 0.99


@pytest.mark.parametrize("level", [128, 255])
def test_a_light_mount_is_a_border_too(level):
    area = area_of(bordered(blurred(photo(), 3) // 2, "mount", level))
    assert not area.field[~field("mount")].any()


@pytest.mark.parametrize("ink", [255, 0])
@pytest.mark.parametrize("shape", ["octagon", "letterbox"])
def test_text_is_outside_the_field_of_view(shape, ink):
    plain = bordered(tissue(), shape)
    strokes = abs(lettered(plain, ink).astype(int) - plain) > 40
    area = area_of(recorded(lettered(plain, ink)))
    assert (area.field[strokes] == 0).mean() > 0.97
    assert not measured(area)[strokes].any()
    assert (area.field[field(shape)] > 0).mean() > 0.88


@pytest.mark.parametrize("level", [0, 60, 200])
@pytest.mark.parametrize("framed", [True, False])
def test_a_panel_is_outside_the_field_of_view(framed, level):
    area = area_of(recorded(panelled(bordered(tissue()) if framed else tissue(), level)))
    assert not area.field[overlays.PANEL].any()
    assert not measured(area)[overlays.PANEL].any()
    assert area.valid_fraction > 0.98


@pytest.mark.parametrize("framed", [True, False])
def test_glints_are_in_the_field_of_view_but_not_valid(framed):
    luma = glinting(bordered(tissue()) if framed else tissue())
    area, glints = area_of(recorded(luma)), luma == 255
    assert area.field[glints].all()
    assert not area.valid[glints].any()
    assert area.valid_fraction == pytest.approx(area.valid.mean() / area.field.mean(), abs=0.02)


def test_a_dark_lumen_is_in_the_field_of_view_but_not_valid():
    area = area_of(cv2.circle(bordered(tissue()), (240, 200), 100, 3, -1))
    assert area.field[200, 240]
    assert not area.valid[200, 240]
    assert area.valid_fraction == pytest.approx(0.8, abs=0.04)


def test_a_white_lesion_stays_valid():
    lesion = blurred(cv2.circle(np.zeros_like(tissue()), (240, 200), 70, 1, -1) * 1.0, 3)
    luma = tissue() + lesion * (195 - blurred(tissue(), 10))
    assert area_of(bordered(luma.astype(np.uint8))).valid[150:250, 190:290].all()


def test_transparent_pixels_are_outside_the_field_of_view():
    opaque = field("circle")
    area = area_of(photo(), alpha=255 * opaque.astype(np.uint8))
    assert ((area.field > 0) == opaque).all()
    assert not measured(area)[~opaque].any()


@pytest.mark.parametrize("sigma", [0, 1, 3, 8])
def test_ordinary_pictures_stay_whole(sigma):
    grain = np.random.default_rng(0).integers(0, 256, (200, 200), np.uint8)
    checks = ((np.indices((256, 256)) // 32).sum(axis=0) % 2 * 255).astype(np.uint8)
    for luma in photo(), photo() // 8, tissue(), tissue()[:100, :100], grain, page():
        assert area_of(blurred(luma, sigma)).whole
    # The outer squares of a board may pass for a border.
    assert area_of(blurred(checks, sigma)).valid[40:-40, 40:-40].all()


def test_a_page_keeps_its_text_on_a_scanners_black_bed():
    scan = bordered(page(), "mount")
    assert area_of(scan).valid[(page() < 100) & field("mount")].all()


def test_the_full_area_is_every_pixel_as_it_is():
    luma = lettered(bordered(tissue()))
    area = find_area(Frame(luma), "full")
    assert area.whole
    assert area.valid.all()
    assert area.luma is luma


@given(st.integers(1, 150), st.integers(1, 150), st.integers(1, 40), st.booleans())
def test_any_picture_has_consistent_masks(height, width, block, transparent):
    random = np.random.default_rng([height, width, block])
    blocks = random.choice(np.array([0, 19, 128, 255], np.uint8), (2, 150, 150))
    luma, alpha = blocks.repeat(block, 1)[:, :height].repeat(block, 2)[:, :, :width].copy()
    area = area_of(luma, alpha=alpha if transparent else None)
    assert area.field.shape == area.valid.shape == luma.shape
    assert (area.valid <= area.field).all()
    assert 0 <= area.valid_fraction <= 1
