import numpy as np
import pytest

from evenblur.blur.sigma.features import FLOOR, MIN_ISOTROPY, describe
from evenblur.blur.sigma.moments import tile_moments
from evenblur.blur.sigma.tiles import View
from evenblur.media.frame import Frame
from tests.areas import find_area
from tests.overlays import photo, tissue


def plain_features(moments, shares):
    moments = moments.astype(float).transpose(2, 0, 1)  # moments, tiles, levels
    features, energies, directions = [], [], []
    for xx, yy, xy, magnitude, fourth in np.split(moments[:15], 3):
        energy = xx + yy + FLOOR
        direction = (xx - yy + 2j * xy) / energy
        common = np.average(direction, 0, shares) * np.ones_like(direction)
        features += [
            np.log(energy),
            np.log(1 + MIN_ISOTROPY - abs(direction)),
            np.log((magnitude**2 + FLOOR) / energy),
            np.log((fourth + FLOOR**2) / energy**2),
            (direction * common.conj()).real,
            abs(common),
        ]
        energies.append(energy)
        directions.append(direction)
    twist, grain, edge_curvature, edge_third, edge_peak, skew, samples = moments[15:]
    curvature, edges = energies[1], moments[4] + FLOOR**2
    features += [
        np.log((twist + FLOOR) / curvature),
        np.log((grain + FLOOR) / curvature),
        np.log(samples + 1),
        directions[1].real,
        np.arcsinh(skew / curvature**1.5),
        np.log((edge_curvature + FLOOR**2) / edges),
        np.log((edge_third + FLOOR**2) / edges),
        np.arcsinh(10 * edge_peak / edges),
    ]
    return np.stack(features, axis=2).reshape(len(shares), -1)


@pytest.mark.parametrize("luma", [photo(), tissue(), np.full((90, 170), 80, np.uint8)])
def test_features_match_plain_ones(luma):
    view = View.of(find_area(Frame(luma)))
    tiles = describe(view)
    expected = plain_features(tile_moments(view, tiles.corners), tiles.shares)
    np.testing.assert_allclose(tiles.features, expected, atol=1e-3)
