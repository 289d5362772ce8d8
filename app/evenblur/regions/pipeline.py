"""Segment, then describe: the steps that training and serving share."""

from collections.abc import Collection
from typing import Self

import cv2
import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

from evenblur.blur.area import Area
from evenblur.errors import BadParameterError, TooSmallError
from evenblur.media.frame import Frame
from evenblur.regions.clustering import CLUSTERINGS
from evenblur.regions.descriptors import DESCRIPTORS, describe
from evenblur.regions.descriptors.moments import FILTER_SIZES, Columns
from evenblur.regions.scene import Network, Scene
from evenblur.regions.segmentation import Segmentation
from evenblur.regions.segmenters import SEGMENTERS

SMALLEST_SIDE = 16  # pixels


def check_choice(noun: str, name: str, choices: Collection[str]) -> None:
    if name not in choices:
        raise BadParameterError(f"There is no {noun} {name!r}. Choose from: {', '.join(choices)}.")


class Pipeline(BaseModel):
    model_config = ConfigDict(frozen=True)

    segmenter: str
    clustering: str
    descriptors: tuple[str, ...]
    context: bool = Field(description="Whether a region is also described by its neighbours.")

    @model_validator(mode="after")
    def _known(self) -> Self:
        check_choice("segmenter", self.segmenter, SEGMENTERS)
        check_choice("clustering", self.clustering, CLUSTERINGS)
        for family in self.descriptors:
            check_choice("descriptor", family, DESCRIPTORS)
        return self

    def run(
        self, frame: Frame, area: Area, network: Network | None
    ) -> tuple[Segmentation, Columns]:
        if min(frame.width, frame.height) < SMALLEST_SIDE:
            raise TooSmallError(
                f"The picture is {frame.width}×{frame.height}. "
                f"A mask needs at least {SMALLEST_SIDE} pixels each way."
            )
        scene = Scene(frame.rgb, area, CLUSTERINGS[self.clustering], network)
        regions = SEGMENTERS[self.segmenter](scene)
        # The network has learned to look past borders, text and glints; filters have not.
        measured = regions if area.whole or network else _measurable(regions, area)
        return regions, describe(scene, measured, self.descriptors, context=self.context)


def _measurable(regions: Segmentation, area: Area) -> Segmentation:
    """Each region's valid pixels beyond a filter's reach of any other; all, if it has none."""
    valid = cv2.resize(area.valid, regions.size, interpolation=cv2.INTER_NEAREST_EXACT)
    clear = cv2.erode(valid, np.ones((max(FILTER_SIZES),) * 2, np.uint8))
    emptied = regions.within(clear).areas == 0
    return regions.within(clear | emptied[regions.labels])
