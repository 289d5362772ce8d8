"""Frames to bytes, with their size, colour, alpha and precision, and no metadata."""

import io
import struct

import cv2
import numpy as np
import simplejpeg
from isal import isal_zlib

from evenblur.defaults import ImageFormat
from evenblur.errors import BadParameterError, is_out_of_memory
from evenblur.media import png
from evenblur.media.frame import Frame
from evenblur.media.levels import to_samples

JPEG_QUALITY = 95
JPEG_MAX_SIDE = 65_500
MEDIA_TYPES = {"png": "image/png", "tiff": "image/tiff", "jpeg": "image/jpeg"}
PNG_UP_FILTER = 2


def encode(frame: Frame, format: ImageFormat) -> bytes:
    try:
        return ENCODERS[format](frame)
    except Exception as error:
        if is_out_of_memory(error):
            raise MemoryError("There is not enough memory to encode the picture.") from None
        raise


def _png(frame: Frame) -> bytes:
    samples = to_samples(frame)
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
            *(_chunk(b"sBIT", bytes([frame.depth] * channels)) if frame.depth > 8 else ()),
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

    samples = to_samples(frame)
    channels = samples.size // (frame.width * frame.height)
    white = (MAX_SAMPLE_VALUE_TAG, "H", channels, [65535] * channels, True)
    file = io.BytesIO()
    tifffile.imwrite(
        file,
        samples,
        photometric="minisblack" if frame.pixels.ndim == 2 else "rgb",
        planarconfig="contig" if channels > 1 else None,
        extrasamples=None if frame.alpha is None else ["unassalpha"],
        extratags=[white] if frame.depth > 8 else [],
        metadata=None,
        software=False,
    )
    return file.getvalue()


def _jpeg(frame: Frame) -> bytes:
    """JPEG's readers take only 8 bits and no alpha, so a transparent picture is laid on white."""
    if max(frame.width, frame.height) > JPEG_MAX_SIDE:
        raise BadParameterError(f"A JPEG is at most {JPEG_MAX_SIDE} pixels a side. Use PNG.")
    pixels = frame.luma[..., None] if frame.pixels.ndim == 2 else frame.rgb
    if frame.opacity is not None:
        opacity = cv2.merge([frame.opacity] * pixels.shape[2])
        pixels = ~cv2.multiply(~pixels, opacity, scale=1 / 255).reshape(pixels.shape)
    if frame.pixels.ndim == 2:
        return simplejpeg.encode_jpeg(pixels, JPEG_QUALITY, "GRAY", fastdct=False)
    return simplejpeg.encode_jpeg(pixels, JPEG_QUALITY, "RGB", "420", fastdct=False)


ENCODERS = {"png": _png, "tiff": _tiff, "jpeg": _jpeg}
