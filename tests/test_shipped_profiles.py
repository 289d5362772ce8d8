"""The shipped profiles on the classic measures, against the thresholds that the manual gives."""

import numpy as np
import pytest
from skimage import data

import evenblur
from tests.blur.test_measures import plain_measures
from tests.pictures import blurred

THRESHOLDS = {
    "marziliano": {"light": 0.155, "medium": 0.597, "strong": 0.865},
    "crete": {"light": 0.427, "medium": 0.530, "strong": 0.631},
    "contrast": {"light": 89.9, "medium": 4.75, "strong": 1.48},
}


def test_every_classic_profile_is_checked_here(library):
    profiles = (library.profile(entry.name) for entry in library.entries("profile"))
    classic = {each.manifest.name for each in profiles if each.recipe.measure != "sigma"}
    assert classic == {f"{name}-{level}" for name in THRESHOLDS for level in THRESHOLDS[name]}


@pytest.mark.parametrize("measure", THRESHOLDS)
def test_a_sharp_texture_is_blurred_just_past_each_threshold(measure):
    """The result is measured by the plain definitions, and not by the kernels that made it."""
    noise = np.random.default_rng(0).normal(0, 12, (100, 100))
    texture = (data.grass()[:100, :100] * 0.6 + 50 + noise).clip(0, 255).astype(np.uint8)
    sign = -1 if measure == "contrast" else 1

    def is_past(pixels, threshold):
        value = plain_measures(pixels, np.ones(pixels.shape, bool))[measure]
        return sign * value >= sign * threshold

    sigmas = []
    for level, threshold in THRESHOLDS[measure].items():
        result = evenblur.equalize(texture, profile=f"{measure}-{level}")
        assert result.status == "equalized"
        assert is_past(result.image, threshold * (1 - sign * 0.003))  # The manual rounds them.
        assert not is_past(blurred(texture, 0.5 * result.added_sigma), threshold)
        again = evenblur.equalize(result.image, profile=f"{measure}-{level}")
        assert again.status == "already-blurrier"
        sigmas.append(result.added_sigma)
    assert sigmas == sorted(sigmas)
