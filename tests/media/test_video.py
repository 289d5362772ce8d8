import io
import re
import struct
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest

from evenblur.errors import DamagedFileError, TooLargeError, UnsupportedFormatError
from evenblur.media.reader import open_media
from tests.media.damage import invents_pixels, read_all
from tests.media.reading import PICTURE, difference, opened, read
from tests.media.samples import dicom_video, index_first, video
from tests.pictures import grey

CLIP = [np.roll(PICTURE, step, axis=1) for step in range(40)]
TS_PACKET = 188
CODECS = ["libx264", "libx265", "mpeg2video"]


def assert_consistent(data):
    """The count and each frame by number agree with the sequence, which is returned."""
    sequence = list(opened(data).frames())
    with opened(data) as media:
        assert media.count == len(sequence)
        for index, _, frame in [*sequence[::3], sequence[-1]]:
            assert np.array_equal(media.frame(index).luma, frame.luma)
    return sequence


@pytest.mark.parametrize("colour_space", ["ITU601", "ITU709", "BT2020"])
@pytest.mark.parametrize("full_range", [False, True])
@pytest.mark.parametrize("pixel_format", ["yuv420p", "yuv422p10le"])
def test_red_tissue_has_the_luma_of_a_still(colour_space, full_range, pixel_format):
    tissue = (PICTURE * [1.1, 0.4, 0.35]).astype(np.uint8)
    options = {"colour_space": colour_space, "full_range": full_range, "pixel_format": pixel_format}
    frame = read(video([tissue], "matroska", "ffv1", **options))
    assert difference(frame.luma, grey(tissue)) < 0.6
    assert difference(frame.rgb, tissue) < 1.5


@pytest.mark.parametrize(
    ("container", "codec"),
    [("mp4", "libx264"), ("matroska", "libx265"), ("mpegts", "mpeg2video"), ("avi", "libx264")],
)
def test_seeking_finds_the_same_frames(container, codec):
    sequence = assert_consistent(video(CLIP, container, codec, g=9, bf=2))
    assert [time for _, time, _ in sequence] == pytest.approx(np.arange(40) / 25)


def test_an_index_that_calls_every_frame_a_key_frame():
    assert_consistent(video([np.resize(each, (96, 128, 3)) for each in CLIP[:7]], "avi", "h263"))


def test_a_palette_that_comes_once():
    palette = np.repeat(np.arange(256, dtype=np.uint8)[:, None], 4, axis=1)
    file = io.BytesIO()
    with av.open(file, "w", format="avi") as output:
        stream = output.add_stream("rawvideo", 25, width=96, height=64, pix_fmt="pal8")
        for pixels in CLIP[:4]:
            output.mux(stream.encode(av.VideoFrame.from_ndarray((grey(pixels), palette), "pal8")))
    assert np.array_equal(assert_consistent(file.getvalue())[3][2].luma, grey(CLIP[3]))


