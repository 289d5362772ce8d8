"""Making a profile from a folder of pictures."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np

from evenblur import defaults
from evenblur.blur.area import Area, AreaFinder
from evenblur.blur.measures import FALL_WITH_BLUR
from evenblur.defaults import AreaMode, MeasureName, Method
from evenblur.errors import BadParameterError, DataSetError
from evenblur.files import expand, read_frame
from evenblur.media.frame import Frame
from evenblur.operations.equalize import apply_profile, gauge_for
from evenblur.store.library import Library
from evenblur.store.manifest import Draft
from evenblur.store.profile import Profile, ProfileModel
from evenblur.training.pictures import Picture, each_picture
from evenblur.training.simulation.defects import gaussian_blur

SIGMA_STEP = 0.5  # pixels between blurred copies
TRIED_PICTURES = 100  # how many the finished profile is tried on


def calibrate(
    folder: Path,
    library: Library,
    *,
    measure: MeasureName,
    quantile: float | None = None,
    threshold: float | None = None,
    area: AreaMode = defaults.AREA,
    method: Method | None = None,
    blur_up_to: float = 0,
) -> Draft:
    """A profile at `threshold`, or where a share `quantile` of the pictures is sharper.

    With `blur_up_to`, each picture also counts blurred by every half pixel up to that σ.
    """
    if (quantile is None) == (threshold is None):
        raise BadParameterError("Give either --quantile or --threshold.")
    if quantile is not None and not 0 <= quantile <= 1:
        raise BadParameterError("--quantile is a share, from 0 to 1.")
    pictures = [Picture("", partial(read_frame, file), str(file)) for file, _ in expand([folder])]
    version = library.entry("sigma", defaults.SIGMA_MODEL).active if measure == "sigma" else None
    if quantile is not None:
        work = partial(
            _measure_copies,
            gauge_for(measure, library, version),
            library.area_finder(area),
            blur_up_to,
        )
        measured = dict(each_picture(pictures, lambda _, frame: work(frame), "Measuring"))
        pictures = list(measured)
        threshold = threshold_at([*chain(*measured.values())], measure, quantile)
    profile = Profile(
        measure=measure,
        threshold=threshold,
        method=method or ("exact" if measure == "sigma" else "iterative"),
        area=area,
        sigma_version=version,
    )
    return Draft(
        recipe=profile,
        feature_version=ProfileModel.FEATURE_VERSION,
        images=len(pictures),
        evaluation={"quantile": quantile, "statuses": _try_out(profile, pictures, library)},
    )


def threshold_at(values: Sequence[float | None], measure: MeasureName, quantile: float) -> float:
    """The value that a share `quantile` of those that exist is sharper than."""
    known = [value for value in values if value]  # 0 is a flat picture, which has no blur to tell
    if not known:
        raise DataSetError(
            f"No picture has a value for {measure}. Calibrate on pictures that show some detail."
        )
    return float(np.quantile(known, 1 - quantile if measure in FALL_WITH_BLUR else quantile))


def _measure_copies(
    gauge: Callable[[Area], float | None], find_area: AreaFinder, blur_up_to: float, frame: Frame
) -> list[float | None]:
    area = find_area(frame)
    sigmas = np.arange(0, blur_up_to + SIGMA_STEP / 2, SIGMA_STEP)
    return [gauge(area.with_luma(gaussian_blur(area.luma, sigma))) for sigma in sigmas]


def _try_out(profile: Profile, pictures: Sequence[Picture], library: Library) -> dict[str, int]:
    def status(_: int, frame: Frame) -> str:
        return apply_profile(frame, profile, library).status

    sample = pictures[:: -(-len(pictures) // TRIED_PICTURES)]
    return dict(Counter(outcome for _, outcome in each_picture(sample, status, "Trying")))
