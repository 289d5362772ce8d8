"""The video containers that we read, and how each shows that it was cut short.

FFmpeg plays what there is of a cut file and reports nothing, so the framing is checked here.
"""

import re
import struct
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import BinaryIO

MAX_BOXES = 100_000
TS_PACKET, M2TS_PACKET = 188, 192
DV_NTSC_FRAME, DV_PAL_FRAME = 120_000, 144_000  # bytes


@dataclass(frozen=True)
class Container:
    name: str
    demuxer: str
    signature: bytes
    is_whole: Callable[[BinaryIO, int], bool]
    timed: bool = True
    """Whether it stores a time for every frame."""


def _peek(file: BinaryIO, start: int, size: int) -> bytes:
    file.seek(start)
    return file.read(size)


def _boxes_fit(file: BinaryIO, file_size: int) -> bool:
    start = 0
    for _ in range(MAX_BOXES):
        size, name, long_size = struct.unpack(">I4sQ", _peek(file, start, 16).ljust(16, b"\0"))
        size = long_size if size == 1 else size
        if size < 8:  # the end, or a box that runs to it
            break
        start += size
        if start > file_size:
            return name not in (b"mdat", b"moov", b"moof")  # some makers append a note of their own
    return True


def _riff_chunks_fit(file: BinaryIO, file_size: int) -> bool:
    start = 0
    while (header := _peek(file, start, 8)).startswith(b"RIFF"):
        size = int.from_bytes(header[4:], "little")
        if size == 0xFFFFFFFF:  # written to a pipe
            break
        start += 8 + size
    return start <= file_size + 8  # some writers count the chunk's header in its size


def _segment_fits(file: BinaryIO, file_size: int) -> bool:
    head = _peek(file, 0, 1024)
    start = head.index(b"\x18\x53\x80\x67") + 4
    length = 9 - head[start].bit_length()  # EBML counts a number's bytes in leading zeros
    unknown = 2 ** (7 * length) - 1  # what a live recording declares
    size = int.from_bytes(head[start : start + length], "big") & unknown
    return size == unknown or start + length + size <= file_size


def _packets_fit(packet: int, file: BinaryIO, file_size: int) -> bool:
    """Bytes beyond the last whole packet are padding, unless they start another."""
    sync = file_size - file_size % packet + packet - TS_PACKET
    return _peek(file, sync, 1) != b"G"


def _footer_fits(file: BinaryIO, file_size: int) -> bool:
    """An MXF file's first partition gives the place of its last, or 0 if it was written live."""
    head = _peek(file, 0, 64)
    fields = 17 + (head[16] & 0x7F if head[16] & 0x80 else 0)  # after a key and a BER length
    return int.from_bytes(head[fields + 24 : fields + 32], "big") < file_size


def _dv_frames_fit(file: BinaryIO, file_size: int) -> bool:
    is_pal = _peek(file, 3, 1) >= b"\x80"
    return file_size % (DV_PAL_FRAME if is_pal else DV_NTSC_FRAME) == 0


def _unframed(file: BinaryIO, file_size: int) -> bool:
    """This format has no framing to check, so only the decoder can find a cut."""
    return True


CONTAINERS = (
    Container("MP4", "mov", rb"....(ftyp|moov|mdat|wide|free|skip)", _boxes_fit),
    Container("AVI", "avi", rb"RIFF....AVI ", _riff_chunks_fit),
    Container("MKV", "matroska", rb"\x1a\x45\xdf\xa3", _segment_fits),
    Container("MPEG-TS", "mpegts", rb"(G.{187}){2}G", partial(_packets_fit, TS_PACKET)),
    Container("MPEG-TS", "mpegts", rb"(....G.{187}){3}", partial(_packets_fit, M2TS_PACKET)),
    Container("MXF", "mxf", rb"\x06\x0e\+4\x02\x05\x01\x01\r\x01\x02\x01\x01\x02", _footer_fits),
    Container("DV", "dv", rb"\x1f\x07\0[\x3f\xbf]", _dv_frames_fit),
    # DICOM may hold a program stream, or a bare one.
    Container("MPEG-PS", "mpeg", rb"\0\0\x01\xba", _unframed, timed=False),
    Container("MPEG-2", "mpegvideo", rb"\0\0\x01\xb3", _unframed, timed=False),
    Container("H.264", "h264", rb"\0?\0\0\x01[\x06\x09\x27\x47\x67]", _unframed, timed=False),
    Container("HEVC", "hevc", rb"\0?\0\0\x01[\x40\x46]\x01", _unframed, timed=False),
)


def find_container(file: BinaryIO) -> Container | None:
    head = _peek(file, 0, 1024)
    return next((each for each in CONTAINERS if re.match(each.signature, head, re.DOTALL)), None)
