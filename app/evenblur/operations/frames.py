"""Scoring a video or multi-frame file a frame at a time, and summing it up."""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Generator, Iterable, Iterator

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from evenblur.arrays import Array, Bytes
from evenblur.media.reader import Media
from evenblur.operations.best_frames import VIEW_SIDE, Candidate, pick_best, view_of
from evenblur.operations.options import FramesOptions
from evenblur.operations.score import observe
from evenblur.operations.stretches import FLICKER, find_stretches
from evenblur.operations.verdict import Observation, Reason, Score, Verdict, judge, verdict_of
from evenblur.store.library import Library

TIME_DIGITS = 6
# What is kept of each scored frame: enough to sum a video up by any `max_blur`. Scans store these
# records, so a change to them needs a migration. NaN stands for a time or blur that doesn't exist.
RECORD = np.dtype(
    [
        ("frame", "<u4"),
        ("time", "<f8"),
        ("blur", "<f8"),
        ("usable_from", "<f8"),  # the least `max_blur` that it passes
        ("reason_if_blurry", "S13"),
        ("reason_otherwise", "S13"),
        ("view", "u1", VIEW_SIDE**2),
    ]
)


class FrameScore(Score):
    """One frame's line."""

    # Some containers tell their length only at the end, so it is in the summary.
    frames: int = Field(1, exclude=True)
    frame: int = Field(description="Its index, which `frame=N` takes on the other routes.")
    time: float | None = Field(description="Seconds from the first frame; null for mere pages.")


class BestFrame(BaseModel):
    model_config = ConfigDict(frozen=True)

    frame: int = Field(description="Its index.", examples=[112])
    time: float | None = Field(description="Seconds from the first frame.", examples=[4.48])
    blur: float = Field(description="As in its own line.", examples=[0.71])


class Stretch(BaseModel):
    """An unusable part of a video."""

    model_config = ConfigDict(frozen=True)

    start: float | None = Field(description="In seconds; null for mere pages.", examples=[6.0])
    end: float | None = Field(description="When the next scored frame begins.", examples=[8.4])
    first_frame: int = Field(description="Its first unusable frame's index.", examples=[150])
    last_frame: int = Field(description="Likewise its last.", examples=[209])
    reason: Reason = Field(description="The commonest among its frames.", examples=["motion"])

    def __str__(self) -> str:
        frames = f"frames {self.first_frame} to {self.last_frame}"
        where = frames if self.start is None else f"{self.start:.1f} to {self.end:.1f} s, {frames}"
        return f"{where} ({self.reason})"


class Summary(BaseModel):
    """The last line, when the whole file was read."""

    model_config = ConfigDict(frozen=True)

    frames: int = Field(description="How many frames the file has.", examples=[250])
    scored: int = Field(description="How many of them were scored.", examples=[250])
    usable_frames: int = Field(description="How many of those are usable.", examples=[180])
    verdicts: dict[str, int] = Field(
        description="How many got each verdict.", examples=[{"sharp": 190, "blurry": 60}]
    )
    usable: bool = Field(description="At least half of the scored frames are.", examples=[True])
    reason: Reason | None = Field(
        description="The commonest among the frames; null if the video is usable.", examples=[None]
    )
    stretches: list[Stretch] = Field(description="The unusable parts, in order.")
    best: list[BestFrame] = Field(
        description="The sharpest usable frames that show distinct views, the sharpest first."
    )


def score_frames(
    media: Media, library: Library, options: FramesOptions, records: bytearray | None = None
) -> Generator[FrameScore | Summary, None, None]:
    """Each scored frame, then a summary. Damage raises after the good frames.

    A caller that wants to keep each frame's `RECORD` passes an empty `records` to be filled.
    """
    yield from filter(None, score_in_steps(media, library, options, records))


