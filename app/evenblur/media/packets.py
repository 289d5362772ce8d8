"""What a video's packets tell: its frames' order and times, and whether the last one is whole.

Times are in the stream's own unit.
"""

import math
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, pairwise

import av

# Two packets closer than this share of a frame's duration are its two fields.
FIELD_STEP = 0.75

FILLERS = (b"\x55" * 4096, b"\xc3" * 4096)


@dataclass(frozen=True)
class Timeline:
    count: int
    times: list[int]
    """Of each frame in order. Empty where they don't identify the frames."""
    keys: list[tuple[int, int]]
    """The time and packet number of each key frame."""

    def start_for(self, time: int) -> int:
        """The packet from which to decode, to reach the frame of that time."""
        return max((number for key_time, number in self.keys if key_time <= time), default=0)


def read_timeline(
    packets: Iterable[av.Packet], first_time: int | None, interlaced_duration: float
) -> Generator[None, None, Timeline]:
    """Read the packets without decoding them. It yields after each frame, so a caller can pause.

    `interlaced_duration` is a frame's, if its fields may come in separate packets; else 0.
    """
    times: list = []
    keys: list = []
    latest, runs_forward = -math.inf, True
    for number, packet in _without_second_fields(packets, interlaced_duration):
        time = packet.pts
        if packet.is_keyframe:
            keys.append((time, number))
        if time is not None:
            # A key frame is shown after all that came before it, unless two recordings were joined.
            runs_forward &= time > latest or not packet.is_keyframe
            latest = max(latest, time)
        # A recording may begin with frames that refer to others from before it began.
        early = time is not None and first_time is not None and time < first_time
        if not (packet.is_discard or (early and len(keys) == 1)):
            times.append(time)
        yield
    identify = (
        first_time is not None
        and None not in times
        and len(set(times)) == len(times)
        and runs_forward
        and all(time is not None for time, _ in keys)
    )
    return Timeline(len(times), sorted(times) if identify else [], keys)


def _without_second_fields(
    packets: Iterable[av.Packet], duration: float
) -> Iterator[tuple[int, av.Packet]]:
    first = None
    for number, packet in enumerate(packets):
        if first is not None and 0 < _step(first, packet) < FIELD_STEP * duration:
            first = None
        else:
            first = packet
            yield number, packet


def _step(first: av.Packet, second: av.Packet) -> int:
    if first.pts is None or second.pts is None:
        return first.duration or 0
    return second.pts - first.pts


def whole_hevc_packets(
    packets: Iterator[av.Packet], options: dict[str, str]
) -> Iterator[av.Packet]:
    """Pass on the packets of an HEVC stream that doesn't store their sizes. Raise at a cut one.

    FFmpeg's HEVC decoder, unlike its others, fills in a cut frame and reports no error.
    """
    key = b""
    for packet, following in pairwise(chain(packets, [None])):
        assert packet is not None
        if packet.is_keyframe:
            key = b""
        if packet.is_corrupt or (following is None and _is_cut(key, bytes(packet), options)):
            raise EOFError
        key = key or bytes(packet)
        yield packet


def _is_cut(key: bytes, last: bytes, options: dict[str, str]) -> bool:
    """Whether the last frame is cut: only then does it change with the bytes that follow it.

    The key frame is decoded first, because it holds the stream's parameters.
    """
    outcomes = set()
    for filler in FILLERS:
        decoder = av.CodecContext.create("hevc", "r")
        decoder.thread_count = 1
        # The frames between the two are missing, so the last one counts as corrupt.
        decoder.options = options | {"flags": "+output_corrupt"}
        packets = [av.Packet(data) for data in (key, last + filler) if data]
        pictures = [each for packet in (*packets, None) for each in decoder.decode(packet)]
        outcomes.add(b"".join(each.to_ndarray(format="gray").tobytes() for each in pictures))
    return len(outcomes) > 1
