"""The Python API. Like a route or a command, each function parses, calls and presents."""

import io
import os
from collections.abc import Generator, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from functools import cache
from operator import index
from pathlib import Path
from typing import Any, Self, TypeVar

import numpy as np
from PIL import Image
from pydantic import ValidationError

from evenblur import defaults
from evenblur.arrays import Array, Flags, Floats
from evenblur.blur.equalizer import Status
from evenblur.defaults import (
    AreaMode,
    DescriptorName,
    ImageFormat,
    Kind,
    MaskOutput,
    MeasureName,
    RegionChoice,
)
from evenblur.errors import BadParameterError, NoFileError, UnknownModelError
from evenblur.files import open_path
from evenblur.lazy import lazy
from evenblur.media.decoded import open_array, open_pil_image
from evenblur.media.encode import encode
from evenblur.media.frame import Frame
from evenblur.media.levels import rescale, to_samples
from evenblur.media.reader import Media, open_media
from evenblur.operations import classify as classifying
from evenblur.operations import equalize as equalizing
from evenblur.operations import features as describing
from evenblur.operations import mask as masking
from evenblur.operations import score as scoring
from evenblur.operations.classify import Classification
from evenblur.operations.features import Features
from evenblur.operations.frames import FrameScore, Summary, score_frames
from evenblur.operations.mask import Mask, Region
from evenblur.operations.options import (
    ClassifyOptions,
    EqualizeOptions,
    FeatureOptions,
    FramesOptions,
    MaskOptions,
    Options,
    ScoreOptions,
)
from evenblur.operations.verdict import Score
from evenblur.settings import settings
from evenblur.store.library import Library

ImageInput = str | os.PathLike[str] | bytes | bytearray | memoryview | Image.Image | Array
SomeOptions = TypeVar("SomeOptions", bound=Options)


@dataclass(frozen=True, eq=False)
class EqualizedImage:
    """The result of `equalize`.

    Attributes
    ----------
    image : ndarray
        A new array. For an array, it has the input's shape, type and scale. For any other input it
        is upright grey or RGB, with alpha if there was one, and fills the range of uint8 or uint16.
    status : {"equalized", "already-blurrier", "unreachable"}
        The pixels are changed only if this is "equalized".
    before, after : float or None
        The profile's measure on the input and on the result, where it has a value.
    added_sigma : float
        The σ of the Gaussian that was applied, in pixels.
    encoded : bytes or None
        The picture as a file, if `format` was given.
    """

    image: Array = field(repr=False)
    status: Status
    before: float | None
    after: float | None
    added_sigma: float
    encoded: bytes | None = field(repr=False)


class BlurMask:
    """The result of `mask`. The forms other than `mask` are computed when they are first read.

    Attributes
    ----------
    mask : ndarray of bool
        True where it is blurry, of shape (rows, columns). False outside the field of view.
    image : ndarray or None
        The picture that `output` names, as `/v1/mask` returns it, if it names one.
    model : str
        The name and version of the mask model.
    """

    def __init__(self, found: Mask, image: Array | None) -> None:
        self._found = found
        self.mask: Flags = found.marked != 0
        self.image, self.model = image, found.model

    @lazy
    def probability(self) -> Floats:
        """The probability of blur, from 0 to 1 in steps of 1/255, of shape (rows, columns)."""
        return np.divide(self._found.probability, 255, dtype=np.float32)

    @lazy
    def regions(self) -> list[Region]:
        """Regions that cover the field of view without overlap, sharp ones included."""
        return self._found.regions.regions

    @lazy
    def blurry_fraction(self) -> float:
        """The share of the field of view that `mask` marks, from 0 to 1."""
        return self._found.regions.blurry_fraction

    def __getstate__(self) -> dict[str, Any]:
        """Compute every form, because the models that they come from can't be pickled."""
        names = "image", "model", "mask", "probability", "regions", "blurry_fraction"
        return {name: getattr(self, name) for name in names}

    def __repr__(self) -> str:
        return f"BlurMask(blurry_fraction={self.blurry_fraction}, model={self.model!r})"


class FrameScores(Iterator[FrameScore]):
    """The result of `frames`: an iterator that reads and scores a frame at each step."""

    def __init__(self, results: Generator[FrameScore | Summary, None, None]) -> None:
        self._results = results
        self._summary: Summary | None = None

    def __next__(self) -> FrameScore:
        for result in self._results:
            if isinstance(result, FrameScore):
                return result
            self._summary = result
        raise StopIteration

    @property
    def summary(self) -> Summary:
        """The summary of the whole file. Reading it scores the frames that are left."""
        for _ in self:
            pass
        if self._summary is None:
            raise BadParameterError("There is no summary, as the file was not read to its end.")
        return self._summary

    def close(self) -> None:
        """Close the file before its end. A `with` block does so too."""
        self._results.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


