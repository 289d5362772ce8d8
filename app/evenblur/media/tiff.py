"""TIFF, a page at a time."""

import math
from typing import BinaryIO

import cv2
import numpy as np
import tifffile
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC, TiffPage

from evenblur.arrays import Array
from evenblur.errors import TooLargeError
from evenblur.media.embedded import check_embedded
from evenblur.media.file_view import file_view
from evenblur.media.frame import Frame
from evenblur.media.levels import cmyk_to_rgb, palette_to_bytes, to_frame, ycbcr_to_rgb
from evenblur.media.media import Media, cut_short, damaged, unsupported
from evenblur.media.orientation import ORIENTATION_TAG, UPRIGHT

MAX_CHANNELS = 5
MAX_PAGES = 20_000
PHOTOMETRIC_TAG, MAX_SAMPLE_VALUE_TAG = 262, 281
COMPRESSION_NAMES = {each.value: each.name for each in COMPRESSION}
# These store a whole picture, with a size of its own, in each strip or tile.
EMBEDDING = {"JPEG", "JPEG2000", "APERIO_JP2000_RGB", "PNG", "WEBP"}
PLAIN = {"NONE", "LZW", "PACKBITS", "DEFLATE", "ADOBE_DEFLATE", "ZSTD", "LZMA"}
FAX = {"CCITTRLE", "CCITTFAX3", "CCITTFAX4"}
CHANNELS: dict[int, int] = {
    PHOTOMETRIC.MINISWHITE: 1,
    PHOTOMETRIC.MINISBLACK: 1,
    PHOTOMETRIC.PALETTE: 1,
    PHOTOMETRIC.RGB: 3,
    PHOTOMETRIC.YCBCR: 3,
    PHOTOMETRIC.CIELAB: 3,
    PHOTOMETRIC.SEPARATED: 4,
}


class TiffMedia(Media):
    format = "TIFF"

    def __init__(self, file: BinaryIO, max_pixels: int) -> None:
        super().__init__(file, max_pixels)
        # With no name and these flags off, no dialect is parsed, nor a companion file sought.
        nameless = file_view(file, [(0, self._file_size)])
        self._tiff = tifffile.TiffFile(nameless, is_lsm=False, is_ndpi=False, is_ome=False)
        self._pages: list[int] = []
        self.width = self.height = self.bytes_per_pixel = 0
        offsets = set()
        for number, page in enumerate(each.aspage() for each in self._tiff.pages):
            if page.offset in offsets:
                raise damaged(self.format, "lists its pages in a loop")
            offsets.add(page.offset)
            if number == MAX_PAGES:
                raise TooLargeError(f"This TIFF has over {MAX_PAGES:,} pages. Split it.")
            if number == 0 or not (page.is_reduced or page.is_mask):
                self._check_page(page)
                self._pages.append(number)
        self._count = len(self._pages)
        # tifffile ends the list of pages, and says nothing, at one that lies beyond the file's end.
        if any(self._read(self._tiff.pages.next_page_offset or 0, self._tiff.tiff.offsetsize)):
            raise cut_short(self.format)

    def _check_page(self, page: TiffPage) -> None:
        width, height = page.imagewidth, page.imagelength
        self._check_size(width, height)
        if page.is_tiled:
            self._check_size(page.tilewidth, page.tilelength * page.tiledepth)
        if encoding := _exotic(page):
            raise unsupported(f"TIFF with {encoding}")
        channels = 3 if page.photometric == PHOTOMETRIC.PALETTE else page.samplesperpixel
        size = channels * np.dtype(page.dtype).itemsize
        if width * height * size > self.width * self.height * self.bytes_per_pixel:
            self._declare(width, height, size)

    def _decode(self, index: int) -> Frame:
        page = self._tiff.pages[self._pages[index]].aspage()
        self._check_segments(page)
        # The shape is (planes, depth, rows, columns, interleaved samples).
        stored = page.asarray(squeeze=False, maxworkers=1)[:, 0]
        samples = stored[0] if len(stored) == 1 else np.moveaxis(stored[..., 0], 0, -1)
        palette = page.photometric == PHOTOMETRIC.PALETTE
        return to_frame(
            _look_up(page, samples) if palette else _colours(page, samples),
            depth=None if palette else _declared_depth(page),
            orientation=int(page.tags.valueof(ORIENTATION_TAG, UPRIGHT)),
            inverted=page.tags.valueof(PHOTOMETRIC_TAG) == PHOTOMETRIC.MINISWHITE,
        )

    def _check_segments(self, page: TiffPage) -> None:
        """tifffile would fill a missing strip with black, and trust an embedded picture's size."""
        segments = list(zip(page.dataoffsets, page.databytecounts, strict=True))
        if len(segments) < math.prod(page.chunked):
            raise cut_short(self.format)
        self._check_compressed_size(sum(page.databytecounts))
        for start, size in segments:
            if start + size > self._file_size or not (size or page.is_tiled):
                raise cut_short(self.format)
            if size and _compression(page) in EMBEDDING:
                check_embedded(self._read(start, size), math.prod(page.chunks), self.format)


