import numpy as np
import pytest
from scipy.signal import correlate2d

from evenblur.blur.sigma.moments import FIRST_STRIDE, LEVELS, MIN_SAMPLES, tile_moments
from evenblur.blur.sigma.tiles import TILE, View
from tests.overlays import photo

SLOPE, CURVE, ONE = np.array([-1, 0, 1]), np.array([1, -2, 1]), np.array([0, 1, 0])


def plain_moments(plane, stride):
    def filtered(values, down, across):
        kernel, padded = np.outer(down, across), np.pad(values, 1, constant_values=np.nan)
        height, width = values.shape
        shifts = np.argwhere(kernel)
        return sum(
            kernel[row, at] * padded[row : row + height, at : at + width] for row, at in shifts
        )

    dx, dy = filtered(plane, ONE, SLOPE), filtered(plane, SLOPE, ONE)
    dxx, dyy = filtered(plane, ONE, CURVE), filtered(plane, CURVE, ONE)
    dxy, grain = filtered(plane, SLOPE, SLOPE) / 4, filtered(plane, CURVE, CURVE)
    rx, ry = filtered(dxx + dyy, ONE, SLOPE), filtered(dxx + dyy, SLOPE, ONE)
    slope, curvature, third = dx**2 + dy**2, dxx**2 + dyy**2 + 2 * dxy**2, rx**2 + ry**2
    values = np.array([
        dx**2, dy**2, dx * dy, slope**0.5, slope**2,
        dxx**2 + dxy**2, dyy**2 + dxy**2, dxy * (dxx + dyy), curvature**0.5, curvature**2,
        rx**2, ry**2, rx * ry, third**0.5, third**2,
        dxy**2, grain**2, slope * curvature, slope * third,
        -slope * (dx * rx + dy * ry), (dxx + dyy) ** 3,
    ])[:, 2::stride]  # fmt: skip
    valid = np.isfinite(values).all(axis=0)
    return np.append(values[:, valid].sum(axis=1) / max(valid.sum(), 1), valid.sum())


@pytest.mark.parametrize(
    ("cell", "corner"), [(8, (0, 0)), (8, (13, 35)), (2, (5, 6)), (16, (70, 90))]
)
def test_moments_match_plain_ones_and_skip_what_is_not_clean(cell, corner):
    luma = photo()[:128, :144].copy()
    clean = np.full((128 // cell, 144 // cell), 255, np.uint8)
    clean[48 // cell, 64 // cell] = clean[80 // cell, 96 // cell] = 0
    (found,) = tile_moments(View(luma, cell, clean, clean), np.array([corner], np.int32))

    top, left = corner
    plane = np.where(clean.repeat(cell, 0).repeat(cell, 1), luma, np.nan)
    plane = plane[top : top + TILE, left : left + TILE - 1]
    for level in range(LEVELS):
        expected = plain_moments(plane, 1 if level else FIRST_STRIDE)
        if expected[-1] < MIN_SAMPLES:
            expected[:-1] = found[level - 1, :-1]
        np.testing.assert_allclose(found[level], expected, rtol=2e-3, atol=0.05)
        plane = correlate2d(plane, np.outer([1, 3, 3, 1], [1, 3, 3, 1]) / 64, "valid")[::2, ::2]
