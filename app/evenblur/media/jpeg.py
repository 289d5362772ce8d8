"""JPEG, with its luma decoded alone."""

import io
import math
import struct
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import BinaryIO

import numpy as np
import simplejpeg

from evenblur.arrays import Array
from evenblur.media.frame import Frame, LazyFrame
from evenblur.media.levels import cmyk_to_rgb, to_frame
from evenblur.media.media import Media, cut_short, damaged, decoding, unsupported
from evenblur.media.orientation import exif_orientation, upright, upright_size

START_OF_SCAN, END_OF_IMAGE = b"\xff\xda", b"\xff\xd9"
APP0, APP1, APP14 = 0xE0, 0xE1, 0xEE
PROGRESSIVE = {0xC2, 0xCA}
LOSSY = {0xC0, 0xC1, 0xC9, *PROGRESSIVE}
LOSSLESS, JPEG_LS = 0xC3, 0xF7
EXOTIC = {
    **dict.fromkeys((0xC5, 0xC6, 0xC7, 0xCD, 0xCE, 0xCF, 0xDE), "hierarchical JPEG"),
    0xCB: "arithmetic-coded lossless JPEG",
}
MAX_MARKERS = 20_000
# Each scan of a progressive file costs a pass over the picture; encoders write about ten.
MAX_SCANS = 100
# An Adobe segment that says "the components are R, G and B".
RGB_SEGMENT = b"\xff\xee\x00\x0eAdobe\x00\x64\x00\x00\x00\x00\x00"
FILLER = b"\x55" * 1024
# libjpeg's warnings after which it goes on with pixels that it made up.
LOST_PIXELS = ("premature end", "bad huffman", "bad arithmetic", "instead of rst", "progression")


@dataclass(frozen=True)
class JpegHeader:
    process: int
    depth: int
    height: int
    width: int
    components: int
    subsampled: bool
    names_colour_space: bool
    exif: bytes | None
    scan_start: int


class JpegMedia(Media):
    format = "JPEG"

    def __init__(self, file: BinaryIO, max_pixels: int) -> None:
        super().__init__(file, max_pixels)
        self._header = header = read_header(file)
        self._declare(header.width, header.height, header.components * math.ceil(header.depth / 8))

    def _decode(self, index: int) -> Frame:
        return decode_frame(self._read(), self._header, exif_orientation(self._header.exif))


def read_header(file: BinaryIO) -> JpegHeader:
    """Walk the segments up to the first scan. No library does so for every depth and process."""
    file.seek(2)
    process, fields, exif, named = None, b"", None, False
    for _ in range(MAX_MARKERS):
        marker = file.read(4)
        if len(marker) < 4:
            raise cut_short("JPEG")
        lead, kind, length = struct.unpack(">BBH", marker)
        if lead != 0xFF or kind in (0x00, 0xFF):  # padding between segments
            file.seek(-3, io.SEEK_CUR)
            continue
        body = file.read(max(length - 2, 0))
        if kind in EXOTIC:
            raise unsupported(EXOTIC[kind])
        if process is None and (kind in LOSSY or kind in (LOSSLESS, JPEG_LS)):
            process, fields = kind, body
        elif kind == APP1 and exif is None and body.startswith(b"Exif\0"):
            exif = body
        elif kind in (APP0, APP14):
            named |= body.startswith((b"JFIF", b"Adobe"))
        elif marker.startswith(START_OF_SCAN) and process is not None:
            depth, height, width, components = struct.unpack_from(">BHHB", fields)
            if components not in (1, 3, 4):
                raise unsupported(f"JPEG with {components} components")
            subsampled = len(set(fields[7::3])) > 1
            return JpegHeader(
                process, depth, height, width, components, subsampled, named, exif, file.tell()
            )
    raise damaged("JPEG", "holds no picture")


def decode_frame(data: bytes, header: JpegHeader, orientation: int) -> Frame:
    if header.process not in LOSSY or header.depth != 8:
        return to_frame(decode_samples(data, header), depth=header.depth, orientation=orientation)
    if header.process in PROGRESSIVE:
        end = data.find(END_OF_IMAGE, header.scan_start)
        if data.count(START_OF_SCAN, header.scan_start, end) > MAX_SCANS:
            raise unsupported(f"progressive JPEG with more than {MAX_SCANS} scans")

    def decode(colour_space: str) -> Array:
        with decoding("JPEG", header.width * header.height):
            return upright(_decode_8_bits(data, header, colour_space), orientation)

    if header.components != 3:
        return Frame(decode("GRAY" if header.components == 1 else "RGB"))
    size = upright_size(header.width, header.height, orientation)
    return LazyFrame(*size, lambda: decode("GRAY"), lambda: decode("RGB"))


def decode_samples(data: bytes, header: JpegHeader) -> Array:
    """The kinds that only medicine and science use: 12-bit, lossless and JPEG-LS."""
    import imagecodecs

    if header.process == JPEG_LS:
        return imagecodecs.jpegls_decode(data)
    # Lossless components come as they are stored, whatever a JFIF segment says of them.
    space = "RGB" if header.process == LOSSLESS and header.components == 3 else None
    decode = partial(imagecodecs.jpeg8_decode, colorspace=space, outcolorspace=space)
    return _unless_cut(decode, data, header)


def _decode_8_bits(data: bytes, header: JpegHeader, colour_space: str) -> Array:
    """TurboJPEG is the one decoder that reports lost pixels, but it stops at any oddity."""
    try:
        if header.components == 4:  # inks are stored inverted, as Photoshop began
            return cmyk_to_rgb(~simplejpeg.decode_jpeg(data, "CMYK", strict=True))
        pixels = simplejpeg.decode_jpeg(data, colour_space, strict=True)
        return pixels[..., 0] if colour_space == "GRAY" else pixels
    except ValueError as error:
        if any(sign in str(error).lower() for sign in LOST_PIXELS):
            raise
    # Rare subsampling, or a harmless oddity such as the padding that webcams write.
    from evenblur.media.pillow import open_image

    def by_pillow(data: bytes) -> Array:
        mode = "L" if colour_space == "GRAY" else "RGB"
        with open_image(io.BytesIO(data), "JPEG", header.width * header.height) as image:
            image.draft(mode, None)
            return np.array(image.convert(mode))

    return _unless_cut(by_pillow, data, header)


def _unless_cut(decode: Callable[[bytes], Array], data: bytes, header: JpegHeader) -> Array:
    """Decode, and raise for a cut file. These decoders fill its missing part with mid-grey."""
    end = data.find(END_OF_IMAGE, header.scan_start)
    if end < 0:
        raise cut_short("JPEG")
    pixels = decode(data)
    # A whole picture may end in that grey too, but it stays the same if more data follows.
    ends_grey = np.all(pixels[-1, -1] == 2 ** (header.depth - 1))
    if ends_grey and not np.array_equal(pixels, decode(data[:end] + FILLER + data[end:])):
        raise cut_short("JPEG")
    return pixels
