"""Scoring a video or multi-frame file, a frame at a time."""

from collections import Counter
from collections.abc import Generator

from pydantic import BaseModel, ConfigDict, Field

from evenblur.media.reader import Media
from evenblur.operations.best_frames import Candidate, Shortlist
from evenblur.operations.options import FramesOptions
from evenblur.operations.score import Score, score
from evenblur.store.library import Library

TIME_DIGITS = 6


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


class Summary(BaseModel):
    """The last line, when the whole file was read."""

    model_config = ConfigDict(frozen=True)

    frames: int = Field(description="How many frames the file has.", examples=[250])
    scored: int = Field(description="How many of them were scored.", examples=[250])
    usable_frames: int = Field(description="How many of those are usable.", examples=[180])
    verdicts: dict[str, int] = Field(
        description="How many got each verdict.", examples=[{"sharp": 190, "blurry": 60}]
    )
    best: list[BestFrame] = Field(description="The sharpest usable frames, the sharpest first.")


def score_frames(
    media: Media, library: Library, options: FramesOptions
) -> Generator[FrameScore | Summary, None, None]:
    """Each scored frame, then a summary, in constant memory. Damage raises after the good ones."""
    yield from filter(None, score_in_steps(media, library, options))


def score_in_steps(
    media: Media, library: Library, options: FramesOptions
) -> Generator[FrameScore | Summary | None, None, None]:
    """The same, with None for each frame that is decoded and skipped, so that no step is long."""
    shortlist = Shortlist(options.best, options.min_gap)
    verdicts: Counter[str] = Counter()
    usable = 0
    for index, seconds, frame in media.frames(1 if media.is_video else options.every):
        if index % options.every:
            yield None
            continue
        time = None if seconds is None else round(seconds, TIME_DIGITS)
        result = score(frame, library, options)
        verdicts[result.verdict] += 1
        if result.usable and result.blur is not None:
            usable += 1
            shortlist.add(Candidate(result.blur, index, time))
        yield FrameScore(**dict(result), frame=index, time=time)
    yield Summary(
        frames=media.count,
        scored=verdicts.total(),
        usable_frames=usable,
        verdicts=verdicts,
        best=[BestFrame(**candidate._asdict()) for candidate in shortlist.best()],
    )
