"""Carrying regions' probabilities to the picture's pixels, with outlines that follow its edges."""

import cv2
import numpy as np

from evenblur.arrays import Array, Bytes, Floats
from evenblur.blur.scaling import Size
from evenblur.regions.segmentation import Segmentation

SPAN = 9  # pixels of the small copy; a little more than a superpixel, so that their grid vanishes
EDGE = 10  # grey levels of deviation from which an edge holds an outline


def paint(regions: Segmentation, probability: Array, size: Size) -> Bytes:
    """Each pixel's probability as a grey level, by a guided filter (He, Sun and Tang, 2010)."""
    guide, values = regions.luma, probability.astype(np.float32).take(regions.labels)
    guide_mean, mean = _mean(guide), _mean(values)
    variance = _mean(guide * guide) - guide_mean * guide_mean
    slope = (_mean(guide * values) - guide_mean * mean) / (variance + EDGE**2)
    smooth = _mean(slope) * guide + _mean(mean - slope * guide_mean)
    return cv2.resize(cv2.multiply(smooth, 255, dtype=cv2.CV_8U), size)


def _mean(plane: Floats) -> Floats:
    return cv2.blur(plane, (SPAN, SPAN))
