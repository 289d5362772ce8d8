from itertools import pairwise, product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenblur.operations.stretches import FLICKER, find_stretches


def ends(pattern, rate):
    """`x` is an unusable frame."""
    found = find_stretches([each == "x" for each in pattern], [1 / rate] * len(pattern))
    return [(places[0], places[-1]) for places in found]


@pytest.mark.parametrize(
    ("pattern", "rate", "expected"),
    [
        (".....xxxx.....", 10, []),
        (".....xxxxx.....", 10, [(5, 9)]),
        ("......xxxxx...xxxxx......", 10, [(6, 18)]),
        ("xxxxx.....xxxxx", 10, [(0, 4), (10, 14)]),
        ("x..x..x..x..x..x..x..", 10, []),
        ("xx.xx.xx.xx.xx.xx.xx.", 10, [(0, 19)]),
        ("xx", 60, [(0, 1)]),
        (".x.xx.", 1, [(1, 1), (3, 4)]),
    ],
)
def test_half_a_second_makes_or_splits_a_stretch(pattern, rate, expected):
    assert ends(pattern, rate) == expected


@given(st.lists(st.tuples(st.booleans(), st.sampled_from([0.04, 0.3, 1])), min_size=1, max_size=8))
def test_a_stretch_holds_what_the_cheapest_division_calls_unusable(frames):
    def cost(inside):
        wrong = sum(time for (bad, time), each in zip(frames, inside, strict=True) if bad != each)
        return wrong + FLICKER / 2 * sum(one != other for one, other in pairwise(inside))

    divisions = list(product([False, True], repeat=len(frames)))
    least = min(map(cost, divisions))
    right = [
        [place for place, (bad, _) in enumerate(frames) if bad and inside[place]]
        for inside in divisions
        if cost(inside) < least + 1e-9
    ]
    found = find_stretches(*zip(*frames, strict=True))
    assert [place for places in found for place in places] in right
