"""The formats that Pillow reads without loss: GIF, WebP, animated PNG and most BMP."""

from typing import BinaryIO

import numpy as np
from PIL import Image

from evenblur.lazy import lazy
from evenblur.media.frame import Frame
from evenblur.media.levels import to_frame
from evenblur.media.media import Media, cut_short, decoding, too_large
from evenblur.media.orientation import exif_orientation

GIF_TRAILER = b"\0;"
GIF_TRAILER_REACH = 256  # bytes from the end; some writers append a few


def open_image(file: BinaryIO, format: str, max_pixels: int) -> Image.Image:
    # Pillow's own limit is global. It stays as a backstop, for a GIF's later frames.
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS or 0, max_pixels)
    try:
        return Image.open(file, formats=[format.upper()])
    except Image.DecompressionBombError:
        raise too_large(max_pixels, "too large") from None


class PillowMedia(Media):
    bytes_per_pixel = 4

    def __init__(self, file: BinaryIO, max_pixels: int) -> None:
        super().__init__(file, max_pixels)
        self._image = open_image(file, self.format, max_pixels)
        self._declare(*self._image.size, self.bytes_per_pixel)

    @lazy
    def count(self) -> int:
        with decoding(self.format):
            return getattr(self._image, "n_frames", 1)

    def _decode(self, index: int) -> Frame:
        image = self._image
        image.seek(index)
        self._check_size(*image.size)
        if image.mode != "I;16":
            grey = image.mode in ("1", "L", "LA")
            image = image.convert(("L" if grey else "RGB") + "A" * image.has_transparency_data)
        return to_frame(np.array(image), orientation=exif_orientation(image.info.get("exif")))


class GifMedia(PillowMedia):
    format = "GIF"

    def __init__(self, file: BinaryIO, max_pixels: int) -> None:
        super().__init__(file, max_pixels)
        if GIF_TRAILER not in self._read(max(self._file_size - GIF_TRAILER_REACH, 0)):
            raise cut_short(self.format)


class WebpMedia(PillowMedia):
    format = "WebP"


class AnimatedPngMedia(PillowMedia):
    format = "PNG"
