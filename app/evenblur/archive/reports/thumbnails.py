"""Small pictures of items, fetched from their source when a report asks for them."""

import json
from base64 import b64encode
from contextlib import closing

import cv2

from evenblur.archive.item import Item, ItemError
from evenblur.archive.reports.rows import Row
from evenblur.archive.sources import open_source
from evenblur.errors import EvenblurError
from evenblur.media.encode import encode
from evenblur.media.frame import Frame
from evenblur.media.reader import open_media
from evenblur.settings import settings

SIDE = 320  # pixels, at most


def thumbnail(row: Row) -> str | None:
    """A `data:` address, of a video's best frame if it has one. None if it can't be had."""
    best = json.loads(row.outcome.best_frames or "[]")
    try:
        with (
            closing(open_source(row.root)) as source,
            source.open(Item(row.name)) as file,
            open_media(file, max_pixels=settings().max_pixels) as media,
        ):
            pixels = media.frame(best[0]["frame"] if best else 0).rgb
    except (EvenblurError, ItemError):
        return None
    scale = min(SIDE / max(pixels.shape[:2]), 1)
    size = [max(round(scale * side), 1) for side in pixels.shape[1::-1]]
    small = Frame(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA))
    return f"data:image/jpeg;base64,{b64encode(encode(small, 'jpeg')).decode()}"
