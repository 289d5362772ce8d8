import json

from evenblur.cli.evaluate import TEXTURE_FIGURES
from tests.pictures import saved
from tests.texture.weaves import CLASSES, data_set, weave

PAPER = ("--descriptor", "mrlbp", "--profile", "contrast-light", "--no-augment")


def test_train_classify_and_evaluate(cli, tmp_path, models_dir):
    train = data_set(tmp_path / "train", 5)
    (train / "dots" / "Thumbs.db").write_bytes(b"stray")
    (train / "dots" / "broken.png").write_bytes(b"\x89PNG\r\n\x1a\n")
    trained = cli("train", "texture", train, "--name", "mine", *PAPER)
    assert "broken.png" in trained.stderr
    assert "Thumbs.db" not in trained.stderr
    assert "by image" in trained.stdout
    manifest = json.loads((models_dir / "texture/mine/1/manifest.json").read_text())
    assert (manifest["data"]["images"], manifest["recipe"]["profile"]["measure"]) == (
        15,
        "contrast",
    )

    picture = saved(weave("stripes"), tmp_path / "new.png")
    reply = json.loads(cli("classify", picture, "--json", texture_model="mine").stdout)
    assert (reply["label"], reply["model"]) == ("stripes", "mine/1"), reply

    test, figures = data_set(tmp_path / "test", 2, first_seed=0), tmp_path / "figures"
    saved(weave("dots"), test / "other" / "a.png")
    evaluated = cli("evaluate", "texture", test, "--model", "mine", "--json", "--figures", figures)
    report = json.loads(evaluated.stdout)
    assert report["levels"][0]["accuracy"] > 0.8
    assert list(report["recall"]) == CLASSES
    assert "'other'" in evaluated.stderr
    assert sorted(path.name for path in figures.iterdir()) == sorted(TEXTURE_FIGURES)


def test_evaluating_other_classes_names_the_models(cli, tmp_path):
    refused = cli("evaluate", "texture", data_set(tmp_path / "test", 1), status=1)
    assert "corduroy" in refused.stderr
