import cv2
import numpy as np
import pytest

from evenblur.media.frame import Frame
from evenblur.operations.equalize import EqualizeOptions, apply_profile, equalize, gauge_for
from evenblur.store.profile import Profile
from tests.areas import find_area
from tests.overlays import tissue
from tests.pictures import blurred, decoded, encoded, grey, scene

SCENE = scene(288, 384)
THRESHOLDS = {"marziliano": 0.3, "crete": 0.8, "contrast": 20, "laplacian": 6, "sigma": 2.5}


def profile(measure, method, area="full", threshold=None):
    threshold = threshold or THRESHOLDS[measure]
    return Profile(measure=measure, threshold=threshold, method=method, area=area, sigma_version=1)


def named(name):
    return EqualizeOptions(profile=name)


def in_a_border(pixels):
    field = cv2.circle(np.zeros(pixels.shape[:2], np.uint8), (192, 144), 165, 255, -1)
    return cv2.copyTo(pixels, field), field


@pytest.mark.parametrize("pixels", [SCENE, grey(SCENE)], ids=["colour", "grey"])
@pytest.mark.parametrize("measure", ["marziliano", "crete", "contrast"])
def test_iterative_gives_equation_one(library, pixels, measure):
    gauge, threshold = gauge_for(measure, library), THRESHOLDS[measure]
    state, passes = pixels.astype(float), 0
    while True:
        rounded = np.rint(state).astype(np.uint8)
        value = gauge(find_area(Frame(rounded), "full"))
        if value <= threshold if measure == "contrast" else value >= threshold:
            break
        state, passes = cv2.GaussianBlur(state, (3, 3), 1), passes + 1

    result = apply_profile(Frame(pixels), profile(measure, "iterative"), library)
    assert passes > 1
    assert result.added_sigma == pytest.approx(0.7404 * passes**0.5, rel=1e-3)
    assert abs(result.frame.pixels - state).max() < 0.56


@pytest.mark.parametrize("area", ["full", "auto"])
@pytest.mark.parametrize("measure", THRESHOLDS)
def test_exact_lands_and_a_second_pass_changes_nothing(library, measure, area):
    recipe = profile(measure, "exact", area)
    pixels = in_a_border(SCENE)[0] if area == "auto" else SCENE
    first = apply_profile(Frame(pixels), recipe, library)
    assert first.status == "equalized"
    assert first.after == pytest.approx(recipe.threshold, rel=0.03)

    second = apply_profile(Frame(first.frame.pixels), recipe, library)
    assert (second.status, second.before) == ("already-blurrier", first.after)
    assert (second.frame.pixels == first.frame.pixels).all()


def test_copies_at_different_blur_come_out_alike(library):
    copies = [Frame(blurred(SCENE, sigma)) for sigma in (0, 1, 2)]
    first, *others = (equalize(copy, library, named("medium")).frame.pixels for copy in copies)
    assert all(cv2.PSNR(first, other) > 45 for other in others)


def test_a_border_neither_changes_nor_bleeds(library):
    pixels, field = in_a_border(SCENE)
    result = equalize(Frame(pixels), library, named("strong"))
    assert result.status == "equalized"
    assert not result.frame.pixels[field == 0].any()
    rim = (field > 0) & (cv2.erode(field, np.ones((7, 7))) == 0)
    assert result.frame.pixels[rim].mean() == pytest.approx(pixels[rim].mean(), abs=3)


@pytest.mark.parametrize("size", [(512, 512), (720, 576), (1920, 1080)])
def test_a_short_label_is_left_alone(library, size):
    ink = cv2.putText(np.zeros(size[::-1], np.uint8), "ID 7", (150, 140), 0, 0.6, 255, 2)
    luma = np.maximum(cv2.resize(tissue(), size, interpolation=cv2.INTER_CUBIC), ink)
    result = equalize(Frame(luma), library, named("strong"))
    assert result.status == "equalized"
    assert (result.frame.pixels == luma)[ink > 0].all()


@pytest.mark.parametrize("name", ["strong", "marziliano-strong"])
def test_every_format_gets_the_same_blur(library, name):
    options = (EqualizeOptions(profile=name, format=format) for format in ("png", "jpeg"))
    lossless, lossy = (equalize(Frame(SCENE), library, each) for each in options)
    assert lossless.added_sigma == lossy.added_sigma > 0


def test_transparent_pixels_lend_no_colour(library):
    alpha = np.full(SCENE.shape[:2], 255, np.uint8)
    alpha[:, 300:] = 0
    pixels = np.dstack([grey(SCENE)] * 3)
    pixels[:, 300:] = (255, 0, 0)
    result = equalize(Frame(pixels, alpha=alpha), library, named("medium"))
    assert result.status == "equalized"
    assert (result.frame.alpha == alpha).all()
    assert (result.frame.pixels[:, :300, 0] == result.frame.pixels[:, :300, 1]).all()


@pytest.mark.parametrize("depth", [10, 16])
def test_deep_pixels_keep_their_depth_and_take_the_same_blur(library, depth):
    gain = (2**depth - 1) / 255
    deep = Frame(np.rint(SCENE * gain).astype(np.uint16), depth=depth)
    result, shallow = (equalize(each, library, named("medium")) for each in (deep, Frame(SCENE)))
    assert result.frame.depth == depth
    assert len(np.unique(result.frame.pixels)) > 256
    assert result.added_sigma == pytest.approx(shallow.added_sigma, rel=0.05)


def test_a_measure_that_stalls_leaves_the_pixels_alone(library):
    result = apply_profile(Frame(SCENE), profile("crete", "iterative", threshold=0.999), library)
    assert (result.status, result.added_sigma, result.after) == ("unreachable", 0, result.before)
    assert result.frame.pixels is SCENE


@pytest.mark.parametrize("shape", [(1, 1), (1, 5000), (5000, 1, 3), (2, 2, 3), (120, 120)])
def test_every_shipped_profile_ends_on_flat_and_tiny_pictures(library, shape):
    random = np.random.default_rng(0)
    for entry in library.entries("profile"):
        flat = equalize(Frame(np.full(shape, 128, np.uint8)), library, named(entry.name))
        expected = "already-blurrier" if entry.name.startswith("contrast") else "unreachable"
        assert flat.status == expected
        noisy = Frame(random.integers(0, 256, shape, np.uint8))
        assert equalize(noisy, library, named(entry.name)).frame.pixels.shape == shape


@pytest.mark.parametrize("format", ["png", "tiff", "jpeg"])
@pytest.mark.parametrize(
    ("name", "measure"), [("medium", "sigma"), ("contrast-medium", "contrast")]
)
def test_the_headers_are_what_score_gives(client, name, measure, format):
    def scored(body):
        return client.post("/v1/score", content=body).json()["measures"][measure]

    body = encoded(in_a_border(SCENE)[0])
    reply = client.post("/v1/equalize", params={"profile": name, "format": format}, content=body)
    assert reply.headers["X-Blur-Status"] == "equalized"
    assert decoded(reply.content).shape == SCENE.shape
    assert float(reply.headers["X-Blur-Before"]) == pytest.approx(scored(body), abs=0.006)
    assert float(reply.headers["X-Blur-After"]) == pytest.approx(scored(reply.content), abs=0.006)
