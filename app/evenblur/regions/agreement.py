"""Making a mask agree with the score, which it may refine but not overrule."""

import math

import cv2
import numpy as np

from evenblur.arrays import Array, Floats
from evenblur.blur.area import Area
from evenblur.blur.sigma.assessment import STEEPNESS, Assessment
from evenblur.regions.segmentation import Segmentation

# In a scope's frame the score decides, and a region's own log-odds count only as far as they differ
# from the field's. In a photo they decide, because people's masks taught them.
PHOTO_SAY, SUREST = 0.005, 8  # there the score's log-odds, up to this many, only break ties
# How far the marked share of the evidence may lie from what `sharp_fraction` leaves.
PHOTO_LEEWAY, SCOPE_LEEWAY = 0.7, 0.22
BARELY = 0.2  # log-odds
MOST_IF_SHARP = 0.72  # of the evidence, in a picture that is mostly sharp


def local_blurs(regions: Segmentation, area: Area, found: Assessment) -> Array:
    """The score's `blur` in each region."""
    return np.exp(regions.means(_spread(np.log(found.part_blurs), regions, area)))


def agree(
    odds: Array, regions: Segmentation, area: Area, found: Assessment, max_blur: float
) -> Array:
    """The regions' log-odds of blur, given their own and a map of the score's."""
    sizes = regions.areas
    if area.layout is not None:
        sizes = sizes * (255.001 - regions.means(cv2.resize(area.layout.hidden, regions.size)))
    of_score = STEEPNESS * np.log(local_blurs(regions, area, found) / max_blur)
    refined = of_score + odds - np.average(odds, weights=sizes)
    own = odds + PHOTO_SAY * of_score.clip(-SUREST, SUREST)
    odds = own + found.scope * (refined - own)

    evidence = sizes * (regions.means(_spread(found.part_weights, regions, area)) + 1e-9)
    blurry_share = found.part_weights[found.part_blurs > max_blur].sum()
    leeway = PHOTO_LEEWAY + found.scope * (SCOPE_LEEWAY - PHOTO_LEEWAY)
    most = (
        blurry_share + leeway if blurry_share > 0.5 else min(blurry_share + leeway, MOST_IF_SHARP)
    )

    def line(marked_share: float) -> float:
        """The log-odds above which so much of the evidence lies."""
        if not 0 < marked_share < 1:
            return math.copysign(math.inf, 0.5 - marked_share)
        return np.quantile(odds, 1 - marked_share, weights=evidence, method="inverted_cdf")

    # The least sure regions change sides, just barely, and the others keep their probability.
    odds = np.where(odds < line(most), np.minimum(odds, -BARELY), odds) if line(most) > 0 else odds
    least = line(blurry_share - leeway)
    return np.where(odds >= least, np.maximum(odds, BARELY), odds) if least < 0 else odds


def _spread(cells: Floats, regions: Segmentation, area: Area) -> Floats:
    """A map of the field's box, as a plane of the size of the regions' picture."""
    left, top, right, bottom = area.layout.box if area.layout else (0, 0, 1, 1)
    corner = np.multiply((left, top), regions.size)
    zoom = np.multiply((right - left, bottom - top), regions.size) / cells.shape[::-1]
    matrix = np.column_stack([np.diag(zoom), corner + (zoom - 1) / 2])
    return cv2.warpAffine(cells, matrix, regions.size, borderMode=cv2.BORDER_REPLICATE)
