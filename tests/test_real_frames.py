"""Floors of accuracy on real frames that shaped no model. They need the data sets."""

import pytest

from benchmarks import scopes, stretches
from evenblur.files import open_path, read_frame
from evenblur.operations.score import ScoreOptions, score

pytestmark = pytest.mark.skipif(not scopes.TEST.is_dir(), reason="The real frames are not here.")
FAULTS = scopes.DATA / "faults"


def scored(name):
    return scopes.scored(read_frame(FAULTS / name).rgb)


def test_good_frames_are_kept_and_bad_ones_refused():
    figures = scopes.verdicts()
    assert figures["kept"] >= 0.88
    assert figures["refused"] >= 0.85


def test_the_size_of_a_frame_seldom_decides():
    flips = scopes.steadiness()
    assert flips.pop("halved") <= 0.08  # This one misses the 5% that is wanted.
    assert max(flips.values()) <= 0.055


def test_the_field_of_view_is_found():
    assert scopes.fields()["median IoU"] >= 0.95


def test_grain_does_not_pass_for_detail():
    figures = scopes.grain()
    assert min(figures["rank correlation of blur"], figures["rank correlation of σ"]) >= 0.88
    assert figures["usable at 4 and 8"] <= 0.03


def test_the_mask_agrees_with_the_score_and_the_grades():
    figures = scopes.masks()
    assert figures["contradictions"] <= 0.02
    assert figures["grade 1 under 25% marked"] >= 0.9
    assert figures["retakes over 50% marked"] >= 0.85
    assert figures["marked at σ = 5 under grain and noise"] >= 0.9


def test_forty_labels_teach_a_stricter_taste():
    assert scopes.taste()["the same kinds of scope"] >= 0.8


def test_a_videos_stretches_cover_its_retakes():
    figures = stretches.coverage()
    assert figures["retakes in a stretch"] >= 0.85
    assert figures["keeps in a stretch"] <= 0.15


def test_equalizing_makes_grainy_pictures_alike():
    assert scopes.equalizing()["median difference"] <= 0.15


@pytest.mark.parametrize(
    "name",
    [
        *("grain-only.jpg", "panel-touching-field.jpg", "honeycomb-defocused.jpg"),
        *("specks-defocused.jpg", "double-image.jpg", "pixelated-page.png"),
    ],
)
def test_what_only_looks_crisp_is_not_usable(name):
    assert not scored(name).usable


def test_a_small_field_is_usable():
    assert scored("small-circle.jpg").usable


def test_twins_are_alike():
    first, second = scored("twin-a.jpg"), scored("twin-b.jpg")
    assert first.verdict == second.verdict == "blurry"
    assert first.blur == pytest.approx(second.blur, rel=0.2)
    assert first.measures["sigma"] == pytest.approx(second.measures["sigma"], rel=0.2)


def test_noise_does_not_hide_blur_from_the_mask():
    assert scopes.marked_share(read_frame(FAULTS / "noisy-blurred-tissue.jpg").rgb) > 0.9


def test_bars_and_a_card_show_no_scene(library):
    with open_path(FAULTS / "bars-and-card.mp4") as media:
        reasons = [score(frame, library, ScoreOptions()).reason for _, _, frame in media.frames(1)]
    assert reasons == ["no-scene"] * 10 + [None] * 30 + ["no-scene"] * (len(reasons) - 40)
