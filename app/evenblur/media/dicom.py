"""DICOM: which reader an instance needs, and the one for stills."""

import io
import math
import re
from contextlib import suppress
from typing import Any, BinaryIO

import imagecodecs
import numpy as np
from pydicom import Dataset, uid
from pydicom.pixels import apply_color_lut, get_decoder

from evenblur.arrays import Array
from evenblur.errors import UnsupportedFormatError
from evenblur.lazy import lazy
from evenblur.media import jpeg
from evenblur.media.dicom_header import (
    UNDEFINED_LENGTH,
    DicomHeader,
    PixelElement,
    inflate,
    read_fragments,
    read_header,
)
from evenblur.media.embedded import check_embedded
from evenblur.media.file_view import Extent, file_view
from evenblur.media.frame import Frame
from evenblur.media.levels import palette_to_bytes, to_frame, ycbcr_to_rgb
from evenblur.media.media import Media, cut_short, damaged, too_large, unsupported
from evenblur.media.orientation import UPRIGHT

CHANNELS = {
    **dict.fromkeys(("MONOCHROME1", "MONOCHROME2", "PALETTE COLOR"), 1),
    **dict.fromkeys(("RGB", "YBR_FULL", "YBR_FULL_422", "YBR_PARTIAL_422"), 3),
    **dict.fromkeys(("YBR_ICT", "YBR_RCT"), 3),
}
# The JPEG 2000 decoder undoes the other two kinds of YBR.
YCBCR = ("YBR_FULL", "YBR_FULL_422", "YBR_PARTIAL_422")
JPEG_SYNTAXES = re.compile(r"1\.2\.840\.10008\.1\.2\.4\.([5-6]\d|70|8[01])")
VIDEO_SYNTAXES = re.compile(r"1\.2\.840\.10008\.1\.2\.4\.10[0-8](\.1)?")
ENCAPSULATED_UNCOMPRESSED = "1.2.840.10008.1.2.1.98"
FRAME_STARTS = (b"\xff\xd8\xff", b"\xff\x4f\xff\x51", b"\0\0\0\x0c")  # JPEG, JPEG 2000, JP2
# What an optional element raises if it is missing or malformed. Viewers then do without it.
BAD_VALUE = (ArithmeticError, AttributeError, IndexError, TypeError, ValueError)


def open_dicom(file: BinaryIO, max_pixels: int) -> Media:
    header = read_header(file)
    if header.pixels is None:
        kind = uid.UID(header.facts.sop_class_uid or "")
        if "Rows" in header.dataset or "Image" in kind.name or not kind.keyword:
            raise damaged("DICOM", "ends before its pixels")
        raise UnsupportedFormatError(f"This DICOM file ({kind.name}) has no pixels. Send an image.")
    media: Media
    if VIDEO_SYNTAXES.fullmatch(header.syntax):
        from evenblur.media.video import VideoMedia

        fragments, whole = read_fragments(file, header.pixels.start, file.seek(0, io.SEEK_END))
        media = VideoMedia(file_view(file, fragments), max_pixels, whole=whole)
    else:
        media = DicomMedia(file, max_pixels, header, header.pixels)
    media.format, media.dicom = "DICOM", header.facts
    return media


