"""Short trainings of each network, through the commands."""

import json
import os
import re

import numpy as np
import pytest

if not os.environ.get("CI"):
    pytest.importorskip("torch", reason="`make network` installs PyTorch.")

import torch

from evenblur.regions.network import network_input
from evenblur.store.onnx_model import OnnxModel
from evenblur.store.sigma import OVERVIEW
from evenblur.training.area.examples import draw_example
from evenblur.training.mask.network import BlurNetwork
from evenblur.training.network.export import restore
from evenblur.training.sigma import overview
from evenblur.training.sigma.examples import draw_graded, draw_overview
from evenblur.training.simulation.chance import Chance
from tests import pictures
from tests.overlays import photo
from tests.regions.scenes import half_blurred
from tests.training.sources import sources

pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.fixture(autouse=True)
def _one_thread(monkeypatch):
    """PyTorch's threads wait for each other, which is very slow on a busy machine."""
    monkeypatch.setenv("EVENBLUR_WORKERS", "1")


@pytest.fixture
def sharp(tmp_path):
    for seed in range(4):
        pictures.saved(photo(seed), tmp_path / "sharp" / f"{seed}.png")
    return tmp_path / "sharp"


def losses_of(part, trained):
    return [float(loss) for loss in re.findall(rf"{part} (-?[\d.]+)", trained.stderr)]


def test_a_trained_sigma_model_scores_pictures(cli, sharp, tmp_path):
    trained = cli("train", "sigma", sharp, "--name", "own", "--scenes", 400, "--epochs", 60)
    losses = losses_of("picture", trained)
    assert losses[-1] < 0.7 * losses[0]
    files = [
        pictures.saved(pictures.blurred(photo(9), sigma), tmp_path / f"{sigma}.png")
        for sigma in (0, 4)
    ]
    lines = cli("score", *files, "--model", "own", "--json").stdout.splitlines()
    results = [(result["model"], result["verdict"]) for result in map(json.loads, lines)]
    assert results == [("own/1", "sharp"), ("own/1", "blurry")]


def test_a_trained_area_model_has_learned_something(cli, sharp):
    trained = cli("train", "area", sharp, "--name", "own", "--scenes", 200, "--epochs", 14)
    losses = losses_of("outside", trained)
    assert np.mean(losses[-3:]) < 0.8 * losses[0]
    cli("models", "check")


def test_the_overview_network_trains_and_exports(library, monkeypatch):
    monkeypatch.setattr(overview.Encoder, "load_pretrained", lambda _: None)  # needs no download
    screens = library.weights("area", "default")["model.onnx"]
    examples = [draw_overview(sources(), screens, seed > 12, Chance(seed)) for seed in range(16)]
    graded = [draw_graded(sources(), screens, Chance(seed)) for seed in range(6)]
    shipped = library.weights("sigma", "default")
    trained = OnnxModel(
        overview.train_overview(examples, graded, shipped["model.onnx"], epochs=4, seed=0)
    )
    luma, detail, facts = examples[0].overview
    inputs = luma[None, None], detail[None], facts[None], np.zeros((1, 4), np.float32)
    found, expected = trained.run(*inputs), OnnxModel(shipped[OVERVIEW]).run(*inputs)
    assert [each.shape for each in found] == [each.shape for each in expected]
    assert all(np.isfinite(each).all() for each in found)


def test_a_mask_network_is_trained_further_and_answers_as_pytorch_does(
    cli, sharp, library, tmp_path
):
    pixels, truth = half_blurred()
    pictures.saved(pixels, tmp_path / "set/images/a.png")
    pictures.saved(truth, tmp_path / "set/masks/a.png")
    start, result = tmp_path / "start.onnx", tmp_path / "result.onnx"
    start.write_bytes(library.weights("mask", "default")["network.onnx"])
    options = "--photos", sharp, "--tissue", sharp, "--start", start, "--steps", 3, "-o", result
    cli("train", "network", tmp_path / "set", *options)
    assert result.read_bytes() != start.read_bytes()
    network, exported = BlurNetwork(), OnnxModel(result.read_bytes())
    restore(network, result.read_bytes())
    for size in (20, 20), (100, 700):
        scene = pictures.scene(*size)
        inputs = [part[None] for part in network_input(scene, pictures.grey(scene))]
        expected = network.eval()(*map(torch.from_numpy, inputs)).detach().numpy()
        np.testing.assert_allclose(exported.run(*inputs)[0], expected, atol=1e-3)


def test_a_screens_planes_lie_where_its_border_is():
    for seed in range(40):
        small, planes = draw_example(sources(), Chance(seed))
        assert planes.shape == (4, len(small) // 2, small.shape[1] // 2)
        assert not (planes[1:][:, planes[0] == 255]).any()


def test_training_needs_sharp_pictures(cli, tmp_path):
    for seed in range(2):
        pictures.saved(pictures.blurred(photo(seed), 8), tmp_path / f"{seed}.png")
    refused = cli("train", "sigma", tmp_path, "--name", "own", "--scenes", 100, status=1)
    assert "sharp pictures" in refused.stderr
