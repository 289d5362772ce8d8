import pytest

from evenblur.errors import DamagedFileError
from evenblur.operations.frames import FramesOptions, score_frames, score_in_steps
from evenblur.operations.score import score
from tests.media.reading import opened
from tests.media.samples import SAMPLES, index_first, tiff, video
from tests.pictures import blurred, scene

SCENE = scene()
SHARP = {3, 4, 5, 15, 16}
CLIP = index_first(
    video([blurred(SCENE, 0 if index in SHARP else 4) for index in range(20)], rate=10, g=4)
)


def test_each_frame_is_scored_as_a_still_would_be(library):
    options = FramesOptions(best=3, min_gap=1)
    *lines, summary = score_frames(opened(CLIP), library, options)
    assert [line.frame for line in lines] == list(range(20))
    assert [line.time for line in lines] == [index / 10 for index in range(20)]
    assert {line.frame for line in lines if line.usable} == SHARP
    assert lines[7].measures == score(opened(CLIP).frame(7), library, options).measures
    assert (summary.frames, summary.scored, summary.usable_frames) == (20, 20, 5)
    assert summary.verdicts == {"sharp": 5, "blurry": 15}
    assert sorted(best.frame // 10 for best in summary.best) == [0, 1]


def test_every_skips_frames(library):
    *lines, summary = score_frames(opened(CLIP), library, FramesOptions(every=7))
    assert [line.frame for line in lines] == [0, 7, 14]
    assert (summary.frames, summary.scored, summary.best) == (20, 3, [])


def test_skipped_frames_are_steps_of_their_own(library):
    steps = list(score_in_steps(opened(CLIP), library, FramesOptions(every=10**9)))
    assert steps[1:-1] == [None] * 19


def test_pages_have_no_time(library):
    *lines, summary = score_frames(opened(tiff(SCENE, SCENE)), library, FramesOptions())
    assert [line.time for line in lines] == [None, None]
    assert len(summary.best) == 2


def test_damage_raises_after_the_good_frames(library):
    lines = []
    with pytest.raises(DamagedFileError):
        lines.extend(score_frames(opened(CLIP[:-2000]), library, FramesOptions()))
    assert 10 < len(lines) < 20


@pytest.mark.parametrize(("sigma", "verdict"), [(0, "sharp"), (3, "blurry")])
def test_the_same_picture_gets_the_same_verdict_in_every_format(library, sigma, verdict):
    pixels = blurred(scene(128, 160), sigma)
    verdicts = {
        kind: next(score_frames(opened(save(pixels)), library, FramesOptions())).verdict
        for kind, save in SAMPLES.items()
    }
    assert verdicts == dict.fromkeys(SAMPLES, verdict)
