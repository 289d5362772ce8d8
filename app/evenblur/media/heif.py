"""HEIC and AVIF, at 8, 10 or 12 bits."""

import re
import struct
from collections.abc import Iterator
from typing import BinaryIO

import imagecodecs
import numpy as np
import pi_heif

from evenblur.media.frame import Frame
from evenblur.media.levels import to_frame
from evenblur.media.media import Media, too_large
from evenblur.media.orientation import exif_orientation
from evenblur.media.pillow import PillowMedia

pi_heif.options.DECODE_THREADS = 1
pi_heif.options.THUMBNAILS = pi_heif.options.DEPTH_IMAGES = pi_heif.options.AUX_IMAGES = False

SIZE_BOX = re.compile(rb"\0\0\0\x14ispe\0\0\0\0(.{8})", re.DOTALL)
SIZE_BOX_REACH = 1 << 16  # bytes from the start
AV1_CONFIGURATION = b"av1C"
HIGH_DEPTH_FLAG, TWELVE_BITS_FLAG = 0x40, 0x20


class HeicMedia(Media):
    """libheif turns the picture upright itself. The primary picture is frame 0."""

    format = "HEIC"

    def __init__(self, file: BinaryIO, max_pixels: int) -> None:
        super().__init__(file, max_pixels)
        _check_sizes(file, max_pixels)
        images = self._open()
        largest = max(images, key=lambda image: image.size[0] * image.size[1])
        width, height = largest.size
        self._declare(width, height, 8 if largest.info["bit_depth"] > 8 else 4)
        self._count = len(images)

    def _open(self) -> list[pi_heif.HeifImage]:
        """Opened afresh for each frame, because an image keeps its pixels."""
        images = pi_heif.open_heif(self._read(), convert_hdr_to_8bit=False, hdr_to_16bit=False)
        return sorted(images, key=lambda image: not image.info["primary"])

    def _decode(self, index: int) -> Frame:
        image = self._open()[index]
        samples = np.array(image)[:, : image.size[0]]
        return to_frame(samples, depth=image.info["bit_depth"])


class AvifMedia(PillowMedia):
    """Pillow reads the headers and 8-bit pictures; it would round deeper ones to 8 bits."""

    format = "AVIF"
    bytes_per_pixel = 8

    def __init__(self, file: BinaryIO, max_pixels: int) -> None:
        _check_sizes(file, max_pixels)
        super().__init__(file, max_pixels)

    def _advance(self, index: int) -> Iterator[None]:
        """libavif finds a frame itself, from the key frame before it."""
        self._image.seek(index)
        return iter(())

    def _decode(self, index: int) -> Frame:
        data = self._read()
        flags = data[data.index(AV1_CONFIGURATION) + 6]
        if not flags & HIGH_DEPTH_FLAG:
            return super()._decode(index)
        return to_frame(
            imagecodecs.avif_decode(data, index if self.count > 1 else None, numthreads=1),
            depth=12 if flags & TWELVE_BITS_FLAG else 10,
            orientation=exif_orientation(self._image.info.get("exif")),
        )


def _check_sizes(file: BinaryIO, max_pixels: int) -> None:
    """Check the size first, since the libraries report a picture over their limits as damaged."""
    file.seek(0)
    for size in SIZE_BOX.findall(file.read(SIZE_BOX_REACH)):
        width, height = struct.unpack(">II", size)
        if width * height > max_pixels:
            raise too_large(max_pixels, f"{width}×{height} pixels")
