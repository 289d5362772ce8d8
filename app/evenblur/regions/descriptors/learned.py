"""The blur network's answer, pooled over each region."""

import cv2

from evenblur.regions.descriptors.moments import Columns
from evenblur.regions.scene import Scene
from evenblur.regions.segmentation import Segmentation

SUREST = 8  # log-odds; beyond this a few pixels would outvote the rest of their region


def network(scene: Scene, regions: Segmentation) -> Columns:
    assert scene.network is not None
    colours, detail = scene.network_input
    odds, log_sigma = scene.network(colours[None], detail[None])[0][0]
    return {
        name: regions.means(cv2.resize(plane, regions.size))
        for name, plane in {"odds": odds.clip(-SUREST, SUREST), "log_sigma": log_sigma}.items()
    }
