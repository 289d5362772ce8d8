import io
import struct
import tracemalloc

import cv2
import imagecodecs
import numpy as np
import pydicom
import pytest
from pydicom import uid

from evenblur.errors import DamagedFileError, TooLargeError, UnsupportedFormatError
from tests.media import samples
from tests.media.reading import PICTURE, difference, opened, read
from tests.media.samples import SAMPLES, deepened, dicom, dicom_compressed, dicom_still, pillow
from tests.pictures import grey

GREY = grey(PICTURE)


def edited(data, edit, **options):
    dataset = pydicom.dcmread(io.BytesIO(data))
    edit(dataset)
    file = io.BytesIO()
    pydicom.dcmwrite(file, dataset, **options)
    return file.getvalue()


@pytest.mark.parametrize("kind", ["dicom-jpeg", "dicom-deflated", "dicom-h264"])
def test_facts_lead_to_the_instance_and_not_to_the_patient(kind):
    data = SAMPLES[kind](PICTURE)
    dataset, facts = pydicom.dcmread(io.BytesIO(data)), opened(data).dicom
    assert facts.sop_class_uid == dataset.SOPClassUID
    assert facts.sop_instance_uid == dataset.SOPInstanceUID
    assert (facts.series_uid, facts.study_uid) == (
        dataset.SeriesInstanceUID,
        dataset.StudyInstanceUID,
    )
    assert facts.device_model == samples.DEVICE_MODEL
    assert samples.PATIENT_ID not in repr(facts)


def test_a_fact_that_swallowed_the_patient_s_name_is_dropped():
    data = bytearray(dicom(PICTURE))
    model = data.index(samples.DEVICE_MODEL.encode())
    struct.pack_into("<H", data, model - 2, data.index(b"\x10\0\x20\0LO") - model)
    assert opened(data).dicom.device_model is None


@pytest.mark.parametrize("syntax", [uid.ImplicitVRLittleEndian, uid.ExplicitVRLittleEndian])
def test_a_bare_data_set(syntax):
    data = dicom(PICTURE, syntax, preamble=False)
    meta_size = 12 + struct.unpack_from("<I", data, 8)[0]
    assert np.array_equal(read(data[meta_size:]).pixels, PICTURE)


def test_an_icon_is_not_the_picture():
    def add_icon(dataset):
        icon = pydicom.dcmread(io.BytesIO(dicom(GREY[:8, :8])))
        icon.is_undefined_length_sequence_item = True
        dataset.IconImageSequence = [icon]
        dataset["IconImageSequence"].is_undefined_length = True

    assert np.array_equal(read(edited(dicom(PICTURE), add_icon)).pixels, PICTURE)


def test_bits_beside_the_stored_ones_are_ignored():
    assert np.array_equal(read(dicom(deepened(GREY, 12) | 0x8000, BitsStored=12)).luma, GREY)
    high = dicom(deepened(GREY, 12) << 4, BitsStored=12, HighBit=15)
    assert np.array_equal(read(high).luma, GREY)


@pytest.mark.parametrize("syntax", ["native", "rle", "jpeg-ls", "jpeg-2000"])
@pytest.mark.parametrize("pixels", [PICTURE[:33, :35], deepened(GREY, 16)[:33, :35], GREY[:1, :1]])
def test_odd_sizes(syntax, pixels):
    pixels = pixels.copy()
    data = {
        "native": lambda: dicom(pixels),
        "rle": lambda: dicom_compressed([pixels], uid.RLELossless, samples.run_lengths),
        "jpeg-ls": lambda: dicom_compressed(
            [pixels], uid.JPEGLSLossless, imagecodecs.jpegls_encode
        ),
        "jpeg-2000": lambda: dicom_compressed([pixels], uid.JPEG2000, imagecodecs.jpeg2k_encode),
    }[syntax]()
    assert np.array_equal(read(data).pixels, pixels)


def test_ycbcr_labelled_rgb():
    assert difference(read(dicom_still(PICTURE, PhotometricInterpretation="RGB")).rgb, PICTURE) < 2


