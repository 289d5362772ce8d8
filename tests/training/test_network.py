import cv2
import numpy as np
import pytest
from evenblur.training.network.sources import Sources, find_photos

from evenblur.regions.network import CELL, DETAIL_CHANNELS, network_input
from evenblur.store.onnx_model import OnnxModel
from evenblur.training.network import examples, lookalikes
from evenblur.training.simulation.chance import Chance
from tests import pictures
from tests.regions.scenes import half_blurred

SOURCES = Sources([half_blurred()], [pictures.scene(seed=1)], [pictures.scene(seed=2)])
SIZE = (128, 96)


@pytest.mark.parametrize("kind", examples.KINDS)
def test_what_an_example_calls_blurry_has_less_detail(kind):
    detail = {True: [], False: []}
    for seed in range(12):
        example = kind(SOURCES, SIZE, Chance(seed))
        luma = pictures.blurred(pictures.grey(example.pixels).astype(np.float32), 1)
        energy = np.abs(cv2.Laplacian(luma, -1))
        blurry = cv2.resize(example.blurry, luma.shape[::-1]) > 127
        for label, values in detail.items():
            values.extend(energy[blurry == label])
    sharp = np.median(detail[False]) if detail[False] else 1.5
    assert np.median(detail[True]) < 0.7 * sharp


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


def test_a_seed_gives_the_same_example():
    for seed in range(10):
        first, second = (examples.draw(SOURCES, SIZE, Chance(seed)) for _ in range(2))
        assert first[0].detail.shape == (DETAIL_CHANNELS, 96 // CELL, 128 // CELL)
        np.testing.assert_equal(first, second)


def test_listed_photos_are_left_out(tmp_path):
    for name in "a.png", "b.png", "c d.png":
        (tmp_path / name).write_bytes(pictures.encoded(pictures.scene()))
    soft = tmp_path / "soft.txt"
    soft.write_bytes("\ufeffc d.png\r\n# a.png\r\nb.png".encode())
    assert find_photos(tmp_path, soft) == [tmp_path / "a.png"]


@pytest.mark.filterwarnings("ignore")
def test_the_exported_network_answers_as_pytorch_does_at_any_size():
    torch = pytest.importorskip("torch")
    from evenblur.training.network.model import BlurNetwork

    from evenblur.training.network.export import export

    network = BlurNetwork()
    exported = OnnxModel(export(network, []))
    for size in (20, 20), (100, 700):
        pixels = pictures.scene(*size)
        inputs = [part[None] for part in network_input(pixels, pictures.grey(pixels))]
        expected = network(*map(torch.from_numpy, inputs)).detach().numpy()
        np.testing.assert_allclose(exported.run(*inputs)[0], expected, atol=1e-4)
