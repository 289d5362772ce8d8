"""Video, decoded a frame at a time."""

from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager, suppress
from fractions import Fraction
from itertools import chain, dropwhile, islice, pairwise
from typing import BinaryIO, NamedTuple, cast

import av

from evenblur.errors import DamagedFileError
from evenblur.lazy import lazy
from evenblur.media import hevc
from evenblur.media.containers import find_container
from evenblur.media.frame import Frame
from evenblur.media.media import Media, Timed, cut_short, damaged, decoding, unsupported
from evenblur.media.timeline import Timeline, read_timeline
from evenblur.media.video_frame import convert
from evenblur.media.window import window

# What cameras, recorders and editors write. FFmpeg's hundreds of others are little tested.
CODECS = {
    *("av1", "h263", "h264", "hevc", "mpeg1video", "mpeg2video", "mpeg4", "vp8", "vp9"),
    *("cinepak", "msmpeg4v2", "msmpeg4v3", "msvideo1", "vc1", "wmv1", "wmv2", "wmv3"),
    *("dnxhd", "dvvideo", "jpeg2000", "mjpeg", "prores"),
    *("ffv1", "ffvhuff", "huffyuv", "png", "qtrle", "rawvideo", "utvideo", "v210"),
}
# No protocol, so that the file can't lead to another file or a URL; and no decoder while it is
# probed, so that its size is checked first.
CONTAINER_OPTIONS = {"protocol_whitelist": "none", "codec_whitelist": "none"}
FALLBACK_RATE = 25  # frames a second
DECODER_PADDING = 1 << 20  # pixels; FFmpeg's own limit counts the margins that it adds


class Decoded(NamedTuple):
    picture: av.VideoFrame
    time: int | None
    """In the stream's own unit, if it can be trusted."""
    rate: Fraction | int
    """Frames a second."""


