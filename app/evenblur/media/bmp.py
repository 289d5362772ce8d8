"""BMP."""

import struct
from typing import BinaryIO

import imagecodecs

from evenblur.media.frame import Frame
from evenblur.media.levels import to_frame
from evenblur.media.media import Media, unsupported
from evenblur.media.pillow import PillowMedia

HEADER_WITH_ALPHA = 56  # bytes; a shorter header has no mask for it


class BmpMedia(PillowMedia):
    format = "BMP"


class BitFieldBmpMedia(Media):
    """Channels at any bit positions. Pillow reads only the common ones."""

    format = "BMP"

    def __init__(self, file: BinaryIO, max_pixels: int) -> None:
        super().__init__(file, max_pixels)
        header_size, width, height = struct.unpack("<Iii", self._read(14, 12))
        self._channels = 4 if header_size >= HEADER_WITH_ALPHA else 3
        self._declare(width, abs(height), 4)

    def _decode(self, index: int) -> Frame:
        return to_frame(imagecodecs.bmp_decode(self._read())[..., : self._channels])


def open_bmp(file: BinaryIO, max_pixels: int) -> Media:
    try:
        return BmpMedia(file, max_pixels)
    except OSError as error:
        if str(error).startswith("Unsupported BMP bitfields"):
            return BitFieldBmpMedia(file, max_pixels)
        if str(error).startswith("Unsupported BMP"):
            raise unsupported("BMP with this compression, header or pixel depth") from None
        raise
