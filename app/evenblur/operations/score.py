"""How blurry a frame is, and whether it is usable."""

import cv2

from evenblur.blur.area import Area
from evenblur.blur.measures import measure
from evenblur.blur.sigma.assessment import Assessment, is_too_small
from evenblur.media.frame import Frame
from evenblur.operations.options import ScoreOptions
from evenblur.operations.verdict import (
    DECIMALS,
    MIN_VALID_FRACTION,
    Observation,
    Reason,
    Score,
    judge,
)
from evenblur.store.library import Library

DARK_LEVEL, BRIGHT_LEVEL = 32, 235  # mean grey levels that explain a lack of evidence


def score(frame: Frame, library: Library, options: ScoreOptions, *, frames: int = 1) -> Score:
    seen = observe(frame, library, options, frames=frames)
    return judge(seen, options.max_blur, options.min_sharp_fraction)


def observe(
    frame: Frame, library: Library, options: ScoreOptions, *, frames: int = 1
) -> Observation:
    model = library.sigma(options.model, options.version)
    area = library.area_finder(options.area)(frame)
    found = model.assess(area)
    values = measure(area, options.measures)
    values["sigma"] = None if found.sigma is None else round(found.sigma, DECIMALS)
    telling = found.part_weights > 0
    # Rounded alike, a part with the picture's own blur is on the same side of any threshold.
    part_blurs = found.part_blurs[telling].astype(float).round(DECIMALS)
    return Observation(
        width=frame.width,
        height=frame.height,
        frames=frames,
        blur=None if found.blur is None else round(found.blur, DECIMALS),
        fault=_fault(area, found),
        moved=found.moved,
        valid_fraction=round(area.valid_fraction, DECIMALS),
        part_blurs=tuple(part_blurs.tolist()),
        part_weights=tuple(found.part_weights[telling].tolist()),
        measures={name: values[name] for name in options.measures},
        model=model.label,
        area_model=None if options.area == "full" else library.area().label,
    )


def _fault(area: Area, found: Assessment) -> Reason | None:
    """What makes a picture unusable however little blur it has."""
    if found.blur is not None:
        glaring = area.layout and cv2.mean(area.layout.glints)[0] > cv2.mean(area.layout.dark)[0]
        blinded = glaring and area.valid_fraction < MIN_VALID_FRACTION
        return found.fault or ("overexposed" if blinded else None)
    if is_too_small(area):
        return "too-small"
    level = cv2.mean(area.luma, area.field)[0]
    if DARK_LEVEL <= level <= BRIGHT_LEVEL:
        return found.fault or "flat"
    return "dark" if level < DARK_LEVEL else "overexposed"
