"""Measuring what a mask model returns against people's masks."""

from collections.abc import Sequence

import numpy as np

from evenblur.arrays import Bytes
from evenblur.errors import DataSetError, TooSmallError
from evenblur.media.frame import Frame
from evenblur.operations.mask import MaskOptions, mask
from evenblur.parallel import parallel_map
from evenblur.progress import track
from evenblur.store.library import Library
from evenblur.training.mask.dataset import Pair
from evenblur.training.mask.metrics import PictureScore, score_picture

LEVELS = np.arange(256) / 255


def picture(frame: Frame, library: Library, options: MaskOptions, output: str) -> Bytes:
    """One of the outputs that are pictures."""
    result = mask(frame, library, options.model_copy(update={"output": output}))
    assert isinstance(result, Frame)
    return result.pixels


def score_pairs(
    pairs: Sequence[Pair], library: Library, options: MaskOptions
) -> list[PictureScore]:
    def score(pair: Pair) -> PictureScore:
        frame, blurry = pair.read()
        try:
            levels = picture(frame, library, options, "probability")
        except TooSmallError as error:
            raise DataSetError(f"{pair.image}: {error}") from error
        areas = (np.bincount(levels[part], minlength=len(LEVELS)) for part in (~blurry, blurry))
        return score_picture(LEVELS, *areas)

    return list(track(parallel_map(score, pairs), "Evaluating", len(pairs)))
