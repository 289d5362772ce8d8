import numpy as np
import pytest

from evenblur.operations.best_frames import Candidate, Shortlist, pick_best


def plain_best(candidates, count, min_gap):
    picked = []
    for each in sorted(candidates):
        if all(abs(each.time - other.time) >= min_gap - 1e-9 for other in picked):
            picked.append(each)
    return picked[:count]


def clip(blurs):
    return [Candidate(blur, index, index / 25) for index, blur in enumerate(blurs)]


@pytest.mark.parametrize("min_gap", [0, 0.04, 1, 7, 1000])
@pytest.mark.parametrize("count", [0, 1, 5])
@pytest.mark.parametrize("seed", range(3))
def test_a_shortlist_picks_what_all_the_frames_would(seed, count, min_gap):
    steps = np.random.default_rng(seed).normal(size=1000)
    candidates = clip(np.round(np.cumsum(steps) if seed else steps, 1).tolist())
    shortlist = Shortlist(count, min_gap)
    for candidate in candidates:
        shortlist.add(candidate)
    assert shortlist.best() == plain_best(candidates, count, min_gap)


@pytest.mark.parametrize("trend", [-1, 0, 1])
def test_a_shortlist_stays_short(trend):
    shortlist = Shortlist(5, 1)
    for candidate in clip(range(0, 30_000 * trend, trend) if trend else [1] * 30_000):
        shortlist.add(candidate)
    assert len(shortlist._candidates) < 1000


def test_pages_need_no_gap():
    pages = [Candidate(blur, index, None) for index, blur in enumerate([0.9, 0.5, 0.7])]
    assert [each.frame for each in pick_best(pages, 2, 1)] == [1, 2]
