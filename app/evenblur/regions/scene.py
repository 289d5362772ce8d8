"""One picture as the segmenters and descriptors see it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from evenblur.arrays import Array, Bytes
from evenblur.blur.area import Area
from evenblur.blur.scaling import resize, size_within
from evenblur.lazy import lazy
from evenblur.regions.clustering import Clustering
from evenblur.regions.network import NetworkInput, network_input

WORKING_PIXELS = 640 * 640  # the paper's methods see a larger picture shrunk to this

Network = Callable[[Array, Array], Sequence[Array]]


@dataclass
class Scene:
    rgb: Bytes
    area: Area
    clustering: Clustering
    network: Network | None = None

    @lazy
    def working(self) -> Bytes:
        height, width = self.rgb.shape[:2]
        return resize(self.rgb, size_within(width, height, WORKING_PIXELS, step=1))

    @lazy
    def network_input(self) -> NetworkInput:
        return network_input(self.rgb, self.area.luma)
