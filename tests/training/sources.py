"""Generated pictures for the simulator to draw on."""

from functools import cache

import numpy as np

from evenblur.training.simulation.sources import Photo, ScopeFrame, Sources
from tests.overlays import photo, tissue
from tests.pictures import blurred


@cache
def sources():
    everywhere = np.full_like(photo(), 255)
    photos = [Photo(photo(seed), everywhere, 0.3, str(seed)) for seed in range(2)]
    frames = [
        ScopeFrame(luma, everywhere, luma, sigma, "patient", grade, cause)
        for luma, sigma, grade, cause in (
            (tissue(), 0.7, 1, ""),
            (blurred(tissue(), 4), 4, 4, "defocus"),
        )
    ]
    return Sources(photos, frames, [np.random.default_rng(0).standard_normal((99, 99), np.float32)])