def _compression(page: TiffPage) -> str:
    """tifffile gives a bare number for an unknown compression, and for a tag that is left out."""
    return COMPRESSION_NAMES.get(page.compression, str(page.compression))


def _exotic(page: TiffPage) -> str | None:
    compression = _compression(page)
    if compression not in EMBEDDING | PLAIN | FAX:
        return f"the compression {compression}"
    if page.photometric not in CHANNELS:
        return f"the colour space {getattr(page.photometric, 'name', page.photometric)}"
    if page.is_subsampled and compression != "JPEG":
        return "subsampled YCbCr outside JPEG"
    if page.dtype is None or page.dtype.kind not in "buif":
        return f"samples of format {int(page.sampleformat)} and {page.bitspersample} bits"
    if not CHANNELS[page.photometric] <= page.samplesperpixel <= MAX_CHANNELS:
        return f"{page.samplesperpixel} channels"
    if page.photometric == PHOTOMETRIC.CIELAB and page.dtype != np.uint8:
        return "CIELAB of more than 8 bits"
    return "volumes" if page.imagedepth > 1 else None


def _declared_depth(page: TiffPage) -> int | None:
    if page.bitspersample != 16:
        return int(np.max(page.bitspersample))
    white = int(np.max(page.tags.valueof(MAX_SAMPLE_VALUE_TAG, 0)))
    return white.bit_length() if white > 255 and white & (white + 1) == 0 else None


def _look_up(page: TiffPage, samples: Array) -> Array:
    return palette_to_bytes(np.asarray(page.colormap).T)[samples[..., 0]]


def _colours(page: TiffPage, samples: Array) -> Array:
    """Grey or RGB, then alpha if there is one."""
    channels = CHANNELS[page.photometric]
    if channels == 1 and samples.shape[2] >= 3 and not any(page.extrasamples[:1]):
        channels = 3  # libraries that save an array often call RGB "grey with two extras"
    colours = samples[..., :channels]
    if page.photometric == PHOTOMETRIC.SEPARATED:
        colours = cmyk_to_rgb(colours)
    elif page.photometric == PHOTOMETRIC.CIELAB:
        colours = cv2.cvtColor(colours ^ np.array([0, 128, 128], np.uint8), cv2.COLOR_Lab2RGB)
    elif page.photometric == PHOTOMETRIC.YCBCR and page.compression != COMPRESSION.JPEG:
        colours = ycbcr_to_rgb(colours, page.bitspersample)
    # OpenCV writes RGBA without declaring what the fourth sample is.
    extra = page.extrasamples[0] if page.extrasamples else EXTRASAMPLE.UNASSALPHA
    if samples.shape[2] == channels or extra == EXTRASAMPLE.UNSPECIFIED:
        return colours
    alpha = samples[..., channels : channels + 1]
    if extra == EXTRASAMPLE.ASSOCALPHA and alpha.dtype.kind == "u":
        divisor = np.repeat(alpha, colours.shape[2], axis=2)
        straight = cv2.divide(colours, divisor, scale=np.iinfo(alpha.dtype).max)
        colours = straight.reshape(colours.shape)
    return np.concatenate([colours, alpha], axis=2)
