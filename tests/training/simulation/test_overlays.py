import numpy as np
import pytest
from evenblur.training.simulation.overlays import add_overlays

from evenblur.training.simulation.chance import Chance


@pytest.mark.parametrize("shape", [(200, 260), (200, 260, 3)])
def test_what_is_hidden_shows_nothing_of_the_scene(shape):
    hidden_pixels = 0
    for seed in range(20):
        dark, light = np.full(shape, 60, np.uint8), np.full(shape, 160, np.uint8)
        hidden = add_overlays(dark, Chance(seed))
        add_overlays(light, Chance(seed))
        assert (dark[hidden] == light[hidden]).all()
        assert (dark[~hidden] != light[~hidden]).mean() > 0.7
        hidden_pixels += hidden.sum()
    assert hidden_pixels
