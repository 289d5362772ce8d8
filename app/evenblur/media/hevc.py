"""FFmpeg's HEVC decoder, unlike its others, paints a cut frame's missing part and says nothing."""

from collections.abc import Iterator
from itertools import chain, pairwise

import av

FILLERS = (b"\x55" * 4096, b"\xc3" * 4096)


def whole_packets(packets: Iterator[av.Packet], options: dict[str, str]) -> Iterator[av.Packet]:
    """Pass on the packets of a stream that doesn't store their sizes. Raise at a cut one."""
    key = b""
    for packet, following in pairwise(chain(packets, [None])):
        assert packet is not None
        if packet.is_keyframe:
            key = b""
        if packet.is_corrupt or (following is None and _overruns(key, bytes(packet), options)):
            raise EOFError
        key = key or bytes(packet)
        yield packet


def _overruns(key: bytes, last: bytes, options: dict[str, str]) -> bool:
    """A whole frame decodes the same whatever follows it. The key frame brings the parameters."""
    outcomes = set()
    for filler in FILLERS:
        decoder = av.CodecContext.create("hevc", "r")
        decoder.thread_count = 1
        decoder.options = options | {
            "flags": "+output_corrupt"
        }  # the frames in between are missing
        packets = [av.Packet(data) for data in (key, last + filler) if data]
        pictures = [each for packet in (*packets, None) for each in decoder.decode(packet)]
        outcomes.add(b"".join(each.to_ndarray(format="gray").tobytes() for each in pictures))
    return len(outcomes) > 1
