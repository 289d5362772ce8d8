"""A decoder that runs out of memory, in a process whose address space is really limited."""

import ctypes
import io
import multiprocessing
import resource
import sys
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, suppress

import cv2
import numpy as np
import psutil
import pytest

from evenblur.media.encode import encode
from evenblur.media.reader import open_media
from tests.media.reading import PICTURE
from tests.media.samples import SAMPLES

M_MMAP_THRESHOLD = -3  # from glibc's malloc.h
KINDS = (
    *("jpeg", "jpeg-progressive", "jpeg-turned", "png", "tiff-lzw", "webp", "gif", "avif", "heic"),
    *("dicom-jpeg-2000", "mp4", "mov-hevc-10", "ts-mpeg2", "avi-mjpeg"),
)


@contextmanager
def room_for(size):
    limits = resource.getrlimit(resource.RLIMIT_AS)
    resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_AS, limits)


def outcomes(data):
    """What reading and writing the file gives with ever more room, until it works."""

    def attempt():
        with open_media(io.BytesIO(data), max_pixels=10**7) as media:
            encode(media.frame(colour=True), "jpeg")

    ctypes.CDLL(None).mallopt(M_MMAP_THRESHOLD, 1 << 16)  # so that no freed buffer is kept
    attempt()  # loads the libraries
    seen, ballast = [], []
    with suppress(MemoryError), room_for(0):
        while True:  # takes up what malloc has in stock
            ballast.append(np.empty(1 << 17, np.uint8))
    for room in range(1 << 19, 1 << 28, 1 << 20):
        try:
            with room_for(room):
                attempt()
            return [*seen, "read"]
        except Exception as error:
            seen.append(type(error).__name__)
    return seen


@pytest.fixture(scope="module")
def process():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        yield pool


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces this limit.")
@pytest.mark.parametrize("kind", KINDS)
def test_a_lack_of_memory_is_never_called_damage(process, kind):
    data = SAMPLES[kind](cv2.resize(PICTURE, (1280, 720)))
    assert set(process.submit(outcomes, data).result()) == {"MemoryError", "read"}
