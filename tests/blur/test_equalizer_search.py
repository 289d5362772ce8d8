import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenblur.blur.equalizer.search import MAX_PASSES, Target, search

HANDFUL = 7  # tries


def run(curve, target):
    tried = []

    def measure_after(passes):
        tried.append(passes)
        return curve(passes)

    return search(measure_after, curve(0), target), tried


def falling(passes):
    return 0.3 + 900 / (0.4 + passes) ** 1.2


def stalling(passes):
    """Like Crété's ratio on rounded pixels: it peaks at 0.8 after 7 passes, and falls."""
    return 0.8 - 0.1 * math.log((1 + passes) / 8) ** 2 / (1 + math.log(1 + passes) / 2)


@given(st.floats(0.6, 2500))
def test_iterative_finds_the_first_pass_at_the_threshold(threshold):
    passes, tried = run(falling, Target("contrast", threshold, "iterative"))
    assert falling(passes) <= threshold < falling(passes - 1)
    assert len(tried) <= HANDFUL + 3


@given(st.floats(0.6, 2500))
def test_exact_lands_in_a_handful_of_tries_at_any_strength(threshold):
    passes, tried = run(falling, Target("contrast", threshold, "exact"))
    assert falling(passes) == pytest.approx(threshold, rel=0.03)
    assert len(tried) <= HANDFUL


def test_a_true_sigma_lands_at_the_first_try():
    _, tried = run(lambda passes: math.sqrt(1 + 0.548 * passes), Target("sigma", 4, "exact"))
    assert len(tried) == 1


@pytest.mark.parametrize("threshold", [0.5, 0.7, 0.79, 0.7999])
def test_a_peak_between_tries_is_not_missed(threshold):
    passes, _ = run(stalling, Target("crete", threshold, "iterative"))
    assert passes == next(count for count in range(99) if stalling(count) >= threshold)


@pytest.mark.parametrize("method", ["iterative", "exact"])
@pytest.mark.parametrize(
    "curve",
    [
        stalling,
        lambda passes: 0.5,
        lambda passes: 0.8 - 0.3 / (1 + passes),
        lambda passes: 0.5 if passes < 1 else None,
    ],
    ids=["peaks", "never-moves", "creeps", "vanishes"],
)
def test_a_measure_that_stalls_short_ends_the_search(curve, method):
    passes, tried = run(curve, Target("crete", 0.9, method))
    assert passes is None
    assert len(tried) <= 2 * HANDFUL
    assert max(tried) <= MAX_PASSES


def test_exact_stops_just_past_a_jump():
    passes, tried = run(lambda passes: 1 if passes < 9 else 3, Target("sigma", 2, "exact"))
    assert 9 <= passes < 9.2
    assert len(tried) <= 2 * HANDFUL
