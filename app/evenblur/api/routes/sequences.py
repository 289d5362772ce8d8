"""Many pictures in one request. They take short turns, so single pictures get theirs between."""

from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack
from io import BytesIO
from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from evenblur.api import footprints
from evenblur.api.job import OUT_OF_MEMORY, AdmittedJob, Job, one_turn
from evenblur.api.metrics import VERDICTS
from evenblur.api.openapi import example_of, lines_reply, takes_files
from evenblur.api.problems import EXAMPLES, Problem
from evenblur.api.routes.pictures import ScoreQuery, score_media
from evenblur.api.upload import Upload, UploadedFile
from evenblur.errors import BusyError, EvenblurError
from evenblur.operations.frames import FrameScore, FramesOptions, Summary, score_in_steps
from evenblur.operations.score import Score
from evenblur.settings import settings

router = APIRouter(prefix="/v1", tags=["sequences"])


class Named(BaseModel):
    file: str | None = Field(None, description="The part's file name.")


class Failure(BaseModel):
    error: Problem


class ScoredEntry(Score, Named): ...


class FailedEntry(Failure, Named): ...


class Batch(BaseModel):
    results: list[ScoredEntry | FailedEntry] = Field(description="In the order of the parts.")


class JsonLines(StreamingResponse):
    media_type = "application/x-ndjson"


@router.post("/batch", **takes_files("batch", many=True))
async def post_batch(job: AdmittedJob, query: Annotated[ScoreQuery, Query()]) -> Batch:
    """Score many `image` parts. A bad file costs only its own entry."""
    job.library.sigma(query.model, query.version)
    job.count_as_long()
    upload = await job.receive(max_files=settings().max_batch_files)
    results = []
    for part in upload.parts:
        await job.require_client()
        results.append(await _score_part(job, upload, part, query))
    return Batch(results=results)


async def _score_part(
    job: Job, upload: Upload, part: UploadedFile, query: ScoreQuery
) -> ScoredEntry | FailedEntry:
    try:
        async with AsyncExitStack() as resources:
            result = await job.work_on(
                lambda: BytesIO(upload.read(part)),
                query.frame,
                lambda media: score_media(media, job.library, query),
                footprints.SCORE,
                resources,
            )
    except BusyError:
        raise  # no fault of this file's
    except EvenblurError as error:
        return FailedEntry(file=part.name, error=Problem.of(error))
    return ScoredEntry(file=part.name, **dict(result))


LINES: dict[str, tuple[type[BaseModel], dict]] = {
    "frame": (FrameScore, example_of(FrameScore) | {"frame": 115, "time": 4.6}),
    "summary": (Summary, example_of(Summary)),
    "error": (Failure, {"error": EXAMPLES[422].model_dump()}),
}


@router.post("/frames", response_class=JsonLines, **takes_files("frames", reply=lines_reply(LINES)))
async def post_frames(job: AdmittedJob, query: Annotated[FramesOptions, Query()]) -> JsonLines:
    """Score a video or multi-frame file, a line for each frame as it is done.

    The last line is a summary with the best frames, or an error.
    """
    job.count_as_long()
    upload = await job.receive()
    media = await job.open_sequence(upload.file, footprints.SCORE)
    results = score_in_steps(media, job.library, query)
    first = await job.run(lambda: _line(next(results)))  # a fault so far still gets its status
    return JsonLines(_stream(job, first, _lines(results)))


async def _stream(job: Job, first: str, lines: Iterator[str]) -> AsyncIterator[str]:
    yield first
    try:
        while taken := await job.run(lambda: one_turn(lines)):
            yield "".join(taken)
    except BusyError as error:
        yield _line(Failure(error=Problem.of(error)))


def _lines(results: Iterator[FrameScore | Summary | None]) -> Iterator[str]:
    try:
        yield from map(_line, results)
    except EvenblurError as error:
        yield _line(Failure(error=Problem.of(error)))
    except MemoryError:  # caught here, so that the lines of this turn are not lost
        yield _line(Failure(error=Problem.of(BusyError(OUT_OF_MEMORY))))


def _line(result: FrameScore | Summary | Failure | None) -> str:
    if result is None:  # a frame that `every` skips
        return ""
    if isinstance(result, FrameScore):
        VERDICTS.labels(result.verdict).inc()
    return f"{result.model_dump_json()}\n"
