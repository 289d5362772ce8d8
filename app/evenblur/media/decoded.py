"""Pictures that a Python caller has decoded already: arrays and PIL images."""

import cv2
import numpy as np
from PIL import Image

from evenblur.arrays import Array
from evenblur.errors import BadParameterError
from evenblur.media.frame import Frame
from evenblur.media.levels import to_frame
from evenblur.media.media import Media, decoding
from evenblur.media.pillow import image_to_frame

OVERSHOOT = 0.25  # Resampling takes floats a little beyond 0 and 1. So much is clipped.


class DecodedMedia(Media):
    """One frame, with no file behind it."""

    format = "decoded"

    def __init__(self, frame: Frame) -> None:
        self._frame = frame
        self.width, self.height = frame.width, frame.height
        self.bytes_per_pixel = frame.pixels[0, 0].nbytes

    def _decode(self, index: int) -> Frame:
        return self._frame


def open_array(array: Array) -> Media:
    """A contiguous grey or RGB array of integers is used in place, and is never written to."""
    if not array.size or not (array.ndim == 2 or (array.ndim == 3 and array.shape[2] <= 4)):
        raise BadParameterError(
            f"An array of shape {array.shape} is not a picture. Give (rows, columns), or "
            "(rows, columns, channels) with 1 to 4 channels."
        )
    if array.dtype.kind == "f":
        return DecodedMedia(to_frame(_to_16_bits(array), depth=16))
    if array.dtype.kind != "u" or array.itemsize > 2:
        raise BadParameterError(
            f"An array of {array.dtype} has no known white. "
            "Give uint8, uint16, or floats of 0 to 1."
        )
    return DecodedMedia(to_frame(array))


def open_pil_image(image: Image.Image) -> Media:
    if not image.width or not image.height:
        raise BadParameterError("This image has no pixels.")
    with decoding(image.format or "image", image.width * image.height):  # Pillow decodes on demand.
        return DecodedMedia(image_to_frame(image))


def _to_16_bits(array: Array) -> Array:
    low, high = array.min(), array.max()
    if not -OVERSHOOT <= low <= high <= 1 + OVERSHOOT:
        raise BadParameterError(
            f"Floats must lie from 0 to 1, and these run from {low:g} to {high:g}. Scale them, or "
            "convert them to uint8."
        )
    values = np.ascontiguousarray(array, np.float32)
    return cv2.addWeighted(values, 65535, values, 0, 0, dtype=cv2.CV_16U)
