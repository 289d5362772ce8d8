import cv2
import numpy as np
import pytest

from evenblur.regions.network import CELL, DETAIL_CHANNELS
from evenblur.training.mask import examples
from evenblur.training.mask.sources import Labelled, MaskSources, find_photos
from evenblur.training.simulation.chance import Chance
from tests import pictures
from tests.regions.scenes import half_blurred
from tests.training.sources import sources

SOURCES = MaskSources([Labelled(*half_blurred())], [pictures.scene(seed=1)], [], sources())
SIZE = (128, 96)


@pytest.mark.parametrize(
    "kind", [each for each in examples.KINDS if each is not examples.simulated]
)
def test_what_an_example_calls_blurry_has_less_detail(kind):
    detail = {True: [], False: []}
    for seed in range(20):
        example = kind(SOURCES, SIZE, Chance(seed))
        luma = pictures.blurred(pictures.grey(example.pixels).astype(np.float32), 1)
        energy = np.abs(cv2.Laplacian(luma, -1))
        blurry = cv2.resize(example.blurry, luma.shape[::-1]) > 127
        for label, values in detail.items():
            values.extend(energy[blurry == label])
    if kind is examples.isolated:
        assert not detail[True]
    else:
        assert np.median(detail[True]) < 0.7 * np.median(detail[False] or [1.5])


def test_a_seed_gives_the_same_example():
    for seed in range(20):
        first, second = (examples.draw(SOURCES, SIZE, Chance(seed)) for _ in range(2))
        assert first[0].detail.shape == (DETAIL_CHANNELS, 96 // CELL, 128 // CELL)
        np.testing.assert_equal(first, second)


def test_listed_photos_are_left_out(tmp_path):
    for name in "a.png", "b.png", "c d.png":
        (tmp_path / name).write_bytes(pictures.encoded(pictures.scene()))
    soft = tmp_path / "soft.txt"
    soft.write_bytes("\ufeffc d.png\r\n# a.png\r\nb.png".encode())
    assert find_photos(tmp_path, soft) == [tmp_path / "a.png"]
