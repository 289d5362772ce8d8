"""The formats that Pillow reads without loss: GIF, WebP, animated PNG and most BMP."""

import struct
from collections.abc import Iterator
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
WEBP_HEADER_BYTES = 30
CANVAS_BYTES = 12  # a pixel, in the three RGBA canvases that an animation is put together on


def open_image(file: BinaryIO, format: str, max_pixels: int) -> Image.Image:
    # Pillow refuses twice its own limit, which is global, so that is raised only if it must be.
    # It stays as a backstop for a GIF's later frames.
    if Image.MAX_IMAGE_PIXELS and max_pixels > 2 * Image.MAX_IMAGE_PIXELS:
        Image.MAX_IMAGE_PIXELS = max_pixels
    try:
        return Image.open(file, formats=[format.upper()])
    except Image.DecompressionBombError:
        raise too_large(max_pixels, "too large") from None


def image_to_frame(image: Image.Image) -> Frame:
    """The current frame of a PIL image of any mode, turned upright."""
    if not image.mode.startswith(("I", "F")):  # Converting these deep modes would clip them.
        grey = image.mode in ("1", "L", "LA", "La")
        image = image.convert(("L" if grey else "RGB") + "A" * image.has_transparency_data)
    return to_frame(np.array(image), orientation=exif_orientation(image.info.get("exif")))


class PillowMedia(Media):
    bytes_per_pixel = 4

    def __init__(self, file: BinaryIO, max_pixels: int) -> None:
        super().__init__(file, max_pixels)
        self._image = open_image(file, self.format, max_pixels)
        self._declare(*self._image.size, self.bytes_per_pixel)

    @lazy
    def count(self) -> int:
        with self._decoding():
            return getattr(self._image, "n_frames", 1)

    def _advance(self, index: int) -> Iterator[None]:
        """A frame of an animation is painted over the ones before it."""
        image = self._image
        for number in range(image.tell() if image.tell() <= index else 0, index + 1):
            image.seek(number)
            self._grow(*image.size, self.bytes_per_pixel, self.decoder_bytes_per_pixel)
            if number < index:
                image.load()
                yield

    def _decode(self, index: int) -> Frame:
        return image_to_frame(self._image)


class GifMedia(PillowMedia):
    format = "GIF"
    decoder_bytes_per_pixel = CANVAS_BYTES

    def __init__(self, file: BinaryIO, max_pixels: int) -> None:
        super().__init__(file, max_pixels)
        if GIF_TRAILER not in self._read(max(self._file_size - GIF_TRAILER_REACH, 0)):
            raise cut_short(self.format)


class WebpMedia(PillowMedia):
    format = "WebP"
    decoder_bytes_per_pixel = CANVAS_BYTES

    def __init__(self, file: BinaryIO, max_pixels: int) -> None:
        # libwebp allocates its canvases as it opens the file, before Pillow tells their size.
        file.seek(0)
        width, height = _webp_size(file.read(WEBP_HEADER_BYTES))
        if width * height > max_pixels:
            raise too_large(max_pixels, f"{width}×{height} pixels")
        with decoding(self.format, width * height):
            super().__init__(file, max_pixels)


def _webp_size(header: bytes) -> tuple[int, int]:
    """From the first chunk, which is extended, lossless or lossy (RFC 9649)."""
    if header[12:16] == b"VP8X":
        height, width = divmod(int.from_bytes(header[24:30], "little"), 1 << 24)
        return width + 1, height + 1
    if header[12:16] == b"VP8L":
        height, width = divmod(int.from_bytes(header[21:25], "little") % (1 << 28), 1 << 14)
        return width + 1, height + 1
    width, height = struct.unpack("<HH", header[26:30])
    return width % (1 << 14), height % (1 << 14)


class AnimatedPngMedia(PillowMedia):
    format = "PNG"
    decoder_bytes_per_pixel = CANVAS_BYTES
