"""Bringing a frame to a profile's level of blur."""

import io
from collections.abc import Callable
from dataclasses import replace

from evenblur import defaults
from evenblur.blur.area import Area
from evenblur.blur.equalizer import Equalized, equalize_frame
from evenblur.blur.equalizer.search import Target
from evenblur.blur.measures import measure
from evenblur.defaults import MeasureName
from evenblur.media.encode import encode
from evenblur.media.frame import Frame
from evenblur.media.reader import open_media
from evenblur.operations.options import EqualizeOptions
from evenblur.store.library import Library
from evenblur.store.profile import Profile


def equalize(frame: Frame, library: Library, options: EqualizeOptions) -> Equalized:
    """The format has no part in how much blur is added, but `after` is measured as encoded."""
    profile = library.profile(options.profile, options.version).recipe
    result = apply_profile(frame, profile, library)
    if options.format != "jpeg":
        return result
    gauge = gauge_for(profile.measure, library, profile.sigma_version)
    return replace(result, after=gauge(library.area_finder(profile.area)(_as_jpeg(result.frame))))


def apply_profile(frame: Frame, profile: Profile, library: Library) -> Equalized:
    target = Target(profile.measure, profile.threshold, profile.method)
    gauge = gauge_for(profile.measure, library, profile.sigma_version)
    return equalize_frame(frame, target, gauge, library.area_finder(profile.area))


def gauge_for(
    name: MeasureName, library: Library, sigma_version: int | None = None
) -> Callable[[Area], float | None]:
    """The function that takes one measure."""
    if name == "sigma":
        model = library.sigma(defaults.SIGMA_MODEL, sigma_version)
        return lambda area: model.assess(area).sigma
    return lambda area: measure(area, [name])[name]


def _as_jpeg(frame: Frame) -> Frame:
    file = io.BytesIO(encode(frame, "jpeg"))
    with open_media(file, max_pixels=frame.width * frame.height) as media:
        return media.frame(0)
