import numpy as np
import pytest

from evenblur.errors import BadParameterError, DataSetError
from evenblur.regions.pipeline import Pipeline
from evenblur.store.mask import CLASSIFIER
from evenblur.store.onnx_model import OnnxModel
from evenblur.training.experiments import regions as experiment
from evenblur.training.mask.classifiers import CLASSIFIERS, export, fit
from evenblur.training.mask.dataset import find_pairs
from evenblur.training.mask.metrics import score_picture, summarize
from evenblur.training.mask.samples import Samples, collect, most_correlated
from evenblur.training.mask.train import train_mask
from tests import pictures
from tests.areas import find_area
from tests.regions.scenes import data_set


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return data_set(tmp_path_factory.mktemp("masks"), 10)


@pytest.fixture(scope="module")
def samples(folder):
    pipeline = Pipeline(
        segmenter="watershed", clustering="k-means", descriptors=["fourier"], context=True
    )
    return collect(find_pairs(folder), pipeline, find_area)


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_each_classifier_learns_and_survives_export(samples, name):
    estimator = fit(name, samples, samples.names, seed=0)
    probabilities = OnnxModel(export(estimator))(samples.values)
    np.testing.assert_allclose(probabilities, estimator.predict_proba(samples.values), atol=1e-3)
    assert np.mean((probabilities[:, 1] > 0.5) == samples.blurry) > 0.9


def test_a_mixed_region_is_labelled_sharp(samples):
    mixed = (samples.blurry_share > 0.5) & (samples.blurry_share < 0.85)
    assert mixed.any()
    assert not samples.blurry[mixed].any()


def test_selection_takes_what_correlates_and_skips_repeats():
    random = np.random.default_rng(0)
    truth = random.integers(2, size=500)
    good, fair, noise = random.normal(truth * [[-3], [1], [0]])
    columns = {
        "flat": 0 * good,
        "noise": noise,
        "good": good,
        "copy": good + noise / 3,
        "fair": fair,
    }
    samples = Samples(list(columns), np.transpose(list(columns.values())), truth, truth, truth)
    assert most_correlated(samples, samples.names, 2) == ["good", "fair"]


def test_the_same_seed_gives_the_same_model(folder):
    first, second = (
        train_mask(folder, segmenter="pyramid", descriptors="selected", classifier="bagged-trees")
        for _ in range(2)
    )
    assert first.weights[CLASSIFIER] == second.weights[CLASSIFIER]
    assert len(first.recipe.columns) == 10


def test_figures_are_those_of_the_literature():
    probability, sharp, blurry = np.array([[0, 0.6, 1], [30, 10, 0], [20, 0, 40]])
    figures = summarize([score_picture(probability, sharp, blurry)])
    precision, recall = 40 / 50, 40 / 60
    assert figures == pytest.approx(
        {
            "pictures": 1,
            "f_measure": 1.3 * precision * recall / (0.3 * precision + recall),
            "accuracy": 0.7,
            "precision": precision,
            "recall": recall,
            "false_positive_rate": 0.25,
            "mae": 0.26,
            "calibration_error": 0.26,
            "false_positive_rate_at_0.9": 0,
        },
        abs=1e-4,
    )


def test_a_mask_may_hold_ones(tmp_path):
    (pair,) = find_pairs(data_set(tmp_path, 1))
    expected = pair.read()[1]
    pictures.saved(expected.astype(np.uint8), pair.mask)
    assert np.array_equal(pair.read()[1], expected)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.unlink(), "1.png has no mask"),
        (lambda path: pictures.saved(np.zeros((9, 9), np.uint8), path), "1.png is 9×9"),
    ],
)
def test_a_bad_pair_is_named(tmp_path, spoil, message):
    spoil(data_set(tmp_path, 2) / "masks" / "1.png")
    with pytest.raises(DataSetError, match=message):
        train_mask(tmp_path, segmenter="watershed")


def test_masks_of_one_class_are_refused(tmp_path):
    for pair in find_pairs(data_set(tmp_path, 2)):
        pictures.saved(np.zeros((96, 128), np.uint8), pair.mask)
    with pytest.raises(DataSetError, match="0 blurry regions"):
        train_mask(tmp_path, segmenter="watershed")


@pytest.mark.parametrize("option", ["segmenter", "descriptors", "classifier", "clustering"])
def test_an_unknown_choice_lists_the_known(folder, option):
    with pytest.raises(BadParameterError, match="Choose from"):
        train_mask(folder, **{option: "magic"})


def test_the_experiment_fills_the_tables(folder, tmp_path, monkeypatch):
    monkeypatch.setattr(experiment, "FOLDS", 2)
    rows = experiment.reproduce(folder, tmp_path, regions=100, clustering="k-means", seed=0)
    assert len({row[:3] for row in rows}) == 2 * 3 * 6
    assert min(row.accuracy for row in rows) > 0.7
    assert len((tmp_path / "regions.csv").read_text().splitlines()) == len(rows) + 1
    assert (tmp_path / "regions.png").stat().st_size
