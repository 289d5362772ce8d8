"""Every kind of file, whole and damaged."""

import errno
import io
import logging
import struct
import tempfile
from functools import cache

import numpy as np
import pytest

from evenblur.errors import (
    BadParameterError,
    DamagedFileError,
    NoFileError,
    TooLargeError,
    UnsupportedFormatError,
)
from evenblur.media.reader import open_media
from tests.media.damage import flips, invents_pixels, read_all, truncations
from tests.media.reading import PICTURE, difference, opened, read
from tests.media.samples import LOSSLESS, PATIENT_NAME, SAMPLES, VIDEOS
from tests.pictures import grey

every_kind = pytest.mark.parametrize("kind", SAMPLES)


@cache
def sample(kind):
    return SAMPLES[kind](PICTURE)


@every_kind
@pytest.mark.parametrize("colour", [False, True])
def test_the_same_picture_reads_the_same(kind, colour):
    with opened(sample(kind)) as media:
        frame = media.frame(0, colour=colour)
    assert (frame.height, frame.width) == PICTURE.shape[:2]
    assert difference(frame.luma, grey(PICTURE)) < (0.15 if kind in LOSSLESS else 1.5)
    if frame.pixels.ndim == 3:
        assert difference(frame.rgb, PICTURE) < (1 if kind in LOSSLESS else 2.5)
    assert frame.pixels.flags.carray
    assert frame.luma.flags.carray
    assert frame.alpha is None or frame.opacity.min() == 255
    assert frame.pixels.nbytes <= media.width * media.height * media.bytes_per_pixel


@every_kind
def test_a_frame_by_number_is_that_frame_of_the_sequence(kind):
    with opened(sample(kind)) as media:
        frames = [frame for _, _, frame in media.frames()]
    with opened(sample(kind)) as media:
        assert media.count == len(frames)
        for index in reversed(range(media.count)):
            assert np.array_equal(media.frame(index).luma, frames[index].luma)
        with pytest.raises(BadParameterError, match=f"0 to {len(frames) - 1}"):
            media.frame(len(frames))


@every_kind
@pytest.mark.parametrize("new_file", [tempfile.TemporaryFile, tempfile.SpooledTemporaryFile])
def test_a_spooled_upload_reads_the_same_and_stays_open(kind, new_file):
    with new_file() as file:
        file.write(sample(kind))
        for _ in range(2):
            with open_media(file, max_pixels=10**6) as media:
                frame = media.frame()
    assert np.array_equal(frame.pixels, read(sample(kind)).pixels)


@every_kind
def test_the_pixel_limit_applies_when_a_file_is_opened(kind):
    pixels = PICTURE.shape[0] * PICTURE.shape[1]
    with pytest.raises(TooLargeError):
        opened(sample(kind), max_pixels=pixels - 1)
    opened(sample(kind), max_pixels=pixels).frame()


@every_kind
def test_a_file_cut_short_is_an_error_and_never_filled_in(kind):
    data = sample(kind)
    intact, _ = read_all(data)
    for copy in [*truncations(data, 6), data[:-20]]:
        frames, error = read_all(copy)
        assert not invents_pixels(frames, intact)
        # The first bytes alone may not show the format.
        assert isinstance(error, DamagedFileError) or (len(copy) < 400 and error.status == 415)


@every_kind
def test_flipped_bytes_raise_only_our_errors_and_say_nothing(kind, capfd, monkeypatch):
    data = sample(kind)
    monkeypatch.setattr(logging.root, "handlers", [logging.StreamHandler()])
    capfd.readouterr()
    errors = [read_all(copy)[1] for copy in flips(data, 10)]
    assert PATIENT_NAME[:5] not in repr(errors)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("kind", VIDEOS)
def test_a_video_has_its_frames_and_their_times(kind):
    with opened(sample(kind)) as media:
        taken = [(index, time) for index, time, _ in media.frames(every=2)]
        assert (media.count, media.is_video) == (6, True)
    assert taken == [(0, 0), (2, pytest.approx(0.08)), (4, pytest.approx(0.16))]


@pytest.mark.parametrize(
    ("kind", "marker", "offset", "layout"),
    [
        ("png", b"IHDR", 4, ">II"),
        ("gif", b"GIF", 6, "<HH"),
        ("bmp", b"BM", 18, "<II"),
        ("avif", b"ispe", 8, ">II"),
        ("heic", b"ispe", 8, ">II"),
        ("avi-mjpeg", b"strf", 12, "<II"),
    ],
)
def test_a_claim_beyond_the_library_s_own_limit_is_too_large(kind, marker, offset, layout):
    data = bytearray(sample(kind))
    struct.pack_into(layout, data, data.index(marker) + offset, 60_000, 60_000)
    with pytest.raises(TooLargeError):
        opened(data)


@every_kind
def test_only_what_is_read_whole_has_a_limit_in_bytes(kind):
    file = io.BytesIO(sample(kind))
    if kind in VIDEOS or kind.startswith(("dicom", "tiff")):
        assert open_media(file, max_pixels=10**6, max_bytes=100).width
    else:
        with pytest.raises(TooLargeError, match="100 bytes"):
            open_media(file, max_pixels=10**6, max_bytes=100)


def test_an_empty_file():
    with pytest.raises(NoFileError):
        read(b"")


@pytest.mark.parametrize(
    ("data", "named"),
    [
        (b"%PDF-1.7", "PDF"),
        (b"\xff\x0a\xfa\x1f", "JPEG XL"),
        (b'<?xml version="1.0"?>\n<svg/>', "SVG"),
        (b"#EXTM3U\n#EXTINF:1,\nother.ts\n", "playlists"),
        (b"ffconcat version 1.0\nfile other.mp4\n", "playlists"),
        (b"Good morning. " * 100, "no format"),
        (bytes(2000), "no format"),
    ],
)
def test_a_foreign_format_is_named(data, named):
    with pytest.raises(UnsupportedFormatError, match=named):
        read(data)


@pytest.mark.parametrize("kind", ["jpeg", "png", "tiff", "dicom", "mkv"])
def test_a_failing_disk_is_not_blamed_on_the_file(kind):
    class FailingDisk(io.BytesIO):
        def read(self, size=-1):
            data = super().read(size)
            if self.tell() > 1500:
                raise OSError(errno.EIO, "Input/output error")
            return data

        def readinto(self, buffer):
            return self.read()

    with pytest.raises(OSError, match="Input/output"):
        open_media(FailingDisk(sample(kind)), max_pixels=10**6).frame()
