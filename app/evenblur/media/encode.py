"""Frames to bytes, with their size, colour, alpha and bit depth, and no metadata."""

import io
import struct

import cv2
import numpy as np
import simplejpeg
from isal import isal_zlib

from evenblur.arrays import Array
from evenblur.defaults import ImageFormat
from evenblur.errors import BadParameterError
from evenblur.media import png
from evenblur.media.frame import Frame
from evenblur.media.levels import least_depth, rescale

JPEG_QUALITY = 95
JPEG_MAX_SIDE = 65_500
MEDIA_TYPES = {"png": "image/png", "tiff": "image/tiff", "jpeg": "image/jpeg"}
PNG_UP_FILTER = 2


def encode(frame: Frame, format: ImageFormat) -> bytes:
    return ENCODERS[format](frame)


def _png(frame: Frame) -> bytes:
    samples, depth = _samples(frame), _depth_to_declare(frame)
    if depth and png.declared_depth(samples, depth) != depth:
        samples = _samples(frame, depth=16)
    channels = samples.size // (frame.width * frame.height)
    rows = samples.astype(samples.dtype.newbyteorder(">"), copy=False).view(np.uint8)
    rows = rows.reshape(frame.height, -1)
    filtered = np.empty((frame.height, 1 + rows.shape[1]), np.uint8)
    filtered[:, 0] = PNG_UP_FILTER
    filtered[0, 1:] = rows[0]
    np.subtract(rows[1:], rows[:-1], out=filtered[1:, 1:])
    bits, colour_type = 8 * samples.itemsize, png.COLOUR_TYPES[channels]
    header = struct.pack(">IIBB3x", frame.width, frame.height, bits, colour_type)
    return b"".join(
        [
            png.SIGNATURE,
            *_chunk(b"IHDR", header),
            *(_chunk(b"sBIT", bytes([depth] * channels)) if depth else ()),
            *_chunk(b"IDAT", isal_zlib.compress(filtered, 1)),
            *_chunk(b"IEND", b""),
        ]
    )


def _chunk(name: bytes, body: bytes) -> tuple[bytes, ...]:
    checksum = isal_zlib.crc32(body, isal_zlib.crc32(name))
    return len(body).to_bytes(4), name, body, checksum.to_bytes(4)


def _tiff(frame: Frame) -> bytes:
    import tifffile

    from evenblur.media.tiff import MAX_SAMPLE_VALUE_TAG

    samples, depth = _samples(frame), _depth_to_declare(frame)
    channels = samples.size // (frame.width * frame.height)
    white = (MAX_SAMPLE_VALUE_TAG, "H", channels, [2**frame.depth - 1] * channels, True)
    file = io.BytesIO()
    tifffile.imwrite(
        file,
        samples,
        photometric="minisblack" if frame.pixels.ndim == 2 else "rgb",
        planarconfig="contig" if channels > 1 else None,
        extrasamples=None if frame.alpha is None else ["unassalpha"],
        extratags=[white] if depth else [],
        metadata=None,
        software=False,
    )
    return file.getvalue()


def _jpeg(frame: Frame) -> bytes:
    """8 bits and no alpha, which is all that JPEG's readers take."""
    if max(frame.width, frame.height) > JPEG_MAX_SIDE:
        raise BadParameterError(f"A JPEG is at most {JPEG_MAX_SIDE} pixels a side. Use PNG.")
    if frame.pixels.ndim == 2:
        return simplejpeg.encode_jpeg(frame.luma[..., None], JPEG_QUALITY, "GRAY", fastdct=False)
    return simplejpeg.encode_jpeg(frame.rgb, JPEG_QUALITY, "RGB", "420", fastdct=False)


def _samples(frame: Frame, depth: int | None = None) -> Array:
    """Colour keeps its values. Alpha fills its type, or viewers would see through the picture."""
    pixels = np.ascontiguousarray(rescale(frame.pixels, frame.depth, depth or frame.depth))
    if frame.alpha is None:
        return pixels
    return cv2.merge([pixels, rescale(frame.alpha, frame.depth, 8 * pixels.itemsize)])


def _depth_to_declare(frame: Frame) -> int | None:
    """Only where the values alone would be read at another depth."""
    return frame.depth if frame.depth > 8 and least_depth(frame.pixels) != frame.depth else None


ENCODERS = {"png": _png, "tiff": _tiff, "jpeg": _jpeg}
