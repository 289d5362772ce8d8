"""Models and profiles that release 2e292d8 stored, and the answers that it gave with them."""

from pathlib import Path

import pytest

from evenblur.media.frame import Frame
from evenblur.operations.classify import ClassifyOptions, classify
from evenblur.operations.equalize import EqualizeOptions, equalize
from evenblur.operations.mask import MaskOptions, find_mask
from evenblur.operations.score import ScoreOptions, score
from evenblur.store.library import Library
from tests.overlays import photo
from tests.pictures import blurred, grey, scene
from tests.regions.scenes import half_blurred


@pytest.fixture(scope="module")
def stored():
    return Library(Path(__file__).with_name("models"))


@pytest.mark.parametrize(("model", "blurs"), [("own", [0.282, 2.874]), ("default", [0.252, 3.003])])
def test_a_sigma_model_gives_what_it_gave(stored, model, blurs):
    options = ScoreOptions(model=model, version=1)
    results = [score(Frame(blurred(photo(9), sigma)), stored, options) for sigma in (0, 3)]
    assert [each.blur for each in results] == pytest.approx(blurs, abs=0.002)
    assert [each.reason for each in results] == [None, "defocus"]


@pytest.mark.parametrize(("profile", "added"), [("own", 1.9321), ("medium", 2.4872)])
def test_a_profile_keeps_the_sigma_model_that_it_pins(stored, profile, added):
    result = equalize(Frame(photo(9)), stored, EqualizeOptions(profile=profile, version=1))
    assert (result.before, result.added_sigma) == pytest.approx((0.2522, added), abs=0.001)


def test_a_texture_model_gives_what_it_gave(stored):
    result = classify(Frame(grey(scene(96, 96, 9))), stored, ClassifyOptions(model="own"))
    assert (result.label, result.confidence) == ("discs", pytest.approx(0.9762, abs=0.001))


@pytest.mark.parametrize(("model", "share"), [("own", 0.443), ("default", 0.504)])
def test_a_mask_model_marks_what_it_marked(stored, model, share):
    found = find_mask(Frame(half_blurred()[0]), stored, MaskOptions(model=model, version=1))
    assert found.regions.blurry_fraction == pytest.approx(share, abs=0.02)


def test_the_newest_shipped_versions_are_active(stored):
    for kind, name in ("sigma", "default"), ("mask", "default"), ("profile", "medium"):
        entry = stored.entry(kind, name)
        assert entry.active == entry.versions[-1] > 1
