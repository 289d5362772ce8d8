"""Text in many typefaces, for screens, cards and pages."""

import string
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from evenblur.arrays import Bytes
from evenblur.training.simulation.chance import Chance

# These come with Matplotlib.
TYPEFACES = (
    *("DejaVuSans", "DejaVuSans-Bold", "DejaVuSansMono", "DejaVuSansMono-Bold", "DejaVuSerif"),
    *("STIXGeneral", "STIXGeneralBol", "cmss10", "cmtt10"),
)
PROSE = list(string.ascii_lowercase + "aeeinorst" * 2 + "ACST,." + " " * 10)
LABELS = list(string.ascii_letters + string.ascii_uppercase + string.digits * 4 + "::://-.      ")


def words(length: int, chance: Chance, *, prose: bool = False) -> str:
    return "".join(chance.choice(PROSE if prose else LABELS, length)).strip() or "0"


def lettering(texts: Sequence[str], size: int, chance: Chance) -> list[Bytes]:
    """The opacity of each text, about `size` pixels tall, all in one random style."""
    # A character generator has few pixels to a letter, and enlarges them.
    zoom = max(size // 10, 1) if chance.happens(0.12) else 1
    typeface = chance.pick([*TYPEFACES, None, None, None])
    stretch, weight = chance.pick([1, 1, chance.scale(0.65, 1.3)]), chance.whole(1, 2)
    method = cv2.INTER_NEAREST if zoom > 1 else cv2.INTER_LINEAR
    plates = (_render(text, size // zoom, typeface, weight) for text in texts)
    return [cv2.resize(each, None, None, zoom * stretch, zoom, method) for each in plates]


def stamp(canvas: Bytes, opacity: Bytes, corner: tuple[int, int], ink: int) -> None:
    """Paint through `opacity` from a left and top, as far as the canvas reaches."""
    left, top = corner
    part = canvas[top : top + len(opacity), left : left + opacity.shape[1]]
    share = opacity[: len(part), : part.shape[1]] / np.float32(255)
    part[:] = part + share * (np.float32(ink) - part) + 0.5


def _render(text: str, size: int, typeface: str | None, weight: int) -> Bytes:
    if typeface is None:
        style = cv2.FONT_HERSHEY_SIMPLEX, size / 30
        width = cv2.getTextSize(text, *style, weight)[0][0]
        plate = np.zeros((size * 4 // 3, width + 4), np.uint8)
        return cv2.putText(plate, text, (2, size), *style, 255, weight, cv2.LINE_AA)
    font = _font(typeface, size)
    image = Image.new("L", (round(font.getlength(text)) + 4, size * 4 // 3))
    ImageDraw.Draw(image).text((2, 0), text, 255, font)
    return np.asarray(image)


@cache
def _font(typeface: str, size: int) -> ImageFont.FreeTypeFont:
    path = files("matplotlib") / f"mpl-data/fonts/ttf/{typeface}.ttf"
    return ImageFont.truetype(str(path), size, layout_engine=ImageFont.Layout.BASIC)
