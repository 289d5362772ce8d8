"""The watershed of the colour gradient, with its basins merged."""

import cv2
import numpy as np

from evenblur.regions.scene import Scene
from evenblur.regions.segmentation import Segmentation
from evenblur.regions.segmenters.flooding import flood

SMOOTHING = 1.0  # σ in pixels
SHALLOWEST = 2  # grey levels of gradient; a shallower basin is noise


def segment(scene: Scene) -> Segmentation:
    smooth = cv2.GaussianBlur(scene.working, (0, 0), SMOOTHING)
    red, green, blue = cv2.split(cv2.morphologyEx(smooth, cv2.MORPH_GRADIENT, None))
    relief = np.maximum(np.maximum(red, green), blue)
    # The mean of its two ends makes a pixel on a slope drain to its lowest neighbour.
    across = cv2.addWeighted(relief[:, 1:], 0.5, relief[:, :-1], 0.5, 0)
    down = cv2.addWeighted(relief[1:], 0.5, relief[:-1], 0.5, 0)
    return flood(scene.working, across, down, SHALLOWEST)
