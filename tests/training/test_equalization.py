import csv

import cv2
import numpy as np
import pytest

from evenblur.blur.equalizer.kernels import added_sigma
from evenblur.blur.equalizer.search import Target
from evenblur.cli.reproduce import EQUALIZATION_FILES
from evenblur.errors import DataSetError
from evenblur.media.frame import Frame
from evenblur.operations.equalize import apply_profile
from evenblur.store.profile import Profile
from evenblur.training.experiments.equalization import find_sets, reproduce
from evenblur.training.experiments.equalization.measures import (
    SIGMAS,
    Measurements,
    prediction_errors,
)
from evenblur.training.experiments.equalization.methods import BlurSeries
from tests.pictures import grey, saved, scene


def grain(length, seed):
    """Noise, streaked along its rows or, for a negative length, its columns."""
    noise = np.random.default_rng(seed).random((64, 64))
    streaked = cv2.blur(noise, (max(length, 1), max(-length, 1)))
    return cv2.normalize(streaked, None, 20, 235, cv2.NORM_MINMAX, cv2.CV_8U)


def test_the_experiments_run_on_kylbergs_own_layout(tmp_path, library):
    for label, length in (("across1", 9), ("down1", -9)):
        for seed, name in enumerate(["a-p001", "a-p002", "a-p003", "b-p001", "b-p002", "c-p001"]):
            saved(grain(length, seed), tmp_path / "kylberg" / f"{label}-{name}.png")
    assert [len(pictures) for pictures in find_sets(tmp_path / "kylberg")] == [6, 4]

    results = reproduce(tmp_path / "kylberg", tmp_path / "out", library)

    assert results.curves("lpq", "contrast", "median").shape == (10, 9)
    assert (results.best("mrlbp", "ideal") == 1).all()
    assert {path.name for path in (tmp_path / "out").iterdir()} == set(EQUALIZATION_FILES)
    rows = list(csv.DictReader((tmp_path / "out" / "accuracy.csv").read_text().splitlines()))
    assert {row["family"] for row in rows} >= {"none", "crete", "sigma", "default-recipe"}


def test_another_layout_is_refused_with_the_two_that_work(tmp_path):
    saved(grain(1, 0), tmp_path / "wood" / "1.png")
    with pytest.raises(DataSetError, match=r"train/<class>/.*Kylberg"):
        find_sets(tmp_path)


def test_a_measure_that_follows_the_class_errs_only_between_classes():
    offsets = np.array([[0], [0], [100], [100]])
    values = {"crete": offsets + np.array(SIGMAS), "contrast": -offsets - np.array(SIGMAS)}
    errors = prediction_errors(Measurements(np.array(list("aabb")), values))
    assert {(error.intra_class, error.inter_class) for error in errors} == {(0, 0.5)}


def test_the_experiments_equalize_as_the_service_does(library):
    luma = grey(scene(96, 96))
    profile = Profile(measure="contrast", threshold=15, method="iterative", area="full")
    passes = BlurSeries(luma).passes_to(Target("contrast", 15, "iterative"))
    assert added_sigma(passes) == apply_profile(Frame(luma), profile, library).added_sigma > 0
