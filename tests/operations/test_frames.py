import numpy as np
import pytest

from evenblur.errors import DamagedFileError
from evenblur.operations.frames import score_frames, score_in_steps
from evenblur.operations.options import FramesOptions
from evenblur.operations.score import score
from tests.media.reading import opened
from tests.media.samples import SAMPLES, index_first, tiff, video
from tests.pictures import blurred, scene

SCENE = scene()


def panned(step):
    return np.roll(SCENE, 8 * step, axis=1)


SHARP = {3, 4, 5, 15, 16}
CLIP = index_first(
    video([blurred(panned(index), 0 if index in SHARP else 4) for index in range(20)], rate=10, g=4)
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


def summary_of(data, library, **options):
    return [*score_frames(opened(data), library, FramesOptions(**options))][-1]


def spans(summary):
    return [(each.start, each.end, each.first_frame, each.last_frame) for each in summary.stretches]


def test_pages_have_no_time_and_each_one_counts(library):
    pages = tiff(SCENE, blurred(SCENE, 4), SCENE, scene(seed=1))
    *lines, summary = score_frames(opened(pages), library, FramesOptions())
    assert [line.time for line in lines] == [None] * 4
    assert sorted(best.frame for best in summary.best) == [0, 3]
    assert spans(summary) == [(None, None, 1, 1)]


def test_an_unusable_video_has_a_reason(library):
    summary = summary_of(CLIP, library)
    assert (summary.usable, summary.reason) == (False, "defocus")
    assert spans(summary) == [(0, 2, 0, 19)]


@pytest.mark.parametrize(("every", "last"), [(1, 19), (2, 18)])
def test_a_usable_video_tells_its_bad_stretch_and_not_its_flickers(library, every, last):
    bad = {4, *range(10, 20)} - {14}
    frames = [blurred(panned(index), 4 if index in bad else 0) for index in range(26)]
    summary = summary_of(video(frames, rate=10), library, every=every)
    assert (summary.usable, summary.reason) == (True, None)
    assert spans(summary) == [(1, 2, 10, last)]
    assert summary.stretches[0].reason == "defocus"


def test_a_single_bad_frame_is_a_stretch(library):
    assert spans(summary_of(video([blurred(SCENE, 4)]), library)) == [(0, 0, 0, 0)]


def test_a_freeze_is_among_the_best_once_even_with_noise_and_a_live_inset(library):
    def frozen(step):
        noise = np.random.default_rng(step).normal(0, 2, SCENE.shape)
        pixels = (SCENE + noise).clip(0, 255).astype(np.uint8)
        pixels[:60, :80] = panned(step)[:60, :80]
        return pixels

    frames = [frozen(1), frozen(2), panned(5), frozen(3), panned(10), frozen(4)]
    best = {each.frame for each in summary_of(video(frames, rate=1), library).best}
    assert len(best) == 3
    assert {2, 4} < best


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
