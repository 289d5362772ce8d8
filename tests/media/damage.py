"""Seeded damage to a file, and what reading it then gives."""

import io

import numpy as np

from evenblur.errors import EvenblurError
from evenblur.media.reader import open_media

MAX_PIXELS = 4_000_000
HEADER_BYTES = 1200


def read_all(data):
    """Each frame's pixels, until an error; and that error. Any but ours escapes."""
    frames = []
    try:
        with open_media(io.BytesIO(data), max_pixels=MAX_PIXELS) as media:
            for _, _, frame in media.frames():
                assert frame.luma.shape == frame.pixels.shape[:2]
                frames.append(frame.pixels)
            media.frame(media.count - 1)
    except EvenblurError as error:
        return frames, error
    return frames, None


def truncations(data, count, seed=0):
    random = np.random.default_rng(seed)
    return [data[:size] for size in random.integers(1, len(data), count)]


def flips(data, count, seed=0):
    """Up to four bytes changed; in every other copy, within the headers at either end."""
    random = np.random.default_rng(seed)
    for number in range(count):
        copy = np.frombuffer(data, np.uint8).copy()
        reach = min(HEADER_BYTES, len(data))
        span = (-reach // 2, reach) if number % 2 else (0, len(data))
        places = random.integers(*span, random.integers(1, 5))
        copy[places] ^= random.integers(1, 256, len(places), np.uint8)
        yield copy.tobytes()


def invents_pixels(frames, intact):
    """Whether any frame is not one that the intact file has."""
    return not all(any(np.array_equal(frame, other) for other in intact) for frame in frames)
