import cv2
import numpy as np
import pytest
from skimage import data

from evenblur.errors import TooSmallError
from evenblur.media.frame import Frame
from evenblur.operations.mask import MaskOptions, mask, sharp_pixels
from tests import pictures
from tests.areas import find_area
from tests.regions.scenes import half_blurred

MODELS = ("default", "watershed", "pyramid")
HALF, TRUTH = half_blurred()


@pytest.fixture
def post(client):
    def send(pixels, **options):
        reply = client.post("/v1/mask", content=pictures.encoded(pixels), params=options)
        assert reply.status_code == 200, reply.text
        return (
            reply.json() if options.get("output") == "regions" else pictures.decoded(reply.content)
        )

    return send


@pytest.mark.parametrize("model", MODELS)
def test_the_blurry_half_is_marked(post, model):
    marked = post(HALF, model=model)
    assert set(np.unique(marked)) == {0, 255}
    assert np.mean(marked == TRUTH) > (0.95 if model == "default" else 0.8)


@pytest.mark.parametrize("size", [(64, 64), (480, 640), (1080, 1920), (70, 3000)])
def test_the_mask_is_absolute_at_any_size(post, size):
    sharp = np.tile(pictures.scene(), (5, 10, 1))[: size[0], : size[1]]
    assert np.mean(post(sharp) > 0) < 0.05
    assert np.mean(post(pictures.blurred(sharp, 4)) > 0) > 0.95


@pytest.mark.parametrize("min_confidence", [0, 0.2, 0.5, 0.9, 1])
def test_the_mask_is_the_probability_at_a_threshold(post, min_confidence):
    photo = data.chelsea()
    expected = post(photo, output="probability") / 255 >= min_confidence
    assert np.array_equal(post(photo, min_confidence=min_confidence) > 0, expected)


def test_overlay_and_blackout_change_only_what_is_marked(post):
    marked = post(HALF) > 0
    assert np.array_equal((post(HALF, output="overlay") != HALF).any(axis=2), marked)
    assert np.array_equal(post(HALF, output="blackout"), HALF * ~marked[..., None])


@pytest.mark.parametrize("model", MODELS)
def test_regions_describe_the_mask(post, model):
    reply = post(HALF, output="regions", model=model)
    regions = reply["regions"]
    assert reply["blurry_fraction"] == pytest.approx(np.mean(post(HALF, model=model) > 0), abs=1e-3)
    assert sum(region["area"] for region in regions) == pytest.approx(TRUTH.size, rel=0.01)
    blurry_area = sum(region["area"] for region in regions if region["blurry"])
    assert blurry_area / TRUTH.size == pytest.approx(reply["blurry_fraction"], abs=0.02)
    for region in regions:
        left, top, width, height = region["box"]
        assert all(
            left <= x < left + width and top <= y < top + height for x, y in region["outline"]
        )


def test_the_degree_of_blur_rises_with_sigma_and_is_near_it(post):
    sigmas, found = np.array([0.5, 2, 3.5, 6]), []
    for sigma in sigmas:
        regions = post(pictures.blurred(pictures.scene(), sigma), output="regions")["regions"]
        found.append(np.median([region["blur"] for region in regions]))
    assert (np.diff(found) > 0).all()
    assert found[0] < 1
    np.testing.assert_allclose(found[1:], sigmas[1:], rtol=0.25)


@pytest.mark.parametrize("model", MODELS)
def test_a_border_is_not_marked_but_a_glint_is(post, model):
    pixels = pictures.blurred(pictures.scene(400, 480), 4)
    cv2.circle(pixels, (240, 200), 3, (255, 255, 255), -1)
    radius = np.hypot(*(np.indices((400, 480)) - np.array([200, 240])[:, None, None]))
    pixels[radius > 230] = 0
    marked, valid = post(pixels, model=model), post(pixels, output="valid")
    assert not marked[radius > 232].any()
    assert not marked[valid == 0].any()
    assert np.mean(marked[radius < 220] > 0) > 0.8
    assert (valid[0, 0], valid[200, 240], valid[100, 240]) == (0, 128, 255)
    assert marked[200, 240] or model != "default"


def test_transparent_pixels_are_not_marked(post):
    alpha = np.full(TRUTH.shape, 255, np.uint8)
    alpha[:80] = 0
    marked = post(np.dstack([HALF, alpha]))
    assert not marked[:80].any()
    assert marked[120:, 200:].all()


def test_depth_changes_nothing_and_blackout_keeps_it(post):
    grey = pictures.grey(HALF)
    deep = grey * np.uint16(257)
    assert np.array_equal(post(deep), post(grey))
    assert np.array_equal(post(deep, output="blackout"), deep * (post(grey) == 0))


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("shape", [(16, 16), (17, 2000), (900, 19)])
def test_flat_and_narrow_pictures_get_an_answer(library, model, shape):
    frame = Frame(np.full(shape, 90, np.uint8))
    assert mask(frame, library, MaskOptions(model=model)).pixels.shape == shape
    assert mask(frame, library, MaskOptions(model=model, output="regions")).regions


@pytest.mark.parametrize("shape", [(1, 1), (1, 5000), (15, 200)])
def test_a_tiny_picture_is_refused(library, shape):
    with pytest.raises(TooSmallError, match="at least 16 pixels"):
        mask(Frame(np.full(shape, 90, np.uint8)), library, MaskOptions())


def test_sharp_pixels_are_those_that_are_not_marked(library):
    frame = Frame(HALF)
    marked = mask(frame, library, MaskOptions()).pixels
    assert np.array_equal(sharp_pixels(frame, find_area(frame), library), ~marked)