def score(
    image: ImageInput,
    *,
    frame: int = 0,
    measures: str | Sequence[MeasureName] | None = None,
    max_blur: float | None = None,
    min_sharp_fraction: float | None = None,
    area: AreaMode = defaults.AREA,
    model: str | None = None,
    version: int | None = None,
) -> Score:
    """Tell how blurry a picture is, and whether it is usable.

    Parameters
    ----------
    image : path, bytes, PIL image or ndarray
        A file in any format that evenblur reads, or its pixels. An array is grey (rows, columns),
        or RGB or RGBA with the channels last, and holds uint8, uint16, or floats of 0 to 1.
    frame : int, optional
        The frame of a video or multi-frame file, from 0.
    measures : str or sequence of str, optional
        Which of "sigma", "marziliano", "crete", "contrast" and "laplacian" to report; by default
        all. They have no part in the verdict, and "sigma" alone is the quickest.
    max_blur : float, optional
        The most `blur` that is sharp, in pixels; by default `EVENBLUR_MAX_BLUR`, or 1.7.
    min_sharp_fraction : float, optional
        The least `sharp_fraction` that is usable, from 0 to 1; by default
        `EVENBLUR_MIN_SHARP_FRACTION`, or 0.5.
    area : {"auto", "full"}, optional
        "auto" leaves out borders, text, glints and dark parts; "full" uses every pixel.
    model : str, optional
        The σ model; by default `EVENBLUR_SCORE_MODEL`, or "default".
    version : int, optional
        The model's version; by default the active one.

    Returns
    -------
    Score
        `usable` is the one field for a gate to test, and `reason` says why it is false. `blur` is
        the σ of a Gaussian in pixels, as the picture is viewed: it is near 0 for a crisp picture,
        rises with blur, and is None where there is no evidence.

    Raises
    ------
    EvenblurError
        For an input that can't be read, a bad option or an unknown model.

    Examples
    --------
    >>> from skimage import data, filters
    >>> evenblur.score(data.brick()).usable
    True
    >>> evenblur.score(filters.gaussian(data.brick(), sigma=4)).verdict
    'blurry'
    """
    options = _validate(
        ScoreOptions,
        measures=measures,
        max_blur=max_blur,
        min_sharp_fraction=min_sharp_fraction,
        area=area,
        model=model,
        version=version,
    )
    library = _library_with("sigma", options.model, options.version)
    with _open(image) as media:
        return scoring.score(_take(media, frame), library, options, frames=media.count)


def equalize(
    image: ImageInput,
    *,
    frame: int = 0,
    profile: str = defaults.PROFILE,
    version: int | None = None,
    format: ImageFormat | None = None,
) -> EqualizedImage:
    """Add Gaussian blur until a picture has a profile's level of it.

    The method is Gadermayr and Uhl's blur equalization.

    Parameters
    ----------
    image : path, bytes, PIL image or ndarray
        As for `score`.
    frame : int, optional
        The frame of a video or multi-frame file, from 0.
    profile : str, optional
        "light", "medium" and "strong" are a σ of 1.5, 2.5 and 4 pixels. `evenblur models` lists
        the others.
    version : int, optional
        The profile's version; by default the active one.
    format : {"png", "tiff", "jpeg"}, optional
        Also encode the result, as `encoded`. With "jpeg", `after` is measured on that file.

    Returns
    -------
    EqualizedImage
        The pixels as `image`, with the status and the measure before and after.

    Raises
    ------
    EvenblurError
        For an input that can't be read, a bad option or an unknown profile.

    Examples
    --------
    >>> from skimage import data
    >>> result = evenblur.equalize(data.brick(), profile="medium")
    >>> result.status, result.image.shape, result.image.dtype
    ('equalized', (512, 512), dtype('uint8'))
    """
    options = _validate(EqualizeOptions, profile=profile, version=version, format=format)
    library = _library_with("profile", options.profile, options.version)
    with _open(image) as media:
        result = equalizing.equalize(_take(media, frame, colour=True), library, options)
    return EqualizedImage(
        image=_like(image, result.frame)
        if isinstance(image, np.ndarray)
        else to_samples(result.frame),
        status=result.status,
        before=result.before,
        after=result.after,
        added_sigma=result.added_sigma,
        encoded=encode(result.frame, format) if format else None,
    )


