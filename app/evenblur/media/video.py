"""Video, decoded a frame at a time."""

from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from fractions import Fraction
from itertools import chain, dropwhile, islice, pairwise
from typing import BinaryIO, NamedTuple, cast

import av

from evenblur.errors import DamagedFileError, is_out_of_memory
from evenblur.lazy import lazy
from evenblur.media.containers import find_container
from evenblur.media.file_view import file_view
from evenblur.media.frame import Frame
from evenblur.media.media import Media, Timed, cut_short, damaged, unsupported
from evenblur.media.packets import Timeline, read_timeline, whole_hevc_packets
from evenblur.media.video_frame import convert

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
MAX_STRETCH = 4  # a pixel that is said to be wider or narrower than this is taken as square
# How many frames a decoder keeps to predict others from. Other codecs keep at most three.
REFERENCE_FRAMES = {"h264": 16, "hevc": 16, "vp9": 8, "av1": 8}
# Below level 6, which these numbers stand for, the references hold at most 6 frames of 4096×2176.
LEVEL_6 = {"h264": 60, "hevc": 180}
REFERENCE_PIXELS = 6 * 4096 * 2176
MOTION_BYTES = 0.5  # a pixel, for the motion vectors that are kept with a frame


class Decoded(NamedTuple):
    picture: av.VideoFrame
    time: int | None
    """In the stream's own unit, if it can be trusted."""
    rate: Fraction | int
    """Frames a second."""
    width: int
    """As it is shown, in square pixels."""


