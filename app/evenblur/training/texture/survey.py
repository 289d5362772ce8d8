"""A first look at the training pictures, which decides how a model views them."""

import math
from collections.abc import Sequence
from statistics import median

import cv2

from evenblur.errors import EvenblurError
from evenblur.media.frame import Frame
from evenblur.parallel import parallel_map
from evenblur.training.pictures import Picture

SURVEYED = 48  # pictures that decide the patch size and whether there is colour
PATCH_SIZES = (32, 256)  # pixels a side, least and most
GREY_TOLERANCE = 1  # grey levels by which the channels of a grey picture may differ on average


def survey(pictures: Sequence[Picture]) -> tuple[int, bool]:
    """The patch size that suits the pictures, and whether they have colour."""

    def look(picture: Picture) -> tuple[float, bool] | None:
        try:
            frame = picture.read()
        except EvenblurError:  # named later, when its turn comes
            return None
        return math.sqrt(frame.width * frame.height), _has_colour(frame)

    sample = pictures[:: math.ceil(len(pictures) / SURVEYED)]
    found = [seen for seen in parallel_map(look, sample) if seen] or [(0, False)]
    least, most = PATCH_SIZES
    side = round(median(side for side, _ in found))
    return min(max(side, least), most), any(colour for _, colour in found)


def _has_colour(frame: Frame) -> bool:
    if frame.pixels.ndim == 2:
        return False
    difference = cv2.absdiff(frame.rgb, Frame(frame.luma).rgb)
    return bool(max(cv2.mean(difference)) > GREY_TOLERANCE)
