"""The operations on one picture."""

import json
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field, NonNegativeInt

from evenblur import defaults
from evenblur.api import footprints
from evenblur.api.job import AdmittedJob
from evenblur.api.metrics import VERDICTS
from evenblur.api.openapi import picture_reply, takes_files
from evenblur.defaults import ImageFormat
from evenblur.media.encode import MEDIA_TYPES, encode
from evenblur.media.frame import Frame
from evenblur.media.reader import Media
from evenblur.operations.classify import Classification, classify, needs_colour
from evenblur.operations.equalize import equalize
from evenblur.operations.features import Features, features
from evenblur.operations.mask import Regions, mask
from evenblur.operations.options import (
    ClassifyOptions,
    EqualizeOptions,
    FeatureOptions,
    MaskOptions,
    Options,
    ScoreOptions,
)
from evenblur.operations.score import Score, score
from evenblur.store.library import Library

router = APIRouter(prefix="/v1", tags=["pictures"])

EQUALIZE_HEADERS = {
    "X-Blur-Profile": "The profile's name.",
    "X-Blur-Status": "`equalized`, `already-blurrier` or `unreachable`.",
    "X-Blur-Before": "The profile's measure on the input, or `null`.",
    "X-Blur-After": "The profile's measure on the returned pixels, or `null`.",
    "X-Blur-Added-Sigma": "The σ of the Gaussian that was applied, in pixels.",
}


class FrameChoice(Options):
    frame: NonNegativeInt = Field(0, description="The frame of a video or multi-frame file.")


class FrameCount(BaseModel):
    frames: int = Field(1, description="How many frames the file holds.")


class ScoreQuery(FrameChoice, ScoreOptions): ...


class EqualizeQuery(FrameChoice, EqualizeOptions): ...


class ClassifyQuery(FrameChoice, ClassifyOptions): ...


class FeatureQuery(FrameChoice, FeatureOptions): ...


class MaskQuery(FrameChoice, MaskOptions): ...


class PictureQuery(FrameChoice):
    format: ImageFormat = defaults.FORMAT


class ClassifyReply(FrameCount, Classification): ...


class FeaturesReply(FrameCount, Features): ...


class RegionsReply(FrameCount, Regions): ...


@router.post("/score", **takes_files("score"))
async def post_score(job: AdmittedJob, query: Annotated[ScoreQuery, Query()]) -> Score:
    """How blurry the picture is. `usable` is the one field for a gate to test."""
    work = partial(score_media, library=job.library, query=query)
    return await job.process(query.frame, work, footprints.SCORE)


@router.post(
    "/equalize",
    response_class=Response,
    **takes_files("equalize", reply=picture_reply(MEDIA_TYPES.values(), EQUALIZE_HEADERS)),
)
async def post_equalize(job: AdmittedJob, query: Annotated[EqualizeQuery, Query()]) -> Response:
    """Add Gaussian blur until the profile's measure reaches its threshold.

    The picture keeps its size, colour and depth, and loses its metadata. Burnt-in text stays, so
    it is not anonymized.
    """

    def work(media: Media) -> Response:
        result = equalize(media.frame(query.frame, colour=True), job.library, query)
        reply = _picture(result.frame, query.format, media)
        reply.headers["X-Blur-Profile"] = query.profile
        reply.headers["X-Blur-Status"] = result.status
        reply.headers["X-Blur-Before"] = json.dumps(result.before)
        reply.headers["X-Blur-After"] = json.dumps(result.after)
        reply.headers["X-Blur-Added-Sigma"] = json.dumps(result.added_sigma)
        return reply

    return await job.process(query.frame, work, footprints.EQUALIZE)


@router.post("/classify", **takes_files("classify"))
async def post_classify(
    job: AdmittedJob, query: Annotated[ClassifyQuery, Query()]
) -> ClassifyReply:
    """Name the picture's texture with a stored model, or say why not."""

    def work(media: Media) -> ClassifyReply:
        frame = media.frame(query.frame, colour=needs_colour(job.library, query))
        return ClassifyReply(**dict(classify(frame, job.library, query)), frames=media.count)

    return await job.process(query.frame, work, footprints.TEXTURE)


@router.post("/features", **takes_files("features"))
async def post_features(job: AdmittedJob, query: Annotated[FeatureQuery, Query()]) -> FeaturesReply:
    """The picture's texture as a vector, for your own classifier or similarity search."""

    def work(media: Media) -> FeaturesReply:
        frame = media.frame(query.frame, colour=True)
        return FeaturesReply(**dict(features(frame, job.library, query)), frames=media.count)

    return await job.process(query.frame, work, footprints.TEXTURE)


@router.post(
    "/mask", response_model=RegionsReply, **takes_files("mask", reply=picture_reply(["image/png"]))
)
async def post_mask(
    job: AdmittedJob, query: Annotated[MaskQuery, Query()]
) -> Response | RegionsReply:
    """Find the blurry regions: a PNG of the picture's size, or JSON for `output=regions`."""

    def work(media: Media) -> Response | RegionsReply:
        result = mask(media.frame(query.frame, colour=True), job.library, query)
        if isinstance(result, Regions):
            return RegionsReply(**dict(result), frames=media.count)
        return _picture(result, "png", media)

    return await job.process(query.frame, work, footprints.MASK)


@router.post(
    "/picture",
    response_class=Response,
    **takes_files("picture", reply=picture_reply(MEDIA_TYPES.values())),
)
async def post_picture(job: AdmittedJob, query: Annotated[PictureQuery, Query()]) -> Response:
    """One upright frame as evenblur reads it, such as a video's best."""

    def work(media: Media) -> Response:
        return _picture(media.frame(query.frame, colour=True), query.format, media)

    return await job.process(query.frame, work, footprints.PICTURE)


def score_media(media: Media, library: Library, query: ScoreQuery) -> Score:
    result = score(media.frame(query.frame), library, query, frames=media.count)
    VERDICTS.labels(result.verdict).inc()
    return result


def _picture(frame: Frame, format: ImageFormat, media: Media) -> Response:
    headers = {"X-Frames": str(media.count)}
    return Response(encode(frame, format), headers=headers, media_type=MEDIA_TYPES[format])