def test_rgb_that_only_the_label_declares():
    def unmarked(pixels):
        data = pillow(pixels, "JPEG", quality=95, keep_rgb=True).replace(b"Adobe", b"Other")
        data = data.replace(b"R\x11\0G\x11\0B\x11", b"\1\x11\0\2\x11\0\3\x11")
        return data.replace(b"R\0G\0B\0", b"\1\0\2\0\3\0")

    assert difference(read(unmarked(PICTURE)).rgb, PICTURE) > 10
    data = dicom_compressed([PICTURE], uid.JPEGBaseline8Bit, unmarked)
    assert difference(read(data).rgb, PICTURE) < 1


def test_lossless_ycbcr_under_a_jfif_segment():
    def compress(pixels):
        data = imagecodecs.jpeg8_encode(
            pixels, lossless=True, colorspace="RGB", outcolorspace="RGB"
        )
        return data[:2] + pillow(GREY, "JPEG")[2:20] + data[2:]

    ycbcr = cv2.cvtColor(PICTURE, cv2.COLOR_RGB2YCrCb)[..., [0, 2, 1]].copy()
    data = dicom_compressed(
        [ycbcr], uid.JPEGLossless, compress, PhotometricInterpretation="YBR_FULL"
    )
    assert difference(read(data).rgb, PICTURE) < 0.5


def test_limited_range_is_stretched():
    black_and_white = np.tile(np.array([16, 235, 128, 128], np.uint8), GREY.size // 2)
    data = dicom(
        PICTURE, data=black_and_white.tobytes(), PhotometricInterpretation="YBR_PARTIAL_422"
    )
    assert np.array_equal(read(data).rgb[5, :2], [[0] * 3, [255] * 3])


def test_frames_have_times():
    with opened(SAMPLES["dicom-frames"](PICTURE)) as media:
        assert [time for _, time, _ in media.frames()] == pytest.approx([0, 0.04, 0.08])


def test_fewer_frames_than_declared():
    with pytest.raises(DamagedFileError):
        read(dicom(PICTURE, NumberOfFrames=2**31 - 1))


def test_a_jpeg_may_not_claim_more_than_its_instance():
    data = bytearray(dicom_still(PICTURE))
    struct.pack_into(">HH", data, data.index(b"\xff\xc0") + 5, 60000, 60000)
    with pytest.raises(DamagedFileError, match="contradicts"):
        read(data)


def test_deflated_frames_count_together():
    data = dicom(
        GREY, uid.DeflatedExplicitVRLittleEndian, data=bytes(GREY.size * 9), NumberOfFrames=9
    )
    with pytest.raises(TooLargeError):
        opened(data, max_pixels=GREY.size * 8)


def test_a_header_of_zeros_is_refused():
    data = dicom(PICTURE)
    with pytest.raises(DamagedFileError):
        opened(data[: data.index(b"\xe0\x7f\x10\x00")] + bytes(100_000))


def test_one_frame_of_many_is_read_alone():
    data = dicom(GREY, data=bytes(GREY.size * 3000), NumberOfFrames=3000)
    read(dicom(GREY))
    tracemalloc.start()
    read(data, 2999)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(data) / 20


def test_an_instance_with_no_pixels_is_named():
    def make_plan(dataset):
        dataset.SOPClassUID = uid.RTPlanStorage
        del dataset.PixelData, dataset.Rows

    with pytest.raises(UnsupportedFormatError, match="RT Plan"):
        read(edited(dicom(PICTURE), make_plan))


def test_an_exotic_transfer_syntax_is_named():
    with pytest.raises(UnsupportedFormatError, match="JPIP"):
        read(dicom_compressed([PICTURE], uid.JPIPHTJ2KReferenced, np.ndarray.tobytes))


@pytest.mark.parametrize(
    ("vector", "times"), [([0, 100, 250], [0, 0.1, 0.35]), ([0, 100], [0, 0.04, 0.08])]
)
def test_a_time_for_each_frame_comes_before_a_rate(vector, times):
    elements = {"NumberOfFrames": 3, "CineRate": 25, "FrameTimeVector": vector}
    media = opened(dicom(PICTURE, data=PICTURE.tobytes() * 3, **elements))
    assert [time for _, time, _ in media.frames()] == pytest.approx(times)