def score_in_steps(
    media: Media, library: Library, options: FramesOptions, records: bytearray | None = None
) -> Generator[FrameScore | Summary | None, None, None]:
    """The same, with None for each frame that is decoded and skipped, so that no step is long."""
    records = bytearray() if records is None else records
    for index, seconds, frame in media.frames(1 if media.is_video else options.every):
        if index % options.every:
            yield None
            continue
        time = None if seconds is None else round(seconds, TIME_DIGITS)
        seen = observe(frame, library, options)
        records += _record(index, time, seen, view_of(frame.luma), options.min_sharp_fraction)
        result = judge(seen, options.max_blur, options.min_sharp_fraction)
        yield FrameScore(**dict(result), frame=index, time=time)
    yield summarize(np.frombuffer(records, RECORD), media.count, options)


def summarize(records: Array, frames: int, options: FramesOptions) -> Summary:
    """Sum up a file of so many `frames` from the `RECORD` of each one that was scored."""
    verdicts, reasons = judge_records(records, options.max_blur)
    passing = reasons == ""
    usable = bool(passing.mean() >= 0.5)
    best = pick_best(_candidates(records[passing]), options.best, options.min_gap)
    return Summary(
        frames=frames,
        scored=len(records),
        usable_frames=int(passing.sum()),
        verdicts=Counter(verdicts),
        usable=usable,
        reason=None if usable else _commonest(reasons[~passing]),
        stretches=list(_stretches(records, frames, ~passing, reasons)),
        best=[BestFrame(frame=each.frame, time=each.time, blur=each.blur) for each in best],
    )


def judge_records(records: Array, max_blur: float) -> tuple[list[Verdict], Array]:
    """Each frame's verdict and its reason, which is empty if it is usable."""
    verdicts = [verdict_of(blur, max_blur) for blur in _values(records["blur"])]
    blurry = [verdict == "blurry" for verdict in verdicts]
    reasons = np.where(blurry, records["reason_if_blurry"], records["reason_otherwise"])
    return verdicts, np.where(records["usable_from"] <= max_blur, "", reasons.astype(str))


def _record(
    index: int, time: float | None, seen: Observation, view: Bytes, min_sharp_fraction: float
) -> bytes:
    def reason_at(max_blur: float) -> str:
        return judge(seen, max_blur, min_sharp_fraction).reason or ""

    blur = math.inf if seen.blur is None else seen.blur
    if_blurry, otherwise, usable_from = reason_at(-math.inf), reason_at(blur), blur
    if otherwise:
        # The frame can turn usable only where `max_blur` reaches the blur of one of its parts.
        steps = [*sorted(seen.part_blurs), math.inf]
        first = bisect_left(steps, True, hi=len(steps) - 1, key=lambda step: not reason_at(step))
        usable_from = steps[first]
    record = (index, time, seen.blur, usable_from, if_blurry, otherwise, view)
    return np.array(record, RECORD).tobytes()


def _candidates(records: Array) -> Iterable[Candidate]:
    frames, blurs = records["frame"].tolist(), records["blur"].tolist()
    return map(Candidate, frames, _values(records["time"]), blurs, records["view"])


def _stretches(records: Array, frames: int, unusable: Array, reasons: Array) -> Iterator[Stretch]:
    indices, starts = records["frame"].tolist(), records["time"]
    # A frame stands for the time until the next scored one, and the last for the rest of the file.
    ends = np.append(starts[1:], starts[-1] * frames / max(indices[-1], 1)).round(TIME_DIGITS)
    # Pages have no time, and none of them is a flicker.
    durations = (ends - starts).clip(0) if ends[-1] > 0 else np.full(len(records), FLICKER)
    for places in find_stretches(unusable.tolist(), durations.tolist()):
        first, last = places[0], places[-1]
        start, end = _values(np.array([starts[first], ends[last]]))
        yield Stretch(
            start=start,
            end=end,
            first_frame=indices[first],
            last_frame=indices[last],
            reason=_commonest(reasons[places]),
        )


def _commonest(reasons: Array) -> Reason:
    return Counter(reasons.tolist()).most_common(1)[0][0]


def _values(column: Array) -> list[float | None]:
    return [None if math.isnan(value) else value for value in column.tolist()]
