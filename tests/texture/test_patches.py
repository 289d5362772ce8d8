import numpy as np
import pytest

from evenblur.media.frame import Frame
from evenblur.texture.patches import MAX_PATCHES, cut_patches
from tests.areas import find_area
from tests.pictures import grey, scene


def cut(pixels, size=64, alpha=None, **options):
    frame = Frame(pixels, alpha=alpha)
    found = find_area(frame, options.pop("area", "auto"))
    return cut_patches(frame, found, size=size, colour=False, **options)


@pytest.mark.parametrize(
    ("shape", "count", "patch_shape"),
    [
        ((90, 100), 1, (90, 100)),
        ((100, 100), 4, (64, 64)),
        ((130, 200), 6, (64, 64)),
        ((40, 400), 6, (40, 64)),
        ((640, 640), MAX_PATCHES, (64, 64)),
    ],
)
def test_only_a_much_larger_picture_is_cut(shape, count, patch_shape):
    patches = cut(np.zeros(shape, np.uint8), area="full")
    assert [patch.frame.pixels.shape for patch in patches] == [patch_shape] * count


def test_a_sample_of_patches_covers_the_picture():
    quarters = np.kron(np.uint8([[0, 1], [2, 3]]), np.ones((512, 512), np.uint8))
    seen = [patch.frame.pixels[0, 0] for patch in cut(quarters, area="full")]
    assert np.bincount(seen).min() >= 3


def test_patches_keep_off_a_border():
    framed = np.pad(grey(scene(200, 260)), [(20, 60), (120, 20)])
    patches = cut(framed)
    assert len(patches) >= 6
    for patch in patches:
        counted = np.s_[:] if patch.mask is None else patch.mask > 0
        assert patch.frame.pixels[counted].min() > 0


def test_transparent_pixels_are_left_out():
    alpha = np.pad(np.full((50, 60), 255, np.uint8), 10)
    (patch,) = cut(grey(scene(70, 80)), alpha=alpha)
    assert (patch.frame.pixels.shape, patch.mask) == ((50, 60), None)


def test_patches_keep_to_a_region():
    region = np.tri(256, dtype=np.uint8)
    for patch in cut(region, area="full", region=region):
        assert patch.frame.pixels.mean() > 0.8
