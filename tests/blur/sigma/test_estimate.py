"""The shipped σ model, on pictures of a kind that it was not trained on."""

import math

import numpy as np
import pytest

from evenblur.defaults import MAX_BLUR
from evenblur.media.frame import Frame
from evenblur.training.simulation import defects
from tests.areas import find_area
from tests.overlays import photo, tissue
from tests.pictures import blurred


@pytest.fixture
def sigma_of(library):
    return lambda luma: library.sigma("default").assess(find_area(Frame(luma))).sigma


@pytest.mark.parametrize("sigma", [1, 1.5, 2.5, 4, 8, 12])
def test_it_finds_gaussian_blur(sigma_of, sigma):
    assert sigma_of(blurred(photo(), sigma)) == pytest.approx(sigma, rel=0.17)


@pytest.mark.parametrize("picture", [photo, tissue])
def test_it_rises_with_blur(sigma_of, picture):
    found = [sigma_of(blurred(picture(), sigma)) for sigma in (0, *np.geomspace(0.7, 8, 13))]
    assert (np.diff(found) > 0).all()


def test_it_finds_defocus(sigma_of):
    assert sigma_of(defects.disc_blur(photo(), 6)) == pytest.approx(3, rel=0.2)


@pytest.mark.parametrize("degrees", range(0, 180, 22))
def test_it_finds_motion_along_the_blurrier_direction(sigma_of, degrees):
    moved = defects.motion_blur(photo(), 14, math.radians(degrees))
    assert sigma_of(moved) == pytest.approx(14 / math.sqrt(12), rel=0.3)


def test_one_straight_edge_is_not_motion(sigma_of):
    luma = np.full((240, 320), 70, np.uint8)
    luma[:, 150:] = 180
    assert sigma_of(luma) < MAX_BLUR


@pytest.mark.parametrize("side", [32, 64, 100])
def test_a_patch_has_a_sigma(sigma_of, side):
    sharp, soft = (sigma_of(blurred(photo(), sigma)[:side, :side].copy()) for sigma in (0, 3))
    assert sharp < 1 < 2 < soft


@pytest.mark.parametrize("sigma", [1.2, 2.4])
def test_the_parts_of_evenly_blurred_tissue_agree_with_the_picture(library, sigma):
    found = library.sigma("default").assess(find_area(Frame(blurred(tissue(), sigma))))
    agree = abs(found.part_blurs / found.blur - 1) < 0.15
    assert found.part_weights[agree].sum() > 0.85