class VideoMedia(Media):
    is_video = True

    def __init__(self, file: BinaryIO, max_pixels: int, *, whole: bool = True) -> None:
        """`whole` is False for a video in a wrapper that was cut short."""
        super().__init__(file, max_pixels)
        if (container := find_container(file)) is None:
            raise damaged("video", "starts with no known header")
        self._container, self.format = container, container.name
        self._whole = whole and container.is_whole(file, self._file_size)
        with self._open() as stream:
            self._declare(stream.width, stream.height, 6)
            self._codec, self._time_base = stream.codec_context.name, stream.time_base or 0

    @lazy
    def count(self) -> int:
        """From an MP4's index; for other containers by reading, but not decoding, the packets."""
        with decoding(self.format), self._open() as stream:
            self._require_whole()
            listed = self._container.demuxer == "mov" and stream.frames == len(stream.index_entries)
            if listed and stream.frames and not self._may_split_fields:
                return sum(not entry.is_discard for entry in stream.index_entries)
            return self._timeline.count

    def frames(self, every: int = 1) -> Iterator[Timed]:
        """Damage raises after the good frames before it."""
        index, seconds, previous = -1, 0.0, None
        with decoding(self.format), closing(self._pictures()) as pictures:
            for index, (picture, time, rate) in enumerate(pictures):
                # Adding up steps survives missing times, and a clock that jumps back.
                if time is not None and previous is not None and time > previous:
                    seconds += float((time - previous) * self._time_base)
                elif index:
                    seconds += float(1 / rate)
                previous = time
                if index % every == 0:
                    yield index, seconds, convert(picture)
            self._require_whole()
            if index < 0:
                raise damaged(self.format, "holds no whole frame")
            self.count = index + 1

    def _decode(self, index: int) -> Frame:
        if index == 0:
            return convert(self._first.picture)
        # A palette comes only with the packets that change it.
        if index < len(self._timeline.times) and not self._first.picture.format.has_palette:
            with suppress(av.FFmpegError, DamagedFileError, StopIteration):
                return convert(self._seek(self._timeline.times[index]))
        with closing(self._pictures()) as pictures:
            return convert(next(islice(pictures, index, None)).picture)

    def _seek(self, time: int) -> av.VideoFrame:
        """Raises if the index misleads: some call every packet a key frame."""
        with closing(self._pictures(self._timeline.start_for(time))) as pictures:
            found = next(pictures)
            from_key = found.picture.key_frame
            while from_key and found.time is not None and found.time < time:
                found = next(pictures)
        if not from_key or found.time != time:
            raise damaged(self.format)
        return found.picture

    @lazy
    def _first(self) -> Decoded:
        with closing(self._pictures()) as pictures:
            return next(pictures)

    @lazy
    def _timeline(self) -> Timeline:
        with self._open() as stream:
            duration = 1 / (self._first.rate * self._time_base) if self._may_split_fields else 0
            return read_timeline(_packets(stream), self._first.time, float(duration))

    @property
    def _may_split_fields(self) -> bool:
        """Camcorders and recorders give each field of interlaced H.264 a packet of its own."""
        return self._codec == "h264" and self._first.picture.interlaced_frame

    def _pictures(self, start: int = 0) -> Generator[Decoded, None, None]:
        """Decode from a packet on."""
        with self._open() as stream:
            decoder, demuxer = stream.codec_context, self._container.demuxer
            limit = {"max_pixels": str(self._max_pixels + DECODER_PADDING)}
            # H.264 flags what it paints over, and if strict would refuse to start in mid-stream.
            decoder.options = limit | ({} if decoder.name == "h264" else {"err_detect": "explode"})
            decoder.thread_count = 1
            packets: Iterator[av.Packet] = islice(_packets(stream), start, None)
            if decoder.name == "hevc" and demuxer in ("mpegts", "mpeg", "hevc"):
                packets = hevc.whole_packets(packets, limit)
            # A last packet of None asks for the frames that the decoder holds back. In a cut file
            # those have gaps between them, and the packet before may be incomplete.
            fed = chain(packets, [None]) if self._whole else (each for each, _ in pairwise(packets))
            for packet in fed:
                # In a transport stream the flag also marks where two recordings were joined.
                if packet is not None and packet.is_corrupt and demuxer != "mpegts":
                    raise damaged(self.format)
                for picture in decoder.decode(packet):
                    if picture.is_corrupt:
                        raise damaged(self.format)
                    self._check_size(picture.width, picture.height)
                    yield self._timed(picture, stream)

    def _timed(self, picture: av.VideoFrame, stream: av.VideoStream) -> Decoded:
        decoder = stream.codec_context
        # AVI stores its times in the order of decoding.
        shuffled = self._container.demuxer == "avi" and decoder.has_b_frames
        time = picture.pts if self._container.timed and not shuffled else None
        # The container's rate may count fields, and a bare stream's is a guess.
        rate = stream.average_rate if shuffled else decoder.framerate or stream.average_rate
        return Decoded(picture, time, rate or FALLBACK_RATE)

    @contextmanager
    def _open(self) -> Iterator[av.VideoStream]:
        """Each pass has a container and a position of its own."""
        with av.open(
            window(self._file, [(0, self._file_size)]),
            "r",
            format=self._container.demuxer,
            container_options=CONTAINER_OPTIONS,
            metadata_errors="ignore",
        ) as container:
            cover = av.stream.Disposition.attached_pic
            streams = [each for each in container.streams.video if not each.disposition & cover]
            decoder = streams[0].codec_context if streams else None
            codec = decoder.codec.canonical_name if decoder else None
            if codec not in CODECS:
                self._require_whole()
                found = f"video in the codec {codec}" if codec else "no video of a known codec"
                raise unsupported(f"{self.format} with {found}")
            yield streams[0]

    def _require_whole(self) -> None:
        if not self._whole:
            raise cut_short(self.format)


def _packets(stream: av.VideoStream) -> Iterator[av.Packet]:
    """From the first key frame on: a recording that was split may start anywhere."""
    container = cast(av.container.InputContainer, stream.container)
    packets = (packet for packet in container.demux(stream) if packet.size)
    return dropwhile(lambda packet: not packet.is_keyframe, packets)
