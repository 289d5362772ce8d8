"""A picture's area, by the shipped model."""

from functools import cache
from pathlib import Path

from evenblur.store.library import Library


@cache
def _shipped():
    return Library(Path(__file__).with_name("no-models"))


def find_area(frame, mode="auto"):
    return _shipped().area_finder(mode)(frame)