class VideoMedia(Media):
    is_video = True

    def __init__(self, file: BinaryIO, max_pixels: int, *, whole: bool = True) -> None:
        """`whole` is False for a video in a wrapper that was cut short."""
        super().__init__(file, max_pixels)
        if (container := find_container(file)) is None:
            raise damaged("video", "starts with no known header")
        self._container, self.format = container, container.name
        self._whole = whole and container.is_whole(file, self._file_size)
        self._counted: int | None = None
        self._timeline: Timeline | None = None
        self._found: dict[int, Decoded] = {}
        with self._open() as stream:
            decoder = self._decoder(stream)
            # DV has no header, and FFmpeg probes only the first 5 MB of a transport stream.
            if not stream.width:
                decoder.decode(next(_packets(stream)))
            self._declare(stream.width, stream.height, 3)
            self._note_size(stream)
            self._codec, self._time_base = decoder.name, stream.time_base or 0

    @property
    def count(self) -> int:
        with self._decoding():
            for _ in self._count_frames():
                pass
        return cast(int, self._counted)

    def frames(self, every: int = 1) -> Iterator[Timed]:
        """Damage raises after the good frames before it."""
        index, seconds, previous = -1, 0.0, None
        with self._decoding(), closing(self._pictures()) as pictures:
            for index, (picture, time, rate, width) in enumerate(pictures):
                # Adding up steps survives missing times, and a clock that jumps back.
                if time is not None and previous is not None and time > previous:
                    seconds += float((time - previous) * self._time_base)
                elif index:
                    seconds += float(1 / rate)
                previous = time
                if index % every == 0:
                    yield index, seconds, convert(picture, width)
            self._require_whole()
            if index < 0:
                raise damaged(self.format, "holds no whole frame")
            self._counted = index + 1

    def _count_frames(self) -> Iterator[None]:
        """From an MP4's index; for other containers by reading, but not decoding, the packets."""
        if self._counted is not None:
            return
        with self._open() as stream:
            self._require_whole()
            listed = self._container.demuxer == "mov" and stream.frames == len(stream.index_entries)
            if listed and stream.frames and not self._may_split_fields:
                self._counted = sum(not entry.is_discard for entry in stream.index_entries)
                return
        self._counted = (yield from self._read_timeline()).count

    def _advance(self, index: int) -> Iterator[None]:
        if index in self._found:
            return
        found = (yield from self._jump_to(index)) if index else self._first
        if found is None:
            with closing(self._pictures()) as pictures:
                for _ in islice(pictures, index):
                    yield
                found = next(pictures, None)
        if found is None:
            raise damaged(self.format)
        self._found = {index: found}

    def _decode(self, index: int) -> Frame:
        return convert(self._found[index].picture, self._found[index].width)

    def _jump_to(self, index: int) -> Generator[None, None, Decoded | None]:
        """Decode from the key frame before it. None if the file's times or key frames mislead."""
        timeline = yield from self._read_timeline()
        # A palette comes only with the packets that change it.
        if index >= len(timeline.times) or self._first.picture.format.has_palette:
            return None
        time = timeline.times[index]
        try:
            with closing(self._pictures(timeline.start_for(time))) as pictures:
                for number, found in enumerate(pictures):
                    # Some files call every packet a key frame.
                    if found.time is None or not (number or found.picture.key_frame):
                        break
                    if found.time >= time:
                        return found if found.time == time else None
                    yield
        except (av.FFmpegError, DamagedFileError) as error:
            if is_out_of_memory(error):
                raise
        return None

    @lazy
    def _first(self) -> Decoded:
        with closing(self._pictures()) as pictures:
            return next(pictures)

    def _read_timeline(self) -> Generator[None, None, Timeline]:
        if self._timeline is None:
            with self._open() as stream:
                first, packets = self._first, _packets(stream)
                duration = 1 / (first.rate * self._time_base) if self._may_split_fields else 0
                self._timeline = yield from read_timeline(packets, first.time, float(duration))
        return self._timeline

    @property
    def _may_split_fields(self) -> bool:
        """Camcorders and recorders give each field of interlaced H.264 a packet of its own."""
        return self._codec == "h264" and self._first.picture.interlaced_frame

    def _pictures(self, start: int = 0) -> Generator[Decoded, None, None]:
        """Decode from a packet on."""
        with self._open() as stream:
            decoder, demuxer = self._decoder(stream), self._container.demuxer
            packets: Iterator[av.Packet] = islice(_packets(stream), start, None)
            if decoder.name == "hevc" and demuxer in ("mpegts", "mpeg", "hevc"):
                packets = whole_hevc_packets(packets, self._pixel_limit)
            # A last packet of None asks for the frames that the decoder holds back. In a cut file
            # those have gaps between them, and the packet before may be incomplete.
            fed = chain(packets, [None]) if self._whole else (each for each, _ in pairwise(packets))
            for packet in fed:
                # In a transport stream the flag also marks where two recordings were joined.
                if packet is not None and packet.is_corrupt and demuxer != "mpegts":
                    raise damaged(self.format)
                pictures = decoder.decode(packet)
                # A decoder may fill all its references before it gives out a frame of a new size.
                self._note_size(stream)
                for picture in pictures:
                    if picture.is_corrupt:
                        raise damaged(self.format)
                    yield self._timed(picture, stream)

    @property
    def _pixel_limit(self) -> dict[str, str]:
        return {"max_pixels": str(self._max_pixels + DECODER_PADDING)}

    def _decoder(self, stream: av.VideoStream) -> av.VideoCodecContext:
        decoder = stream.codec_context
        # The H.264 decoder flags concealed errors itself. If strict, it can't start in mid-stream.
        strictness = {} if decoder.name == "h264" else {"err_detect": "explode"}
        decoder.options = self._pixel_limit | strictness
        decoder.thread_count = 1
        return decoder

    def _note_size(self, stream: av.VideoStream) -> None:
        """A stream may change its size or depth at any frame, whatever its container says."""
        decoder = stream.codec_context
        width = max(decoder.width, _shown_width(decoder.width, stream))
        deep = decoder.format is not None and decoder.format.components[0].bits > 8
        self._grow(width, decoder.height, 6 if deep else 3, _decoder_bytes_per_pixel(decoder))

    def _timed(self, picture: av.VideoFrame, stream: av.VideoStream) -> Decoded:
        decoder = stream.codec_context
        # AVI, and some writers of MXF, store times in the order of decoding.
        shuffled = self._container.demuxer in ("avi", "mxf") and decoder.has_b_frames
        time = picture.pts if self._container.timed and not shuffled else None
        # The container's rate may count fields, and a bare stream's is a guess.
        rate = stream.average_rate if shuffled else decoder.framerate or stream.average_rate
        return Decoded(picture, time, rate or FALLBACK_RATE, _shown_width(picture.width, stream))

    @contextmanager
    def _open(self) -> Iterator[av.VideoStream]:
        """Each pass has a container and a position of its own."""
        with av.open(
            file_view(self._file, [(0, self._file_size)]),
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


def _shown_width(width: int, stream: av.VideoStream) -> int:
    """The container's pixel aspect ratio takes priority over the codec's, as in players."""
    shape = stream.sample_aspect_ratio or stream.codec_context.sample_aspect_ratio or 1
    return max(round(width * shape), 1) if 1 / MAX_STRETCH <= shape <= MAX_STRETCH else width


def _decoder_bytes_per_pixel(decoder: av.VideoCodecContext) -> float:
    """The memory for its reference frames, the frame in work and the one last returned."""
    codec = decoder.codec.canonical_name
    references = REFERENCE_FRAMES.get(codec, 3)
    if codec in LEVEL_6 and decoder.level < LEVEL_6[codec]:
        fitting = REFERENCE_PIXELS // max(decoder.width * decoder.height, 1)
        references = min(max(fitting, 6), references)
    bits = decoder.format.padded_bits_per_pixel if decoder.format else 12
    return (references + 2) * (bits / 8 + MOTION_BYTES)


def _packets(stream: av.VideoStream) -> Iterator[av.Packet]:
    """From the first key frame on: a recording that was split may start anywhere."""
    container = cast(av.container.InputContainer, stream.container)
    packets = (packet for packet in container.demux(stream) if packet.size)
    return dropwhile(lambda packet: not packet.is_keyframe, packets)
