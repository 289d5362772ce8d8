"""Score blur, equalize it, classify textures in spite of it, and mask blurry regions.

>>> import evenblur
>>> evenblur.score("frame.jpg").usable
True

Importing this package changes nothing in the process, and loads no other library. The functions
and their results come from `evenblur.functions`, which is imported when one is first used.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from evenblur.errors import EvenblurError

__all__ = [
    "BlurMask",
    "Classification",
    "EqualizedImage",
    "EvenblurError",
    "Features",
    "FrameScore",
    "FrameScores",
    "Region",
    "Score",
    "Summary",
    "classify",
    "equalize",
    "features",
    "frames",
    "mask",
    "score",
]

if TYPE_CHECKING:
    from evenblur.functions import (
        BlurMask,
        EqualizedImage,
        FrameScores,
        classify,
        equalize,
        features,
        frames,
        mask,
        score,
    )
    from evenblur.operations.classify import Classification
    from evenblur.operations.features import Features
    from evenblur.operations.frames import FrameScore, Summary
    from evenblur.operations.mask import Region
    from evenblur.operations.verdict import Score

    __version__: str
else:

    def __getattr__(name: str) -> object:
        if name == "__version__":
            return import_module("importlib.metadata").version(__name__)
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        value = globals()[name] = getattr(import_module("evenblur.functions"), name)
        return value

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