def mask(
    image: ImageInput,
    *,
    frame: int = 0,
    min_confidence: float = defaults.MIN_CONFIDENCE,
    max_blur: float | None = None,
    score_model: str | None = None,
    output: MaskOutput | None = None,
    area: AreaMode = defaults.AREA,
    model: str = defaults.MASK_MODEL,
    version: int | None = None,
) -> BlurMask:
    """Find the blurry regions of a picture.

    Parameters
    ----------
    image : path, bytes, PIL image or ndarray
        As for `score`.
    frame : int, optional
        The frame of a video or multi-frame file, from 0.
    min_confidence : float, optional
        A pixel is marked only where its probability of blur is at least this, from 0 to 1.
    max_blur : float, optional
        As for `score`, with which the default model's mask agrees.
    score_model : str, optional
        The σ model that gives that score.
    output : {"mask", "probability", "overlay", "blackout", "valid", "regions"}, optional
        Also draw this picture, as `image`.
    area : {"auto", "full"}, optional
        "auto" marks nothing outside the field of view; "full" judges every pixel.
    model : str, optional
        The mask model.
    version : int, optional
        The model's version; by default the active one.

    Returns
    -------
    BlurMask
        `mask` is true where the picture is blurry, and has its rows and columns. `probability` and
        `regions` tell more.

    Raises
    ------
    EvenblurError
        For an input that can't be read, a bad option or an unknown model.

    Examples
    --------
    >>> from skimage import data, filters
    >>> found = evenblur.mask(filters.gaussian(data.brick(), sigma=6))
    >>> found.mask.shape, found.blurry_fraction > 0.5
    ((512, 512), True)
    """
    options = _validate(
        MaskOptions,
        min_confidence=min_confidence,
        max_blur=max_blur,
        score_model=score_model,
        output=output,
        area=area,
        model=model,
        version=version,
    )
    library = _library_with("mask", options.model, options.version)
    with _open(image) as media:
        taken = _take(media, frame, colour=True)
    found = masking.find_mask(taken, library, options)
    if output in (None, "regions"):
        return BlurMask(found, None)
    return BlurMask(found, to_samples(masking.draw(taken, found, options.output)))


def classify(
    image: ImageInput,
    *,
    frame: int = 0,
    model: str | None = None,
    version: int | None = None,
    region: RegionChoice = defaults.REGION,
    area: AreaMode = defaults.AREA,
) -> Classification:
    """Name a picture's texture in spite of blur, or say why not.

    Parameters
    ----------
    image : path, bytes, PIL image or ndarray
        As for `score`.
    frame : int, optional
        The frame of a video or multi-frame file, from 0.
    model : str, optional
        The texture model; by default `EVENBLUR_TEXTURE_MODEL`, or "materials".
    version : int, optional
        The model's version; by default the active one.
    region : {"all", "sharp"}, optional
        "sharp" uses only the regions that `mask` finds sharp.
    area : {"auto", "full"}, optional
        "auto" takes its patches from the valid area; "full" from anywhere.

    Returns
    -------
    Classification
        `label` is the likeliest class, or None with a `reason`: "unfamiliar" or "too-blurry".
        `probabilities` sum to 1 either way.

    Raises
    ------
    EvenblurError
        For an input that can't be read or is too small, a bad option or an unknown model.

    Examples
    --------
    >>> from skimage import data
    >>> result = evenblur.classify(data.brick())  # not one of the model's ten materials
    >>> result.label, result.reason
    (None, 'unfamiliar')
    """
    options = _validate(ClassifyOptions, model=model, version=version, region=region, area=area)
    library = _library_with("texture", options.model, options.version)
    with _open(image) as media:
        taken = _take(media, frame, colour=classifying.needs_colour(library, options))
        return classifying.classify(taken, library, options)


def features(
    image: ImageInput,
    *,
    frame: int = 0,
    descriptor: DescriptorName = defaults.DESCRIPTOR,
    profile: str | None = None,
    version: int | None = None,
    region: RegionChoice = defaults.REGION,
    area: AreaMode = defaults.AREA,
) -> Features:
    """Describe a picture's texture as a vector, for your own classifier or similarity search.

    Parameters
    ----------
    image : path, bytes, PIL image or ndarray
        As for `score`.
    frame : int, optional
        The frame of a video or multi-frame file, from 0.
    descriptor : {"multiscale", "mrlbp", "elbp", "mfs", "ecm", "lpq"}, optional
        The descriptor; docs/textures.md defines each.
    profile : str, optional
        Equalize to this profile first.
    version : int, optional
        That profile's version; by default the active one.
    region : {"all", "sharp"}, optional
        "sharp" uses only the regions that `mask` finds sharp.
    area : {"auto", "full"}, optional
        "auto" describes only the valid area; "full" every pixel.

    Returns
    -------
    Features
        `vector` is a list of floats, whose length depends on the descriptor alone.

    Raises
    ------
    EvenblurError
        For an input that can't be read or is too small, a bad option or an unknown profile.

    Examples
    --------
    >>> from skimage import data
    >>> len(evenblur.features(data.brick(), descriptor="mrlbp").vector)
    118
    """
    options = _validate(
        FeatureOptions,
        descriptor=descriptor,
        profile=profile,
        version=version,
        region=region,
        area=area,
    )
    library = _library_with("profile", profile, options.version) if profile else _library()
    with _open(image) as media:
        return describing.features(_take(media, frame, colour=True), library, options)


