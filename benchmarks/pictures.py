"""Distinct real pictures of any size, made from the public sets in `data/`."""

from pathlib import Path

import cv2
import numpy as np

from evenblur.files import find_pictures, read_frame
from tests.pictures import encoded

DATA = Path("data")
JPEG_QUALITY = 90


def mosaic(width: int, height: int, seed: int = 0, source: str = "sharp/photos") -> np.ndarray:
    """Pictures side by side, so that a large one keeps real detail at every pixel."""
    paths = find_pictures(DATA / source)
    random = np.random.default_rng(seed)
    wall = np.empty((height, width, 3), np.uint8)
    top = 0
    while top < height:
        left, step = 0, height
        while left < width:
            tile = read_frame(paths[random.integers(len(paths))]).rgb[
                : height - top, : width - left
            ]
            wall[top : top + len(tile), left : left + tile.shape[1]] = tile
            left, step = left + tile.shape[1], min(step, len(tile))
        top += step
    return wall


def endoscopy(width: int, height: int, number: int) -> np.ndarray:
    """A whole frame with its border, text and panel, scaled to the size."""
    paths = find_pictures(DATA / "endoscopy/uncropped")
    frame = read_frame(paths[number % len(paths)]).rgb
    return cv2.resize(frame, (width, height), interpolation=cv2.INTER_CUBIC)


def jpeg(pixels: np.ndarray) -> bytes:
    flags = [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY]
    return cv2.imencode(".jpg", cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR), flags)[1].tobytes()


def jpegs(width: int, height: int) -> list[bytes]:
    """Eight endoscopy frames and eight mosaics of photographs, in turn."""
    return [
        jpeg(make(width, height, number)) for number in range(8) for make in (endoscopy, mosaic)
    ]


def textures(side: int) -> list[bytes]:
    """Grey PNGs, each of one material."""
    folders = sorted((DATA / "textures/kth-tips/test").iterdir())
    sources = (str(folder.relative_to(DATA)) for folder in folders)
    return [encoded(mosaic(side, side, source=source)[..., 0].copy()) for source in sources]
