"""What is stored of the pixels, so that a result can be judged again by another `max_blur`.

A still keeps a `TILE` for each of its tiles. A video keeps a `FRAME` for each frame scored.
"""

import json
import math
from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Self, cast

import numpy as np

from evenblur.archive.outcome import Outcome
from evenblur.operations.best_frames import Candidate, pick_best
from evenblur.operations.verdict import BLUR_REASONS, DECIMALS, Observation, Reason, judge

TILE = np.dtype([("blur", "<f4"), ("weight", "<f4")])
# NaN stands for a time or blur that doesn't exist. `usable_from` is the least max_blur that passes.
FRAME = np.dtype([("frame", "<u4"), ("time", "<f8"), ("blur", "<f8"), ("usable_from", "<f8")])


@dataclass(frozen=True)
class Rules:
    """The options that need no pixels."""

    max_blur: float
    min_sharp_fraction: float
    best: int
    min_gap: float

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> Self:
        return cls(**{field.name: options[field.name] for field in fields(cls)})


def pack_tiles(seen: Observation) -> bytes:
    return np.column_stack([seen.part_blurs, seen.part_weights]).astype("<f4").tobytes()


def pack_frame(seen: Observation, index: int, time: float | None, rules: Rules) -> bytes:
    # A frame can turn usable only where max_blur reaches its own blur or a tile's.
    steps = [] if seen.blur is None else sorted([seen.blur, *seen.part_blurs])
    first = bisect_left(
        steps, True, key=lambda step: judge(seen, step, rules.min_sharp_fraction).usable
    )
    usable_from = steps[first] if first < len(steps) else math.inf
    return np.array((index, time, seen.blur, usable_from), FRAME).tobytes()


def median_blur(frames: bytes) -> float | None:
    """Of the frames that have one; the lower of the middle two."""
    blurs = np.frombuffer(frames, FRAME)["blur"]
    blurs = np.sort(blurs[~np.isnan(blurs)])
    return float(blurs[(len(blurs) - 1) // 2]) if len(blurs) else None


def judged(outcome: Outcome, rules: Rules) -> Outcome:
    """A scored outcome with every column that the rules decide."""
    evidence, is_video = outcome.evidence or b"", outcome.scored_frames is not None
    tiles = np.frombuffer(b"" if is_video else evidence, TILE)
    seen = Observation(
        width=outcome.width or 0,
        height=outcome.height or 0,
        frames=outcome.frames or 0,
        blur=outcome.blur,
        fault=None if outcome.reason in BLUR_REASONS else cast(Reason | None, outcome.reason),
        moved=outcome.reason == "motion",
        valid_fraction=outcome.valid_fraction or 0,
        part_blurs=tuple(tiles["blur"].astype(float).round(DECIMALS).tolist()),
        part_weights=tuple(tiles["weight"].tolist()),
        measures={},
        model="",
        area_model=None,
    )
    score = judge(seen, rules.max_blur, rules.min_sharp_fraction)
    if is_video:
        return replace(outcome, verdict=score.verdict, **_judge_frames(evidence, rules))
    return replace(
        outcome,
        verdict=score.verdict,
        reason=score.reason,
        usable=score.usable,
        sharp_fraction=score.sharp_fraction,
    )


def _judge_frames(evidence: bytes, rules: Rules) -> dict[str, Any]:
    frames = np.frombuffer(evidence, FRAME)
    usable = frames[frames["usable_from"] <= rules.max_blur]
    candidates = (
        Candidate(blur, index, None if math.isnan(time) else time)
        for index, time, blur, _ in usable.tolist()
    )
    best = pick_best(candidates, rules.best, rules.min_gap)
    return {
        "usable": 2 * len(usable) >= len(frames),
        "usable_frames": len(usable),
        "best_frames": json.dumps(
            [{"frame": each.frame, "time": each.time, "blur": each.blur} for each in best]
        ),
    }
