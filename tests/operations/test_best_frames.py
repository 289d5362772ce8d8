import numpy as np
import pytest

from evenblur.operations.best_frames import Candidate, pick_best, view_of
from tests.pictures import grey, scene


def plain_best(candidates, count, min_gap):
    picked = []
    for each in sorted(candidates, key=lambda each: each.blur):
        if all(abs(each.time - other.time) >= min_gap - 1e-9 for other in picked):
            picked.append(each)
    return picked[:count]


def frames_of(candidates):
    return [each.frame for each in candidates]


@pytest.mark.parametrize("min_gap", [0, 0.04, 1, 7, 1000])
@pytest.mark.parametrize("count", [0, 1, 5])
def test_the_sharpest_are_picked_that_lie_apart_in_time(count, min_gap):
    random = np.random.default_rng(0)
    blurs = np.cumsum(random.normal(size=300)).round(1).tolist()
    views = random.integers(0, 256, (300, 64), np.uint8)
    clip = [Candidate(index, index / 25, blur, views[index]) for index, blur in enumerate(blurs)]
    assert frames_of(pick_best(clip, count, min_gap)) == frames_of(plain_best(clip, count, min_gap))


def test_views_are_told_apart_within_a_wide_border():
    def screen(seed):
        luma = np.full((540, 960), 19, np.uint8)
        luma[150:390, 320:640] = grey(scene(seed=seed))
        return view_of(luma)

    pages = [Candidate(page, None, 1, screen(seed)) for page, seed in enumerate([0, 0, 1, 0, 2])]
    assert frames_of(pick_best(pages, 5, 1)) == [0, 2, 4]
