"""The report as a web page: one file that loads nothing and runs no script, or live."""

import sqlite3
from base64 import b64encode
from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import cache, partial

import cv2
from jinja2 import Environment, PackageLoader, StrictUndefined

from evenblur.archive.item import ItemError
from evenblur.archive.reports.digest import BARS_TO_LIMIT, digest_of
from evenblur.archive.reports.pictures import locate, orthanc_of
from evenblur.archive.sources import open_source
from evenblur.errors import EvenblurError
from evenblur.media.encode import encode
from evenblur.media.frame import Frame

LONGEST_SIDE = 2048  # pixels of an embedded picture, so that a scope's frame keeps its size

TEMPLATES = Environment(
    loader=PackageLoader("evenblur.archive.reports"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters |= {"number": "{:,}".format, "percent": "{:.0%}".format}


def render_page(
    database: sqlite3.Connection,
    *,
    picture_of: Callable[[int], str | None] | None = None,
    page_of: Callable[[str], str | None] | None = None,
    live: bool = False,
) -> str:
    """The two functions give the address of an item's picture, and of a study's own page."""
    return TEMPLATES.get_template("report.html").render(
        vars(digest_of(database)),
        bars_to_limit=BARS_TO_LIMIT,
        picture_of=picture_of,
        page_of=page_of,
        live=live,
    )


def render_with_pictures(database: sqlite3.Connection) -> str:
    """A file for which the sources are asked for pictures and links. It lacks what they refuse."""
    with ExitStack() as stack:
        opened = cache(lambda config: stack.enter_context(closing(open_source(config))))
        away = set()

        def page_of(study: str) -> str | None:
            if (orthanc := orthanc_of(database, study)) is None or orthanc in away:
                return None
            try:
                return opened(orthanc).page_of(study)
            except (EvenblurError, ItemError):
                away.add(orthanc)
                return None

        return render_page(database, picture_of=cache(partial(_embed, database)), page_of=page_of)


def _embed(database: sqlite3.Connection, item: int) -> str | None:
    try:
        frame = locate(database, item).fetch()
    except EvenblurError:
        return None
    if (scale := LONGEST_SIDE / max(frame.width, frame.height)) < 1:
        size = [max(round(scale * side), 1) for side in (frame.width, frame.height)]
        frame = Frame(cv2.resize(frame.rgb, size, interpolation=cv2.INTER_AREA))
    return f"data:image/jpeg;base64,{b64encode(encode(frame, 'jpeg')).decode()}"