@pytest.mark.parametrize("codec", CODECS)
def test_a_recording_that_starts_between_key_frames(codec):
    data = video(CLIP, "mpegts", codec, g=9, bf=2, **{"x264-params": "open-gop=1"})
    sequence = assert_consistent(data[len(data) // TS_PACKET // 3 * TS_PACKET :])
    assert 10 < len(sequence) < 40
    assert not invents_pixels([frame.pixels for _, _, frame in sequence], read_all(data)[0])


@pytest.mark.parametrize(
    ("container", "codec"),
    [("h264", "libx264"), ("hevc", "libx265"), ("mpeg2video", "mpeg2video"), ("vob", "mpeg2video")],
)
def test_a_stream_without_times_goes_by_its_rate(container, codec):
    sequence = assert_consistent(video(CLIP[:4], container, codec, rate=30))
    assert [time for _, time, _ in sequence] == pytest.approx(np.arange(4) / 30)


def field_coded_h264(count):
    """Flat 16×32 frames, each field a picture of its own. x264 can't write these."""

    def numbers(*values):
        return "".join(f"{each + 1:b}".zfill(2 * (each + 1).bit_length() - 1) for each in values)

    def unit(kind, bits):
        bits += "1" + "0" * (-(len(bits) + 1) % 8)
        body = int(bits, 2).to_bytes(len(bits) // 8)
        return bytes([0, 0, 0, 1, kind]) + re.sub(rb"\0\0(?=[\0-\3])", b"\0\0\3", body)

    size_and_rate = f"{numbers(0, 0)}0010100001{1:032b}{50:032b}10000"
    data = unit(0x67, f"{77:08b}{30:016b}{numbers(0, 4, 2, 1)}0{size_and_rate}")
    data += unit(0x68, f"{numbers(0, 0)}00{numbers(0, 0, 0)}000{numbers(0, 0, 0)}000")
    for field in range(2 * count):
        index, bottom = divmod(field, 2)
        header = f"{numbers(0, 7, 0)}{index:08b}1{bottom}{'0' if field else '100'}{numbers(0, 25)}"
        raw_block = f"{40 + 10 * index:08b}" * 256 + f"{128:08b}" * 128
        data += unit(0x41 if field else 0x65, header + "0" * (-len(header) % 8) + raw_block)
    return data


@pytest.mark.parametrize("container", [None, "mpegts", "mp4", "matroska"])
def test_two_fields_in_two_packets_are_one_frame(container):
    file = io.BytesIO(field_coded_h264(10))
    if container:
        source, file = av.open(file, format="h264"), io.BytesIO()
        with source, av.open(file, "w", format=container) as output:
            stream = output.add_stream_from_template(source.streams.video[0])
            for number, packet in enumerate(list(source.demux())[:-1]):
                packet.pts = packet.dts = number * packet.duration
                packet.stream = stream
                output.mux(packet)
    sequence = assert_consistent(file.getvalue())
    assert [time for _, time, _ in sequence] == pytest.approx(np.arange(10) / 25)


@pytest.mark.parametrize("container", ["mp4", "avi", "matroska", "mpegts"])
@pytest.mark.parametrize("trailer", [bytes(100), b"Recorded by a scope"])
def test_bytes_after_the_end_are_ignored(container, trailer):
    assert len(assert_consistent(video(CLIP[:4], container) + trailer)) == 4


def test_recordings_joined_end_to_end():
    sequence = assert_consistent(video(CLIP[:10], "mpegts") + video(CLIP[10:20], "mpegts"))
    assert [time for _, time, _ in sequence] == pytest.approx(np.arange(20) / 25)


def test_joined_recordings_whose_clocks_overlap():
    """No two frames share a time, and the second key frame is later than the first."""
    late = io.BytesIO()
    with av.open(io.BytesIO(video(CLIP[10:20], "mpegts", bf=0))) as source:
        stream = source.streams.video[0]
        with av.open(late, "w", format="mpegts") as output:
            copy = output.add_stream_from_template(stream)
            for packet in list(source.demux())[:-1]:
                packet.pts = packet.dts = packet.pts + round(Fraction(9, 50) / stream.time_base)
                packet.stream = copy
                output.mux(packet)
    assert len(assert_consistent(video(CLIP[:10], "mpegts", bf=0) + late.getvalue())) == 20


def test_a_first_key_frame_beyond_what_ffmpeg_probes():
    noise = np.random.default_rng(0).integers(0, 256, (8, 240, 320, 3), np.uint8)
    lead = video(noise, "mpegts", crf=0, sc_threshold=0, **{"x264-params": "scenecut=0"})
    lead = lead[len(lead) // TS_PACKET // 3 * TS_PACKET :]
    data = lead * (6_000_000 // len(lead) + 1) + video(CLIP[:4], "mpegts")
    assert difference(read(data).rgb, CLIP[0]) < 2.5
    assert len(assert_consistent(data)) == 4


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
@pytest.mark.parametrize("mirrored", [False, True])
def test_a_display_matrix_turns_and_mirrors(rotation, mirrored):
    shown = np.rot90(PICTURE, rotation // 90)
    frame = read(video([PICTURE], rotation=rotation, mirrored=mirrored))
    assert difference(frame.rgb, shown[:, ::-1] if mirrored else shown) < 3


@pytest.mark.parametrize("container", ["mp4", "matroska", "mpegts", "h264"])
@pytest.mark.parametrize(("width", "pixel_format"), [(72, "yuv420p"), (108, "yuv420p10le")])
def test_pixels_are_made_square(container, width, pixel_format):
    squeezed = cv2.resize(PICTURE, (width, 64), interpolation=cv2.INTER_CUBIC)
    shape = Fraction(96, width)
    frame = read(video([squeezed], container, pixel_format=pixel_format, pixel_shape=shape))
    assert (frame.width, frame.height) == (96, 64)
    assert difference(frame.luma, grey(PICTURE)) < 2
    assert difference(frame.rgb, PICTURE) < 3


@pytest.mark.parametrize(
    ("container", "codec", "options"),
    [("dv", "dvvideo", {}), ("mxf", "mpeg2video", {"g": 3, "bf": 2}), ("mxf", "libx264", {"g": 3})],
)
def test_broadcast_containers(container, codec, options):
    clip = [cv2.resize(each, (720, 576)) for each in CLIP[:7]]
    data = video(clip, container, codec, pixel_shape=Fraction(16, 15), **options)
    sequence = assert_consistent(data)
    assert [time for _, time, _ in sequence] == pytest.approx(np.arange(7) / 25)
    assert difference(sequence[6][2].rgb, cv2.resize(CLIP[6], (768, 576))) < 2.5
    with pytest.raises(DamagedFileError, match="cut short"):
        read(data[: len(data) * 2 // 3])


@pytest.mark.parametrize("curve", ["arib-std-b67", "smpte2084"])
def test_high_dynamic_range_looks_as_the_scene_did(curve):
    tissue = (PICTURE * [0.7, 0.45, 0.4]).astype(np.uint8)
    to_2020 = np.array(
        [[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.088, 0.8956]]
    )
    nits = 203 * (tissue / 255) ** 2.4 @ to_2020.T
    if curve == "smpte2084":
        power = (nits / 10_000) ** (1305 / 8192)
        signal = ((107 + 2413 * power) / (128 + 2392 * power)) ** (2523 / 32)
    else:
        scene = 12 * (nits / 1000) ** (1 / 1.2)
        upper = 0.17883277 * np.log(np.maximum(scene, 1) - 0.28466892) + 0.55991073
        signal = np.where(scene <= 1, np.sqrt(scene) / 2, upper)
    coded = np.rint(255 * signal).astype(np.uint8)
    options = {"pixel_format": "yuv444p10le", "colour_space": "BT2020", "crf": 0}
    frame = read(video([coded], **options, **{"x264-params": f"transfer={curve}"}))
    assert difference(coded, tissue) > 8
    assert difference(frame.rgb, tissue) < 1.5
    assert difference(frame.luma, grey(tissue)) < 3


def test_a_stream_that_grows_says_so_before_its_references_fill():
    large = [cv2.resize(each, (640, 480)) for each in CLIP[:6]]
    media = opened(video(CLIP[:6], "h264") + video(large, "h264"))
    widths, growths = [], []
    media.on_growth = lambda: growths.append((media.width, widths.count(640)))
    widths.extend(frame.width for _, _, frame in media.frames())
    assert widths == [96] * 6 + [640] * 6
    assert growths[-1] == (640, 0)


def test_seeking_takes_a_step_for_each_frame_and_is_not_done_twice():
    with opened(video(CLIP, "h264")) as media:
        assert len(list(media.seek(30))) >= 30
        assert not list(media.seek(30))
        assert difference(media.frame(30).rgb, CLIP[30]) < 3


@pytest.mark.parametrize(
    "data",
    [
        index_first(video(CLIP, g=5)),
        video(CLIP, "avi", "mjpeg", full_range=True),
        video(CLIP, "matroska", g=5),
        video(CLIP, "mpegts", g=5),
        dicom_video(CLIP, "mpeg2video", "mpeg2video", fragments=4),
    ],
    ids=["mp4", "avi", "mkv", "ts", "dicom"],
)
def test_a_cut_video_gives_its_good_frames_and_then_an_error(data):
    cut = data[: len(data) * 2 // 3 | 1]
    frames, error = read_all(cut)
    assert isinstance(error, DamagedFileError)
    assert len(frames) > 10
    assert np.array_equal(frames, read_all(data)[0][: len(frames)])
    with pytest.raises(DamagedFileError, match="cut short"):
        read(cut)


@pytest.mark.parametrize("codec", CODECS)
def test_a_transport_stream_cut_at_a_packet_invents_nothing(codec):
    data = video(CLIP[::8], "mpegts", codec, g=2)
    intact, _ = read_all(data)
    for size in range(TS_PACKET, len(data), TS_PACKET):
        assert not invents_pixels(read_all(data[:size])[0], intact)


def test_a_stream_larger_than_its_container_says():
    data = bytearray(video([np.zeros((1200, 1200, 3), np.uint8)], "avi", "mjpeg", full_range=True))
    header_end = data.index(b"movi")
    data[:header_end] = data[:header_end].replace(struct.pack("<I", 1200), struct.pack("<I", 16))
    with pytest.raises((TooLargeError, DamagedFileError)):
        opened(data, max_pixels=10_000).frame()


def test_a_reference_to_another_file_is_not_followed(tmp_path, monkeypatch):
    data = video(CLIP[:3], "mov")
    (tmp_path / "other.mov").write_bytes(data)
    monkeypatch.chdir(tmp_path)
    path = b"other.mov\0"
    alias = bytes(130) + struct.pack(">HH16xHH", 1, 1, 2, len(path)) + path + b"\xff\xff\0\0"
    entry = struct.pack(">I4sI", 12 + len(alias), b"alis", 0) + alias
    start = data.index(b"dref") + 12
    pointer = bytearray(data[:start] + entry + data[start + 12 :])
    for box in (b"moov", b"trak", b"mdia", b"minf", b"dinf", b"dref"):
        place = pointer.rindex(box) - 4
        struct.pack_into(
            ">I", pointer, place, int.from_bytes(pointer[place : place + 4]) + len(alias)
        )
    pixels = slice(pointer.index(b"mdat") + 4, pointer.rindex(b"moov") - 4)
    pointer[pixels] = bytes(pixels.stop - pixels.start)
    (tmp_path / "pointer.mov").write_bytes(pointer)
    with av.open("./pointer.mov", container_options={"enable_drefs": "1"}) as trusting:
        assert len(list(trusting.decode(video=0))) == 3
    with (tmp_path / "pointer.mov").open("rb") as file, pytest.raises(DamagedFileError):
        open_media(file, max_pixels=10**6).frame()


def test_a_long_video_is_not_read_whole():
    class Counting(io.BytesIO):
        largest = 0

        def read(self, size=-1):
            data = super().read(size)
            self.largest = max(self.largest, len(data))
            return data

    noise = np.random.default_rng(0).integers(0, 256, (40, 96, 128, 3), np.uint8)
    file = Counting(dicom_video(noise, "mpeg2video"))
    assert len(list(open_media(file, max_pixels=10**6).frames())) == 40
    assert file.largest < len(file.getvalue()) / 5


def test_an_exotic_codec_is_named():
    with pytest.raises(UnsupportedFormatError, match="snow"):
        read(video(CLIP[:2], "avi", "snow"))


def test_sound_alone():
    file = io.BytesIO()
    with av.open(file, "w", format="mp4") as output:
        stream = output.add_stream("aac", 8000, layout="mono")
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 4096), np.float32), "fltp", "mono")
        silence.sample_rate = 8000
        output.mux([*stream.encode(silence), *stream.encode()])
    with pytest.raises(UnsupportedFormatError, match="no video"):
        read(file.getvalue())
