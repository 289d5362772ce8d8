import json

import numpy as np

from evenblur.cli.evaluate import MASK_FIGURES
from tests import pictures
from tests.regions.scenes import data_set, half_blurred


def test_a_tree_is_mirrored_and_a_bad_file_costs_only_itself(cli, tmp_path):
    pixels, truth = half_blurred()
    pictures.saved(pixels, tmp_path / "in" / "deep" / "half.bmp")
    (tmp_path / "in" / "broken.jpg").write_bytes(b"no picture")
    result = cli("mask", tmp_path / "in", "-o", tmp_path / "out", status=1)
    assert "broken.jpg" in result.stderr
    written = pictures.decoded((tmp_path / "out" / "deep" / "half.png").read_bytes())
    assert np.mean(written == truth) > 0.9


def test_a_model_is_fitted_to_the_network_and_evaluated(cli, tmp_path):
    folder = data_set(tmp_path / "data", 3)
    (folder / "images" / "Thumbs.db").write_bytes(b"stray")
    trained = cli("train", "mask", folder, "--name", "mine", "--classifier", "tree")
    assert "IF " in trained.stdout
    assert "network.odds" in trained.stdout
    result = cli(
        "evaluate", "mask", folder, "--model", "mine", "--json", "--figures", tmp_path / "plots"
    )
    assert json.loads(result.stdout)["f_measure"] > 0.9
    drawn = {path.name for path in (tmp_path / "plots").iterdir()}
    assert drawn == set(MASK_FIGURES)