class DicomMedia(Media):
    format = "DICOM"

    def __init__(
        self, file: BinaryIO, max_pixels: int, header: DicomHeader, pixels: PixelElement
    ) -> None:
        super().__init__(file, max_pixels)
        self._header, self._pixels, dataset = header, pixels, header.dataset
        self._channels = int(dataset.get("SamplesPerPixel") or 1)
        self._colours = str(dataset.PhotometricInterpretation)
        self._bits = int(dataset.BitsAllocated)
        self._depth = int(dataset.get("BitsStored") or self._bits)
        self._count = int(dataset.get("NumberOfFrames") or 1)
        if self._bits not in (1, 8, 16, 32, 64):
            raise unsupported(f"DICOM with {self._bits} bits allocated to a sample")
        if self._count < 1 or not 0 < self._depth <= self._bits or not 0 < self._channels <= 4:
            raise damaged(self.format, "describes its pixels wrongly")
        channels = 3 if self._colours == "PALETTE COLOR" else self._channels
        self._declare(dataset.Columns, dataset.Rows, channels * max(self._bits // 8, 1))
        if header.deflated_from is not None and pixels.length > max_pixels * self.bytes_per_pixel:
            raise too_large(max_pixels, "too large, as its frames are deflated together")

    def _time(self, index: int) -> float | None:
        if self._listed_times:
            return self._listed_times[index]
        step = _seconds_apart(self._header.dataset) if self.count > 1 else None
        return None if step is None else index * step

    @lazy
    def _listed_times(self) -> list[float]:
        """FrameTimeVector holds each frame's milliseconds since the frame before it."""
        with suppress(*BAD_VALUE):
            steps = np.array(self._header.dataset.FrameTimeVector, float)[1:]
            if len(steps) == self.count - 1 and steps.min() >= 0 and 0 < steps.sum() < np.inf:
                return [0.0, *(np.cumsum(steps) / 1000).tolist()]
        return []

    def _decode(self, index: int) -> Frame:
        if CHANNELS.get(self._colours) != self._channels:
            # The value is quoted only if it looks like a defined term: it could be any text.
            known = re.fullmatch(r"ARGB|CMYK|HSV|RGB|XYB|YBR_\w+|MONOCHROME\d", self._colours)
            name = self._colours if known else "an unknown colour space"
            raise unsupported(f"DICOM in {name} with {self._channels} samples a pixel")
        syntax = self._header.syntax
        if self._pixels.length != UNDEFINED_LENGTH:
            return self._to_frame(self._native(self._native_source, index, self.count))
        if JPEG_SYNTAXES.fullmatch(syntax):
            return self._jpeg(self._embedded(index))
        if syntax in uid.JPEG2000TransferSyntaxes:
            return self._to_frame(imagecodecs.jpeg2k_decode(self._embedded(index), numthreads=1))
        if syntax == uid.RLELossless:
            return self._to_frame(self._run_lengths(self._compressed(index)))
        if syntax == ENCAPSULATED_UNCOMPRESSED:
            return self._to_frame(self._native(file_view(self._file, self._frames[index]), 0, 1))
        name = syntax.name if syntax.is_valid else "unknown"
        raise unsupported(f"DICOM in the transfer syntax {name}")

    @lazy
    def _native_source(self) -> BinaryIO:
        file, end = self._file, self._pixels.start + self._pixels.length
        if self._header.deflated_from is not None:
            file = inflate(file, self._header.deflated_from, end)
        samples = 2 if self._colours.endswith("_422") else self._channels
        needed = self.count * self.width * self.height * samples * self._bits // 8
        if end > file.seek(0, io.SEEK_END) or self._pixels.length < needed:
            raise cut_short(self.format)
        return file_view(file, [(self._pixels.start, self._pixels.length)])

    def _native(self, source: BinaryIO, index: int, count: int) -> Array:
        dataset = self._header.dataset
        big_endian = self._header.syntax == uid.ExplicitVRBigEndian
        syntax = uid.ExplicitVRBigEndian if big_endian else uid.ExplicitVRLittleEndian
        decoder: Any = get_decoder(syntax)  # its annotations reject its own options
        # A file that was decompressed often keeps a label of 4:2:2 over full chroma.
        full_size = count * self.width * self.height * self._channels * self._bits // 8
        halved = self._colours.endswith("_422") and source.seek(0, io.SEEK_END) < full_size
        source.seek(0)
        samples, _ = decoder.as_array(
            source,
            index=index,
            raw=True,
            correct_unused_bits=False,
            rows=self.height,
            columns=self.width,
            number_of_frames=count,
            samples_per_pixel=self._channels,
            photometric_interpretation="YBR_FULL_422" if halved else "RGB",
            planar_configuration=dataset.get("PlanarConfiguration") or 0,
            bits_allocated=self._bits,
            bits_stored=self._depth,
            pixel_representation=0,
            pixel_keyword=self._pixels.keyword,
            pixel_vr=self._pixels.vr,
        )
        samples = samples.astype(samples.dtype.newbyteorder("="), copy=False)
        spare_low_bits = (dataset.get("HighBit") or 0) + 1 - self._depth
        return (
            samples >> spare_low_bits if 0 < spare_low_bits <= self._bits - self._depth else samples
        )

    @lazy
    def _frames(self) -> list[list[Extent]]:
        """The fragments of each frame."""
        fragments, whole = read_fragments(self._file, self._pixels.start, self._file_size)
        if not whole or len(fragments) < self.count:
            raise cut_short(self.format)
        if len(fragments) == self.count:
            return [[fragment] for fragment in fragments]
        frames: list[list[Extent]] = []
        for start, size in fragments:
            if not frames or (self.count > 1 and self._read(start, 4).startswith(FRAME_STARTS)):
                frames.append([])
            frames[-1].append((start, size))
        return frames

    def _compressed(self, index: int) -> bytes:
        self._check_compressed_size(sum(size for _, size in self._frames[index]))
        return file_view(self._file, self._frames[index]).read()

    def _embedded(self, index: int) -> bytes:
        data = self._compressed(index)
        check_embedded(data, self.width * self.height, self.format)
        return data

    def _jpeg(self, data: bytes) -> Frame:
        header = jpeg.read_header(io.BytesIO(data))
        if header.process not in jpeg.LOSSY:
            return self._to_frame(jpeg.decode_samples(data, header))
        if header.components == 1:
            return self._to_frame(jpeg.decode_frame(data, header, UPRIGHT).pixels)
        # The JPEG's own header takes priority, because many devices label YCbCr as RGB.
        if self._colours == "RGB" and not (header.names_colour_space or header.subsampled):
            data = data[:2] + jpeg.RGB_SEGMENT + data[2:]
        return jpeg.decode_frame(data, header, UPRIGHT)

    def _run_lengths(self, data: bytes) -> Array:
        kind = np.dtype(f"u{self._bits // 8}")
        size = self._channels * self.height * self.width
        # A segment of odd length is padded.
        room = (size + self._channels) * kind.itemsize
        values = np.frombuffer(imagecodecs.dicomrle_decode(data, kind, out=room), kind)
        planes = values.reshape(self._channels, -1)[:, : self.height * self.width]
        return planes.T.reshape(self.height, self.width, self._channels)

    def _to_frame(self, samples: Array) -> Frame:
        dataset = self._header.dataset
        samples = samples.reshape(*samples.shape[:2], self._channels)
        if samples.dtype.kind != "f":
            samples = _stored_bits(samples, self._depth, dataset.get("PixelRepresentation") == 1)
        if self._colours == "PALETTE COLOR":
            entries = np.arange(2 ** min(self._bits, 16)).astype(samples.dtype)
            return to_frame(palette_to_bytes(apply_color_lut(entries, dataset))[samples[..., 0]])
        if self._colours in YCBCR:
            samples = ycbcr_to_rgb(samples, self._depth, limited="PARTIAL" in self._colours)
        inverted = self._colours == "MONOCHROME1"
        return to_frame(samples, depth=self._depth_in_use(samples), inverted=inverted)

    def _depth_in_use(self, samples: Array) -> int | None:
        """Many devices store fewer bits than they declare, and only their window shows it."""
        if samples.dtype != np.uint16 or self._depth <= 8:
            return self._depth
        if (white := _window_top(self._header.dataset)) is None:
            return None if self._depth == 16 else self._depth
        return min(max(white, int(samples.max()), 255).bit_length(), self._depth)


def _stored_bits(samples: Array, depth: int, signed: bool) -> Array:
    """Drop the unused high bits, which may hold an overlay, and extend the sign."""
    spare = max(8 * samples.itemsize - depth, 0)
    samples = samples.view(f"{'i' if signed else 'u'}{samples.itemsize}")
    return (samples << spare) >> spare if spare else samples


def _window_top(dataset: Dataset) -> int | None:
    """The highest stored value that any of the instance's windows tells apart from white."""
    with suppress(*BAD_VALUE):
        top = np.max(np.array(dataset.WindowCenter, float) + np.divide(dataset.WindowWidth, 2))
        slope, intercept = dataset.get("RescaleSlope") or 1, dataset.get("RescaleIntercept") or 0
        return math.floor((float(top) - 1 - intercept) / slope) if slope > 0 else None
    return None


def _seconds_apart(dataset: Dataset) -> float | None:
    with suppress(*BAD_VALUE):
        milliseconds = float(dataset.get("FrameTime") or 1000 / dataset.CineRate)
        return milliseconds / 1000 if 0 < milliseconds < np.inf else None
    return None
