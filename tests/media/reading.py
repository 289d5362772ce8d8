"""Shorthands for the tests of the readers."""

import io

import numpy as np

from evenblur.media.reader import open_media
from tests.pictures import blurred, scene

PICTURE = blurred(scene(64, 96), 1)


def opened(data, max_pixels=10**7):
    return open_media(io.BytesIO(data), max_pixels=max_pixels)


def read(data, index=0):
    with opened(data) as media:
        return media.frame(index)


def difference(first, second):
    assert first.shape == second.shape
    return np.abs(first.astype(float) - second).mean()
