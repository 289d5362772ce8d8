"""The faults that other tools are known for, each for its whole kind."""

import io

import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image
from pydantic import ValidationError

from evenblur.media.frame import Frame
from evenblur.media.reader import open_media
from evenblur.operations.score import ScoreOptions, score
from evenblur.training.simulation.defects import (
    add_noise,
    compress_jpeg,
    compress_video,
    interlace,
    shake_blur,
)
from tests.overlays import (
    HEIGHT,
    WIDTH,
    bordered,
    field,
    glinting,
    lettered,
    page,
    panelled,
    photo,
    tissue,
)
from tests.pictures import blurred, scene

SUBJECTS = pytest.mark.parametrize("picture", [photo, tissue])


@pytest.fixture
def scored(library):
    def run(pixels, **options):
        frame = pixels if isinstance(pixels, Frame) else Frame(np.ascontiguousarray(pixels))
        return score(frame, library, ScoreOptions(**options))

    return run


@pytest.fixture
def random():
    return np.random.default_rng(0)


def plain(level):
    return np.full((HEIGHT, WIDTH), level, np.uint8)


def dressed(luma):
    return lettered(panelled(bordered(glinting(luma))))


@pytest.mark.parametrize("picture", [photo, tissue, page, lambda: dressed(tissue())])
def test_a_sharp_picture_is_usable(scored, picture):
    result = scored(picture())
    assert (result.verdict, result.reason, result.usable) == ("sharp", None, True)


@pytest.mark.parametrize("method", [cv2.INTER_LINEAR, cv2.INTER_CUBIC, cv2.INTER_LANCZOS4])
@pytest.mark.parametrize("zoom", [2, 5])
def test_an_enlarged_sharp_picture_is_sharp(scored, zoom, method):
    source = np.block([[photo(0), photo(1)], [photo(2), photo(3)]])
    result = scored(cv2.resize(source, None, fx=zoom, fy=zoom, interpolation=method))
    assert result.verdict == "sharp"
    diagonal = np.hypot(result.width, result.height)
    assert result.blur == pytest.approx(result.measures["sigma"] * 1500 / diagonal, abs=0.002)


@pytest.mark.parametrize(("gain", "lift"), [(0.3, 0), (0.1, 0), (0.1, 110), (0.1, 220)])
def test_contrast_does_not_decide(scored, gain, lift):
    sharp, soft = (
        scored(cv2.convertScaleAbs(blurred(photo(), sigma), None, gain, lift)) for sigma in (0, 3)
    )
    assert sharp.usable
    assert soft.verdict == "blurry"


@pytest.mark.parametrize("radius", [80, 110])
def test_a_sharp_subject_on_a_soft_background_is_sharp_in_part(scored, radius):
    subject = cv2.circle(plain(0), (200, 210), radius, 1, -1)
    result = scored(np.where(subject, photo(1), blurred(photo(), 5)))
    assert result.verdict == "sharp"
    assert subject.mean() / 2 < result.sharp_fraction < 0.5


def test_a_sharp_instrument_on_blurred_tissue_is_not_usable(scored):
    shaft = cv2.line(plain(0), (WIDTH, HEIGHT), (260, 200), 1, 70)
    assert not scored(bordered(np.where(shaft, photo(), blurred(tissue(), 4)))).usable


@pytest.mark.parametrize(("ground", "ink"), [(128, 40), (255, 0), (90, 255), (0, 200), (230, 170)])
@pytest.mark.parametrize("radius", [20, 105])
def test_one_crisp_object_on_a_plain_ground_is_sharp(scored, ground, ink, radius):
    disc = cv2.circle(plain(ground), (250, 190), radius, ink, -1, cv2.LINE_AA)
    box = cv2.rectangle(plain(ground), (203, 151), (203 + 2 * radius, 151 + radius), ink, -1)
    for luma in disc, box:
        assert scored(luma).verdict == "sharp"
        assert scored(blurred(luma, 4)).verdict == "blurry"


@pytest.mark.parametrize("deviation", [3, 10, 20])
@SUBJECTS
def test_noise_does_not_pass_for_detail(scored, random, picture, deviation):
    noisy = add_noise(blurred(picture(), 4), deviation, random)
    assert scored(noisy).verdict == scored(compress_jpeg(noisy, 75)).verdict == "blurry"


OVERLAYS = {
    "white text": lettered,
    "black text": lambda luma: lettered(luma, 0),
    "a caption": lambda luma: lettered(luma, 255, 1.3),
    "a circle": lambda luma: bordered(luma, "circle"),
    "a grey octagon": lambda luma: bordered(luma, "octagon", 19),
    "a letterbox": lambda luma: bordered(luma, "letterbox"),
    "a white mount": lambda luma: bordered(luma, "mount", 255),
    "a hairline": lambda luma: bordered(luma, "hairline"),
    "a panel": panelled,
    "glints": glinting,
    "them all": dressed,
}


@pytest.mark.parametrize("overlay", OVERLAYS)
@SUBJECTS
def test_an_overlay_does_not_make_a_blurry_picture_pass(scored, picture, overlay):
    soft = blurred(picture(), 3)
    bare, overlaid = scored(soft), scored(OVERLAYS[overlay](soft))
    assert overlaid.verdict == "blurry"
    assert overlaid.blur == pytest.approx(bare.blur, rel=0.25)
    if overlay != "a caption":  # Some strokes of such large letters stay in the field of view.
        assert overlaid.measures["laplacian"] < 1.5 * bare.measures["laplacian"]


@pytest.mark.parametrize("quality", [8, 20, 50])
@SUBJECTS
def test_jpeg_blocks_do_not_pass_for_detail(scored, picture, quality):
    blocky = compress_jpeg(blurred(picture(), 4), quality)
    assert scored(blocky).verdict == scored(blocky[3:, 5:]).verdict == "blurry"


