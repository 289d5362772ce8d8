"""Opening a file by its first bytes, whatever its name."""

import os
import re
from collections.abc import Callable
from importlib import import_module
from typing import BinaryIO

from evenblur.errors import NoFileError, TooLargeError, UnsupportedFormatError
from evenblur.media.containers import CONTAINERS
from evenblur.media.media import Media, decoding, unsupported

__all__ = ["HEAD_BYTES", "SUFFIXES", "Media", "is_streamed", "load_readers", "open_media"]

STILL_SUFFIXES = (
    ".jpg .jpeg .jpe .jfif .png .apng .tif .tiff .webp .bmp .gif .avif .heic .heif .hif"
)
VIDEO_SUFFIXES = ".mp4 .m4v .mov .avi .mkv .webm .ts .mts .m2ts .mpg .mpeg .mxf .dv"
SUFFIXES = frozenset(f"{STILL_SUFFIXES} {VIDEO_SUFFIXES} .dcm .dicom".split())

HEAD_BYTES = 1024

# The first signature that matches wins. A reader is imported when its format is first met.
FORMATS = (
    # A DICOM preamble may hold another format's header.
    ("DICOM", rb".{128}DICM", "dicom.open_dicom"),
    ("JPEG", rb"\xff\xd8\xff", "jpeg.JpegMedia"),
    ("PNG", rb"\x89PNG", "png.open_png"),
    ("TIFF", rb"II[*+]\0|MM\0[*+]", "tiff.TiffMedia"),
    ("WebP", rb"RIFF....WEBP", "pillow.WebpMedia"),
    ("GIF", rb"GIF8[79]a", "pillow.GifMedia"),
    ("BMP", rb"BM.{12}.\0\0\0", "bmp.open_bmp"),
    ("AVIF", rb"....ftyp(....){0,8}avi[fs]", "heif.AvifMedia"),
    ("HEIC", rb"....ftyp(hei[cxms]|hev[cxms]|m[is]f1)", "heif.HeicMedia"),
    *((each.name, each.signature, "video.VideoMedia") for each in CONTAINERS),
    # With no preamble, DICOM starts at an early element of group 2 or 8.
    ("DICOM", rb"(DICM)?[\x02\x08]\0[\0-\x20]\0([A-Z]{2}|.\0\0\0)", "dicom.open_dicom"),
)
STREAMED = {"DICOM", "TIFF", *(each.name for each in CONTAINERS)}
FOREIGN_FORMATS = {
    "JPEG 2000 outside DICOM": rb"\0\0\0\x0cjP  |\xff\x4f\xff\x51",
    "JPEG XL": rb"\0\0\0\x0cJXL |\xff\x0a",
    "OpenEXR": rb"v/1\x01",
    "PDF": rb"%PDF",
    "Photoshop files": rb"8BPS",
    "PNM": rb"P[1-7]\s",
    "SVG": rb".*<svg",
    "WMV": rb"\x30\x26\xb2\x75",
    "ZIP archives": rb"PK\x03\x04",
    "playlists": rb"#EXTM3U|ffconcat",
}


def open_media(file: BinaryIO, *, max_pixels: int, max_bytes: int | None = None) -> Media:
    """Read the headers of a seekable file, which must stay open while frames are taken.

    `max_bytes` limits the formats that are decoded from memory, which are all but `STREAMED`.
    Here and in the result, a fault of the file raises an `EvenblurError`; a failing disk raises
    its `OSError`, and a lack of memory `MemoryError`.
    """
    file.seek(0)
    head = file.read(HEAD_BYTES)
    if not head:
        raise NoFileError("The file is empty. Send an image or a video.")
    for format, signature, reader in FORMATS:
        if re.match(signature, head, re.DOTALL):
            if max_bytes and format not in STREAMED and file.seek(0, os.SEEK_END) > max_bytes:
                raise TooLargeError(
                    f"This {format} file is over the limit of {max_bytes:,} bytes for a still. "
                    "Scale it down, or raise EVENBLUR_MAX_FILE_BYTES."
                )
            open_format = _load(reader)
            with decoding(format):
                return open_format(file, max_pixels)
    for format, signature in FOREIGN_FORMATS.items():
        if re.match(signature, head, re.DOTALL):
            raise unsupported(format)
    raise UnsupportedFormatError(
        "This is no format that evenblur reads. Send JPEG, PNG, TIFF, WebP, BMP, GIF, AVIF, HEIC, "
        "DICOM, or video in MP4, MOV, AVI, MKV, MXF, DV or MPEG-TS."
    )


def is_streamed(head: bytes) -> bool:
    """Whether a file that starts with these `HEAD_BYTES` is read a frame at a time."""
    formats = (format for format, signature, _ in FORMATS if re.match(signature, head, re.DOTALL))
    return next(formats, None) in STREAMED


def load_readers() -> None:
    """Import every decoder now, so that no request waits half a second for one."""
    for _, _, reader in FORMATS:
        _load(reader)


def _load(reader: str) -> Callable[[BinaryIO, int], Media]:
    module, name = reader.split(".")
    return getattr(import_module(f"evenblur.media.{module}"), name)
