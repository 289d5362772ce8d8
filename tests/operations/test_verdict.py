from dataclasses import replace

import pytest

from evenblur.operations.verdict import Observation, judge

SEEN = Observation(
    width=720,
    height=576,
    frames=1,
    blur=1.0,
    fault=None,
    moved=False,
    valid_fraction=0.9,
    part_blurs=(1.0, 1.4, 3.0),
    part_weights=(0.25, 0.25, 0.5),
    measures={"sigma": 1.0},
    model="default/1",
    area_model="default/1",
)


@pytest.mark.parametrize(
    ("max_blur", "verdict", "sharp_fraction", "usable"),
    [
        (0.9, "blurry", 0, False),
        (1, "sharp", 0.25, False),
        (1.5, "sharp", 0.5, True),
        (3, "sharp", 1, True),
    ],
)
def test_an_observation_can_be_judged_at_any_threshold(max_blur, verdict, sharp_fraction, usable):
    result = judge(SEEN, max_blur, min_sharp_fraction=0.5)
    assert (result.verdict, result.sharp_fraction, result.usable) == (
        verdict,
        sharp_fraction,
        usable,
    )


def test_half_the_field_of_view_must_be_valid():
    assert judge(replace(SEEN, valid_fraction=0.5), 3, 0).usable
    assert not judge(replace(SEEN, valid_fraction=0.49), 3, 0).usable


@pytest.mark.parametrize(
    ("changes", "max_blur", "reason"),
    [
        ({}, 3, None),
        ({}, 1.2, "partly-blurry"),
        ({}, 0.9, "defocus"),
        ({"moved": True}, 0.9, "motion"),
        ({"moved": True}, 3, None),
        ({"fault": "obscured"}, 3, "obscured"),
        ({"fault": "obscured"}, 0.9, "obscured"),
        ({"valid_fraction": 0.2}, 3, "dark"),
    ],
)
def test_there_is_a_reason_exactly_when_it_is_not_usable(changes, max_blur, reason):
    result = judge(replace(SEEN, **changes), max_blur, min_sharp_fraction=0.5)
    assert (result.reason, result.usable) == (reason, reason is None)
