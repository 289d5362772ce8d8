"""The few DICOM elements that we need. No element that names a patient is kept."""

import io
import struct
import zlib
from dataclasses import dataclass
from typing import Any, BinaryIO

from pydicom import Dataset, FileMetaDataset, uid
from pydicom.filereader import read_dataset, read_partial, read_preamble
from pydicom.tag import BaseTag, Tag

from evenblur.media.file_view import Extent
from evenblur.media.media import DicomFacts, damaged

FACTS = (
    "SOPClassUID",
    "SOPInstanceUID",
    "SeriesInstanceUID",
    "StudyInstanceUID",
    "ManufacturerModelName",
)
PIXEL_DESCRIPTION = (
    *("Rows", "Columns", "NumberOfFrames", "SamplesPerPixel"),
    *("FrameTime", "FrameTimeVector", "CineRate"),
    *("WindowCenter", "WindowWidth", "RescaleSlope", "RescaleIntercept"),
    *("PhotometricInterpretation", "PlanarConfiguration", "PixelRepresentation"),
    *("BitsAllocated", "BitsStored", "HighBit"),
    *(
        part.format(colour)
        for colour in ("Red", "Green", "Blue")
        for part in (
            "{}PaletteColorLookupTableDescriptor",
            "{}PaletteColorLookupTableData",
            "Segmented{}PaletteColorLookupTableData",
        )
    ),
)
TAGS: list[Any] = [Tag(keyword) for keyword in (*FACTS, *PIXEL_DESCRIPTION)]
PIXEL_TAGS = {Tag(name): name for name in ("PixelData", "FloatPixelData", "DoubleFloatPixelData")}
MAX_FACT_LENGTH = 64
UNDEFINED_LENGTH = 0xFFFFFFFF
ITEM, END_OF_ITEMS = b"\xfe\xff\x00\xe0", b"\xfe\xff\xdd\xe0"
# The limits on a header. An enhanced instance of thousands of frames stays well within them.
MAX_HEADER_READS = 1_000_000
MAX_HEADER_BYTES = 64 << 20
MAX_DEFLATED_HEADER_BYTES = 8 << 20


@dataclass(frozen=True)
class PixelElement:
    keyword: str
    vr: str | None
    start: int
    length: int


@dataclass(frozen=True)
class DicomHeader:
    dataset: Dataset
    syntax: uid.UID
    facts: DicomFacts
    pixels: PixelElement | None
    deflated_from: int | None
    """Where a deflated data set starts. The pixels' `start` then counts inflated bytes."""


class _LimitedReader:
    """A file that raises once a header passes our limits, since pydicom has none of its own."""

    def __init__(self, file: BinaryIO) -> None:
        self.seek, self.tell, self._read = file.seek, file.tell, file.read
        self._reads = self._bytes = 0

    def read(self, size: int = -1) -> bytes:
        self._reads += 1
        self._bytes += size
        if size < 0 or self._reads > MAX_HEADER_READS or self._bytes > MAX_HEADER_BYTES:
            raise damaged("DICOM", "has a header that doesn't end")
        return self._read(size)


def read_header(file: BinaryIO) -> DicomHeader:
    source: Any = _LimitedReader(file)
    stops = []

    def at_pixels(tag: BaseTag, vr: str | None, length: int) -> bool:
        if tag in PIXEL_TAGS:
            stops.append(PixelElement(PIXEL_TAGS[tag], vr, source.tell(), length))
        return tag in PIXEL_TAGS

    file.seek(0)
    read_preamble(source, force=True)
    meta = read_dataset(source, False, True, stop_when=lambda tag, *_: tag.group != 2)
    syntax, deflated_from = meta.get("TransferSyntaxUID"), None
    if syntax == uid.DeflatedExplicitVRLittleEndian:
        deflated_from = file.tell()
        source = _LimitedReader(inflate(file, deflated_from, MAX_DEFLATED_HEADER_BYTES))
        dataset = read_dataset(source, False, True, stop_when=at_pixels, specific_tags=TAGS)
    else:
        file.seek(0)
        dataset = read_partial(source, at_pixels, force=True, specific_tags=TAGS)
    if not syntax:
        little_endian = dataset.original_encoding[1]
        syntax = uid.ImplicitVRLittleEndian if little_endian else uid.ExplicitVRBigEndian
    # pydicom looks here for the byte order of a palette.
    dataset.file_meta = FileMetaDataset()
    dataset.file_meta.TransferSyntaxUID = syntax
    dataset.setdefault("SOPClassUID", meta.get("MediaStorageSOPClassUID"))
    facts = DicomFacts(*(_fact(dataset.get(keyword)) for keyword in FACTS))
    return DicomHeader(dataset, uid.UID(syntax), facts, stops[-1] if stops else None, deflated_from)


def _fact(value: object) -> str | None:
    """An element with a damaged length swallows the next ones, and those may name the patient."""
    text = str(value or "")
    return (
        text
        if 0 < len(text) <= MAX_FACT_LENGTH and text.isprintable() and "\\" not in text
        else None
    )


def inflate(file: BinaryIO, start: int, size: int) -> BinaryIO:
    """No more than `size` bytes, however many the stream would give."""
    file.seek(start)
    # Deflate never makes data more than a little larger.
    return io.BytesIO(zlib.decompressobj(-zlib.MAX_WBITS).decompress(file.read(2 * size), size))


def read_fragments(file: BinaryIO, start: int, file_size: int) -> tuple[list[Extent], bool]:
    """The pieces of compressed pixel data, and whether they are all there."""
    fragments: list[Extent] = []
    while start + 8 <= file_size and len(fragments) <= MAX_HEADER_READS:
        file.seek(start)
        tag, length = struct.unpack("<4sI", file.read(8))
        if tag != ITEM:
            return fragments[1:], tag == END_OF_ITEMS
        fragments.append((start + 8, min(length, file_size - start - 8)))
        start += 8 + length
    # The first item is a table of offsets, often empty.
    return fragments[1:], False