def frames(
    video: ImageInput,
    *,
    every: int = 1,
    best: int = defaults.BEST_FRAMES,
    min_gap: float = defaults.MIN_GAP,
    measures: str | Sequence[MeasureName] | None = None,
    max_blur: float | None = None,
    min_sharp_fraction: float | None = None,
    area: AreaMode = defaults.AREA,
    model: str | None = None,
    version: int | None = None,
) -> FrameScores:
    """Score a video or multi-frame file, a frame at a time.

    Parameters
    ----------
    video : path, bytes, PIL image or ndarray
        As for `score`. A still, an array or a PIL image is one frame.
    every : int, optional
        Score one frame in this many, from the first.
    best : int, optional
        How many of the sharpest distinct views the summary lists.
    min_gap : float, optional
        The least time between two of those, in seconds.
    measures, max_blur, min_sharp_fraction, area, model, version : optional
        As for `score`.

    Returns
    -------
    FrameScores
        An iterator of `FrameScore`: a `Score` with its index as `frame`, and `time` in seconds.
        Its `summary` covers the whole file.

    Raises
    ------
    EvenblurError
        At once for a bad option or an unknown model. For a file that can't be read, from the
        iterator, after the good frames before the damage.

    Examples
    --------
    >>> scores = evenblur.frames("clip.mp4", every=5)  # doctest: +SKIP
    >>> unusable = [each.time for each in scores if not each.usable]  # doctest: +SKIP
    >>> scores.summary.best  # doctest: +SKIP
    """
    options = _validate(
        FramesOptions,
        every=every,
        best=best,
        min_gap=min_gap,
        measures=measures,
        max_blur=max_blur,
        min_sharp_fraction=min_sharp_fraction,
        area=area,
        model=model,
        version=version,
    )
    library = _library_with("sigma", options.model, options.version)

    def results() -> Generator[FrameScore | Summary, None, None]:
        with _open(video) as media:
            yield from score_frames(media, library, options)

    return FrameScores(results())


def _validate(options: type[SomeOptions], /, **values: object) -> SomeOptions:
    """A value of None takes the default."""
    try:
        settings()
        return options(**{name: value for name, value in values.items() if value is not None})
    except ValidationError as error:
        fault = error.errors()[0]
        name = str(fault["loc"][0])
        if error.title == "Settings":
            name = f"EVENBLUR_{name.upper()}"
        raise BadParameterError(f"{name}: {fault['msg']}.") from None


@cache
def _library() -> Library:
    return Library()


def _library_with(kind: Kind, name: str, version: int | None) -> Library:
    """List the models again if this one is missing, as it may have been trained since."""
    try:
        _library().entry(kind, name).pick(version)
    except UnknownModelError:
        Library().entry(kind, name).pick(version)
        _library.cache_clear()
    return _library()


def _open(image: ImageInput) -> AbstractContextManager[Media]:
    match image:
        case np.ndarray():
            return open_array(np.asarray(image))
        case Image.Image():
            return open_pil_image(image)
        case bytes() | bytearray() | memoryview():
            return open_media(io.BytesIO(image), max_pixels=settings().max_pixels)
        case str() | os.PathLike():
            return _open_file(Path(image))
    raise BadParameterError(
        f"A {type(image).__name__} is not a picture. Give a path, bytes, a PIL image or an array."
    )


@contextmanager
def _open_file(path: Path) -> Iterator[Media]:
    try:
        with open_path(path) as media:
            yield media
    except OSError as error:
        raise NoFileError(f"{path} can't be read: {error.strerror}.") from error


def _take(media: Media, frame: int, *, colour: bool = False) -> Frame:
    try:
        number = index(frame)
    except TypeError:
        raise BadParameterError("frame: Input should be an integer.") from None
    return media.frame(number, colour=colour)


def _like(array: Array, frame: Frame) -> Array:
    """A frame as a new array with the shape, type and scale of the one that it came from."""
    samples = to_samples(frame)
    if array.dtype.kind == "f":
        samples = samples / np.float32(65535)
    else:
        samples = rescale(samples, 8 * samples.itemsize, frame.depth)
    shared = np.may_share_memory(samples, array)
    return samples.astype(array.dtype, copy=shared).reshape(array.shape)