def test_video_compression_keeps_the_verdict(scored):
    assert scored(compress_video(photo(), 32)).verdict == "sharp"
    assert scored(compress_video(blurred(photo(), 3), 32)).verdict == "blurry"


@pytest.mark.parametrize(("right", "down"), [(2, 0), (8, 0), (0, 5), (20, 6)])
@SUBJECTS
def test_a_comb_does_not_pass_for_detail(scored, picture, right, down):
    soft = blurred(picture(), 3)
    assert scored(interlace(soft, right, down)).blur == pytest.approx(scored(soft).blur, rel=0.2)


def test_a_comb_does_not_spoil_a_sharp_picture(scored):
    assert scored(interlace(tissue(), 6)).usable


def test_a_combed_frame_is_never_finer_than_one_field(scored):
    whole, combed = (scored(each).measures["sigma"] for each in (tissue(), interlace(tissue(), 6)))
    assert whole < 0.7 <= combed


def test_one_stray_crisp_spot_does_not_make_a_blurry_picture_pass(scored):
    luma = blurred(tissue(), 4)
    luma[190:202, 230:260] = photo()[:12, :30] // 4 + 90
    assert scored(luma).verdict == "blurry"


def test_camera_shake_is_blurry(scored, random):
    assert {scored(shake_blur(photo(), 4, random)).verdict for _ in range(5)} == {"blurry"}


@pytest.mark.parametrize("deviation", [0, 2, 6])
@pytest.mark.parametrize(
    ("level", "reason"), [(128, "flat"), (2, "dark"), (19, "dark"), (255, "overexposed")]
)
def test_a_picture_without_evidence_is_undetermined(scored, random, level, reason, deviation):
    for luma in (
        plain(level),
        lettered(bordered(plain(level))) if 10 < level < 200 else bordered(plain(level)),
    ):
        result = scored(add_noise(luma, deviation, random))
        assert (result.verdict, result.reason, result.usable) == ("undetermined", reason, False)
        assert result.blur is result.sharp_fraction is result.measures["sigma"] is None
        assert "NaN" not in result.model_dump_json()


@pytest.mark.parametrize("sigma", [15, 30, 50])
@SUBJECTS
def test_heavy_blur_is_blurry_and_not_flat(scored, picture, sigma):
    assert scored(blurred(picture(), sigma)).verdict == "blurry"


@pytest.mark.parametrize("shape", [(1, 1), (1, 5000), (5000, 1), (20, 400)])
def test_a_tiny_picture_is_too_small(scored, random, shape):
    assert scored(random.integers(0, 256, shape, np.uint8)).reason == "too-small"


@pytest.mark.parametrize("depth", [10, 12, 16])
def test_deep_pixels_score_as_the_8_bit_picture(scored, depth):
    luma = blurred(photo(), 2)
    deep = np.rint(luma * ((2**depth - 1) / 255)).astype(np.uint16)
    assert scored(Frame(deep, depth=depth)) == scored(luma)


@pytest.mark.parametrize("hidden", [0, 255, "detail"])
def test_transparent_pixels_do_not_count(scored, hidden):
    opaque = field("circle")
    luma = np.where(opaque, blurred(photo(), 3), photo(1) if hidden == "detail" else hidden)
    result = scored(Frame(luma.astype(np.uint8), alpha=255 * opaque.astype(np.uint8)))
    assert result.verdict == "blurry"
    assert result.valid_fraction == 1


def test_a_picture_stored_on_its_side_is_scored_upright(scored):
    upright, file, exif = blurred(photo(), 2), io.BytesIO(), Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.fromarray(np.rot90(upright)).save(file, "PNG", exif=exif)
    file.seek(0)
    with open_media(file, max_pixels=upright.size) as media:
        assert scored(media.frame(0)) == scored(upright)


def test_a_turned_picture_scores_alike(scored):
    soft = blurred(scene(), 2)
    assert scored(np.rot90(soft)).blur == pytest.approx(scored(soft).blur, rel=0.05)


@pytest.mark.parametrize(("field", "border", "deviation"), [(12, 19, 3), (8, 19, 5), (10, 0, 4)])
def test_an_unlit_field_in_a_faint_border_is_dark(scored, random, field, border, deviation):
    luma = add_noise(np.full((576, 720), field, np.uint8), deviation, random)
    luma[cv2.circle(np.ones_like(luma), (360, 288), 340, 0, -1) > 0] = border
    assert scored(luma).reason == "dark"


def test_a_mostly_dark_field_is_not_usable(scored):
    result = scored(cv2.circle(bordered(tissue()), (240, 200), 170, 2, -1))
    assert result.valid_fraction < 0.5
    assert not result.usable


def test_the_full_area_counts_the_border(scored):
    luma = bordered(blurred(tissue(), 3))
    full, auto = (scored(luma, area=area).measures["laplacian"] for area in ("full", "auto"))
    assert full > 20 * auto


def test_thresholds_and_measures_are_options(scored):
    result = scored(blurred(photo(), 3), max_blur=5, measures="crete, sigma")
    assert (result.usable, result.max_blur, list(result.measures)) == (True, 5, ["crete", "sigma"])
    with pytest.raises(ValidationError, match="measures"):
        ScoreOptions(measures="sigma,sharpness")


def test_a_small_crisp_part_does_not_make_a_blurred_picture_usable(library):
    luma = blurred(photo(), 4)
    luma[100:170, 120:190] = photo()[100:170, 120:190]
    result = score(Frame(luma), library, ScoreOptions())
    assert not result.usable
    assert result.sharp_fraction < 0.25
