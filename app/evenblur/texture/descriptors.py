"""The descriptors by name. Each takes a frame and a mask (nonzero where pixels count, or None)."""

from collections.abc import Callable

from evenblur.arrays import Bytes, Floats
from evenblur.media.frame import Frame
from evenblur.texture.ecm import ecm
from evenblur.texture.lbp import elbp, mrlbp
from evenblur.texture.lpq import lpq
from evenblur.texture.mfs import mfs
from evenblur.texture.multiscale import multiscale

Descriptor = Callable[[Frame, Bytes | None], Floats]

PAPER_DESCRIPTORS: dict[str, Descriptor] = {
    "mrlbp": mrlbp,
    "elbp": elbp,
    "mfs": mfs,
    "ecm": ecm,
    "lpq": lpq,
}
DESCRIPTORS: dict[str, Descriptor] = {"multiscale": multiscale, **PAPER_DESCRIPTORS}
