import math

import cv2
import numpy as np
import pytest
from scipy.stats import spearmanr

from evenblur.training.simulation import lookalikes, optics
from evenblur.training.simulation.chance import Chance
from evenblur.training.simulation.screen import Field, Screen
from evenblur.training.simulation.shots import draw_frame, draw_shot
from tests import pictures
from tests.training.sources import sources


@pytest.mark.parametrize("draw", [draw_shot, draw_frame])
def test_a_seed_gives_the_same_shot(draw):
    for seed in range(8):
        first, second = (draw(sources(), Chance(seed)) for _ in range(2))
        np.testing.assert_array_equal(first.screen.luma, second.screen.luma)


def test_a_shot_with_more_sigma_has_less_fine_detail():
    shots = [draw_shot(sources(), Chance(seed), (150, 200)) for seed in range(200)]
    shots = [each for each in shots if not math.isnan(each.sigma) and not each.fault]
    scenes = [cv2.resize(each.scene, each.field.shape[::-1]) for each in shots]
    fine = [
        np.std(each - pictures.blurred(each, 1)) / np.std(each - pictures.blurred(each, 6))
        for each in scenes
    ]
    assert spearmanr([each.sigma for each in shots], fine).statistic < -0.7


@pytest.mark.parametrize("kind", sorted(optics.KINDS.keys() - {"zoom"}))
@pytest.mark.parametrize("sigma", [3, 7])
def test_a_point_of_light_spreads_by_sigma(kind, sigma):
    point = np.zeros((128, 128), np.float32)
    point[64, 64] = 1
    spread = optics.blur(point, sigma, Chance(1), kind).pixels.clip(0)
    covariance = np.cov(np.indices(spread.shape).reshape(2, -1), aweights=spread.ravel(), bias=True)
    assert np.linalg.eigvalsh(covariance)[-1] ** 0.5 == pytest.approx(sigma, rel=0.15)


def test_a_screen_knows_every_pixel_that_it_covers():
    for seed in range(30):
        chance = Chance(seed)
        field = Field.of_scope((200, 260), chance)
        screen = Screen.showing(np.full(field.shape, 120, np.uint8), field, chance)
        screen.add_panel(pictures.grey(pictures.scene(40, 40)), chance)
        screen.add_text(chance)
        changed = abs(screen.luma.astype(int) - 120) > 60
        assert (changed & ((screen.outside | screen.text) == 0)).mean() < 0.004


def test_a_sky_replaces_only_the_top_of_a_scene():
    scene = pictures.scene(200, 300)
    for seed in range(12):
        changed = (lookalikes.under_sky(scene, Chance(seed)) != scene).any(axis=2)
        assert changed[0].mean() > 0.8 > 0.2 > changed[-1].mean()


def test_a_surface_hides_a_side_of_a_scene_and_leaves_the_rest():
    scene = pictures.scene(200, 300)
    for seed in range(12):
        changed = (lookalikes.with_surface(scene, Chance(seed)) != scene).any(axis=2)
        sides = [side.mean() for side in (changed[0], changed[-1], changed[:, 0], changed[:, -1])]
        assert max(sides) > 0.8 > 0.2 > min(sides)
