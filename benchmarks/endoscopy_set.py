"""Endoscopy frames with known blur, made from data/endoscopy/frames.

Tissue is cropped and blurred by each level of `blur`, and only then gets a crisp border, text, a
panel, glints, noise and JPEG. The overlays share no code with those of training, and use another
library's fonts and shapes.
"""

import io
import math
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from evenblur.defaults import FIELD_DIAGONAL
from evenblur.files import find_pictures, read_frame
from evenblur.parallel import parallel_map
from evenblur.training.simulation.defects import add_noise, gaussian_blur

FOLDER = Path("data/endoscopy/frames")
LEVELS = range(5)
LABELS = ["ID: 20417", "Name:", "Sex: F  Age: 61", "14/03/2026", "09:41:27", "Eh:A5  Cm:1"]
INKS = ["white", "white", (225, 225, 225), "yellow", (90, 255, 90)]


@dataclass(frozen=True)
class Display:
    size: tuple[int, int]
    field: tuple[int, int, int, int]  # left, top, right, bottom
    zoom: float  # of the tissue, which is mirrored out to fill the field


SCREENS = {
    "576p": Display((720, 576), (50, 20, 680, 556), 1),
    "576p, tissue enlarged 1.5×": Display((720, 576), (50, 20, 680, 556), 1.5),
    "1080p, tissue enlarged 2×": Display((1920, 1080), (560, 10, 1860, 1070), 2),
}


@dataclass(frozen=True)
class Sample:
    screen: str
    blur: int
    jpeg: bytes

    @property
    def luma(self) -> np.ndarray:
        return cv2.imdecode(np.frombuffer(self.jpeg, np.uint8), cv2.IMREAD_GRAYSCALE)


def samples(every: int = 1) -> list[Sample]:
    frames = list(enumerate(find_pictures(FOLDER)))[::every]
    return list(chain.from_iterable(parallel_map(lambda frame: _levels(*frame), frames)))


def _levels(index: int, path: Path) -> list[Sample]:
    """One frame at every level of blur. Overlays, noise and quality are drawn anew for each."""
    name = list(SCREENS)[index % len(SCREENS)]
    screen = SCREENS[name]
    tissue = _tissue(read_frame(path).rgb, screen)
    made = []
    for blur in LEVELS:
        random = np.random.default_rng([index, blur])
        blurred = gaussian_blur(tissue, blur * math.hypot(*tissue.shape[:2]) / FIELD_DIAGONAL)
        pixels = np.asarray(_dress(Image.fromarray(blurred), screen, random))
        noisy = add_noise(pixels, random.uniform(1, 6), random)
        file = io.BytesIO()
        Image.fromarray(noisy).save(file, "JPEG", quality=int(random.integers(60, 96)))
        made.append(Sample(name, blur, file.getvalue()))
    return made


def _tissue(rgb: np.ndarray, screen: Display) -> np.ndarray:
    """The part that is clear of the frames' own corners, text and panel."""
    height, width = rgb.shape[:2]
    part = np.rot90(rgb[height // 10 : -height // 10, width * 37 // 100 : width * 85 // 100])
    zoom = screen.zoom if height < 1000 else screen.zoom / 2  # two frames are HD already
    part = cv2.resize(part, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)
    left, top, right, bottom = screen.field
    part = part[: bottom - top, : right - left]
    missing = (0, bottom - top - len(part)), (0, right - left - part.shape[1]), (0, 0)
    return np.pad(part, missing, "symmetric")


def _dress(tissue: Image.Image, screen: Display, random: np.random.Generator) -> Image.Image:
    width, height = tissue.size
    unit = height / 540
    pen = ImageDraw.Draw(tissue)
    for _ in range(random.integers(5, 40)):
        corners = random.uniform(0, tissue.size) + unit * random.normal(
            0, random.uniform(2, 6), (6, 2)
        )
        pen.polygon(corners.ravel().tolist(), fill=(255, 255, int(random.integers(225, 256))))

    window = Image.new("L", tissue.size)
    pen, cut = ImageDraw.Draw(window), random.uniform(0.12, 0.25) * height
    match random.integers(3):
        case 0:
            pen.ellipse((0, (height - width) / 2, width, (height + width) / 2), fill=255)
        case 1:
            pen.rounded_rectangle((0, 0, width, height), cut, fill=255)
        case _:
            upper = [(0, cut), (cut, 0), (width - cut, 0), (width, cut)]
            pen.polygon(upper + [(width - x, height - y) for x, y in upper], fill=255)
    frame = Image.new("RGB", screen.size, (int(random.choice([0, 8, 19])),) * 3)
    left, top, _, bottom = screen.field
    frame.paste(tissue, (left, top), window)

    pen = ImageDraw.Draw(frame)
    panel = left - 12 * unit, bottom - 170 * unit, left + 200 * unit, bottom
    pen.rectangle(panel, fill=(18, 165, 135) if random.random() < 0.7 else "black")
    loop = panel[0] + 60 * unit, panel[1] + 50 * unit, panel[2] - 50 * unit, panel[3] - 10 * unit
    pen.arc(loop, 120, 20, fill=(70, 70, 70), width=round(5 * unit))
    font = ImageFont.load_default(round(random.uniform(13, 20) * unit))
    ink = INKS[random.integers(len(INKS))]
    pen.multiline_text((left + 10 * unit, top + 70 * unit), "\n".join(LABELS), ink, font, spacing=9)
    pen.text((left + width / 2, bottom - 40 * unit), "CF-H190  Scope 3", ink, font)
    pen.text((4, 2), "Endoscopy unit", ink, font)
    return frame
