"""PNG, at any depth."""

import struct
from typing import BinaryIO

import imagecodecs

from evenblur.arrays import Array
from evenblur.media.frame import Frame
from evenblur.media.levels import to_frame
from evenblur.media.media import Media, damaged, unsupported
from evenblur.media.orientation import exif_orientation

SIGNATURE = b"\x89PNG\r\n\x1a\n"
COLOUR_TYPES = {1: 0, 2: 4, 3: 2, 4: 6}  # by the number of channels
CHUNK_FRAME = 12  # bytes of length, name and checksum
MAX_CHUNKS = 200_000


class PngMedia(Media):
    format = "PNG"

    def __init__(self, file: BinaryIO, max_pixels: int) -> None:
        super().__init__(file, max_pixels)
        name, width, height, bits, colour_type = struct.unpack(">4sIIBB", self._read(12, 14))
        if name != b"IHDR":
            if name == b"CgBI":
                raise unsupported("Apple's CgBI variant of PNG")
            raise damaged(self.format, "has no header")
        self._check_size(width, height)
        self._chunks = self._read_chunks({b"sBIT", b"eXIf", b"acTL", b"tRNS"})
        channels = (3 if colour_type & 2 else 1) + bool(colour_type & 4 or b"tRNS" in self._chunks)
        self._declare(width, height, channels * (2 if bits == 16 else 1))
        self.animated = b"acTL" in self._chunks

    def _read_chunks(self, names: set[bytes]) -> dict[bytes, bytes]:
        """Walk to the end, since EXIF may follow the pixels."""
        chunks, start = {}, len(SIGNATURE)
        for _ in range(MAX_CHUNKS):
            length, name = struct.unpack(">I4s", self._read(start, 8))
            if name == b"IEND":
                break
            if name in names:
                chunks[name] = self._read(start + 8, length)
            start += length + CHUNK_FRAME
        return chunks

    def _decode(self, index: int) -> Frame:
        samples = imagecodecs.png_decode(self._read())
        significant = self._chunks.get(b"sBIT")
        depth = declared_depth(samples, significant[0]) if significant else None
        orientation = exif_orientation(self._chunks.get(b"eXIf"))
        return to_frame(samples, depth=depth, orientation=orientation)


def open_png(file: BinaryIO, max_pixels: int) -> Media:
    media = PngMedia(file, max_pixels)
    if not media.animated:
        return media
    from evenblur.media.pillow import AnimatedPngMedia

    return AnimatedPngMedia(file, max_pixels)


def declared_depth(samples: Array, significant_bits: int) -> int:
    """The scale of samples that come with an sBIT chunk.

    The standard stretches them to fill their 8 or 16 bits, but some cameras store them as they
    are. Stretched samples that are dark enough to be in doubt have 0 or 1 in their spare bits.
    """
    bits = 8 * samples.itemsize
    if bits == 8 or not 8 <= significant_bits < 16:
        return bits
    colour = samples if samples.ndim == 2 else samples[..., : 3 if samples.shape[2] > 2 else 1]
    spare = 2 ** (16 - significant_bits) - 1
    unstretched = colour.max() < 2**significant_bits and (colour & spare).max() > 1
    return significant_bits if unstretched else 16
