import json

from tests.overlays import photo
from tests.pictures import blurred, saved


def test_evaluating_suggests_a_threshold_for_a_soft_scope(cli, tmp_path):
    for seed in range(3):
        saved(blurred(photo(seed), 2.2), tmp_path / "sharp" / f"{seed}.png")
        saved(blurred(photo(seed), 4), tmp_path / "blurry" / f"{seed}.png")
    found = json.loads(cli("evaluate", "score", tmp_path, "--json").stdout)
    assert 2.2 < found["suggested_max_blur"] < 4
    assert found["errors"]["sharp_called_blurry"] == 1
    assert set(found["suggested_errors"].values()) == {0}


def test_evaluating_names_the_missing_folder(cli, tmp_path):
    saved(photo(), tmp_path / "sharp" / "0.png")
    assert "blurry" in cli("evaluate", "score", tmp_path, status=1).stderr


def test_a_verdict_learns_a_strict_taste_that_a_setting_selects(cli, tmp_path):
    rows = ["File;Label;Group"]
    for seed in range(6):
        for sigma, label in (0, "keep"), (0.5, "keep"), (1.1, "retake"), (3, "retake"):
            saved(blurred(photo(seed), sigma), tmp_path / f"p{seed}" / f"{sigma}.png")
            rows.append(f"p{seed}\\{sigma}.png;{label};p{seed}")
    (tmp_path / "labels.csv").write_text("\n".join(rows))
    trained = cli("train", "verdict", tmp_path / "labels.csv", "--name", "strict")
    rates = [line.split() for line in trained.stdout.splitlines()[1:]]
    assert rates == [["before", "0.000", "0.500"], ["after", "0.000", "0.000"]]
    files = [saved(blurred(photo(9), sigma), tmp_path / f"{sigma}.png") for sigma in (0.4, 1.2)]
    lines = cli("score", *files, "--json", score_model="strict").stdout.splitlines()
    results = [(result["model"], result["usable"]) for result in map(json.loads, lines)]
    assert results == [("strict/1", True), ("strict/1", False)]


def test_a_verdict_says_when_it_gains_nothing(cli, tmp_path):
    for seed in range(5):
        saved(photo(seed), tmp_path / "sharp" / f"{seed}.png")
        saved(blurred(photo(seed), 4), tmp_path / "blurry" / f"{seed}.png")
    assert "gains nothing" in cli("train", "verdict", tmp_path, "--name", "same").stderr
