"""The ways to cut a picture into regions."""

from collections.abc import Callable

from evenblur.regions.scene import Scene
from evenblur.regions.segmentation import Segmentation
from evenblur.regions.segmenters import pyramid, superpixels, watershed

SEGMENTERS: dict[str, Callable[[Scene], Segmentation]] = {
    "superpixels": superpixels.segment,
    "watershed": watershed.segment,
    "pyramid": pyramid.segment,
}
