import numpy as np
import pytest

from evenblur.errors import DataSetError
from evenblur.media.frame import Frame
from evenblur.store.library import Library
from evenblur.store.onnx_model import OnnxModel
from evenblur.store.texture import ExpertOutputs, FeatureRecipe, softmax
from evenblur.training.pictures import find_labelled
from evenblur.training.texture.evaluate import Outcomes, report
from evenblur.training.texture.fit import fit_default
from evenblur.training.texture.graphs import STRETCH, fit_svm, graph, linear_svm
from evenblur.training.texture.table import BLUR_LEVELS, Table, survey, tabulate
from evenblur.training.texture.train import assign_folds, calibrate, train_texture
from tests.pictures import saved, scene
from tests.texture.weaves import CLASSES, SIDE, data_set, trained, weave

QUICK = {"descriptor": "mrlbp", "profile": None, "augment": False, "seed": 0}


def rows_of(folder, library, *, augment=False, seed=0):
    recipe = FeatureRecipe(descriptor="mrlbp", profile=None, patch_size=SIDE, colour=False)
    return tabulate(find_labelled(folder), recipe, library, augment=augment, seed=seed)[1]


def test_the_manifest_holds_the_validation():
    model = Library(trained()).texture("weaves")
    evaluation = model.manifest.evaluation
    assert (evaluation["split"], evaluation["folds"]) == ("by group", 3)
    assert [level["blur"] for level in evaluation["levels"]] == [*BLUR_LEVELS, 6, 8, 12]
    assert list(evaluation["recall"]) == model.manifest.classes == CLASSES
    assert min(evaluation["recall"].values()) > 0.9
    assert evaluation["levels"][-1]["too_blurry"] > 0.9
    assert (model.recipe.patch_size, model.recipe.colour) == (SIDE, False)


def test_a_fold_holds_whole_groups_and_twins(tmp_path, library):
    data_set(tmp_path, 14, groups=7)
    for name in "a.png", "b.png":
        saved(weave("dots"), tmp_path / "dots" / name)
    table = rows_of(tmp_path, library)
    folds = assign_folds(table, seed=0)
    assert len(set(zip(table.groups, folds, strict=True))) == 7 + 1
    for label in range(3):
        assert set(folds[table.labels == label]) == set(range(5))


def test_a_class_with_one_group_is_learnt_but_not_validated(tmp_path, library, capsys):
    data_set(tmp_path, 4, ["clouds", "dots"])
    data_set(tmp_path, 4, ["stripes"], groups=1)
    draft = train_texture(tmp_path, library, **QUICK)
    assert draft.classes == CLASSES
    assert draft.evaluation["split"] == "by group and image"
    assert draft.evaluation["recall"]["stripes"] is None
    assert "'stripes' is learnt but not validated" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"classes": []}, "no class folders"),
        ({"classes": ["dots"]}, "two classes"),
        ({"count": 1}, "nothing to validate"),
        ({"groups": 1}, "nothing to validate"),
    ],
)
def test_an_unusable_folder_is_explained(tmp_path, library, options, message):
    with pytest.raises(DataSetError, match=message):
        train_texture(data_set(tmp_path, **{"count": 2} | options), library, **QUICK)


def test_a_seed_repeats_the_copies(tmp_path, library):
    data_set(tmp_path, 1)
    first, again, other = (
        rows_of(tmp_path, library, augment=True, seed=seed).features for seed in (1, 1, 2)
    )
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_the_survey_finds_size_and_colour(tmp_path):
    for index, side in enumerate([60, 90, 400]):
        saved(Frame(weave("dots", 0, side, side)).rgb, tmp_path / "dots" / f"{index}.jpg")
    assert survey(find_labelled(tmp_path)) == (90, False)
    saved(scene(90, 90), tmp_path / "dots" / "colour.png")
    assert survey(find_labelled(tmp_path)) == (90, True)


def test_colour_tells_classes_apart_when_nothing_else_does():
    tints = {"red": [1.2, 0.95, 0.8], "blue": [0.8, 1.05, 1.2]}

    def pictures(seeds):
        return [
            Frame((weave("clouds", seed, 48, 48)[..., None] * tint).astype(np.uint8))
            for tint in tints.values()
            for seed in seeds
        ]

    predict = fit_default(pictures(range(3)), ["red"] * 3 + ["blue"] * 3)
    assert list(predict(pictures([8, 9]))) == ["red", "red", "blue", "blue"]


@pytest.mark.parametrize("classes", [2, 3])
def test_the_stored_svm_is_scikit_learns(tmp_path, library, classes):
    table = rows_of(data_set(tmp_path, 3, CLASSES[:classes]), library)
    margins = linear_svm().fit(table.features, table.labels).decision_function(table.features)
    scores = np.sinh(OnnxModel(graph(fit_svm(table, classes)))(table.features)) / STRETCH
    assert (scores[:, 1] if classes == 2 else scores) == pytest.approx(margins, abs=0.02)


def test_calibration_finds_the_true_temperature():
    random = np.random.default_rng(0)
    count = 9000
    scores = random.normal(size=(count, 3))
    labels = (softmax(scores / 0.5).cumsum(axis=1) < random.random((count, 1))).sum(axis=1)
    rows, sigmas = np.arange(count), np.resize(BLUR_LEVELS, count)
    scores[sigmas > 2] = random.normal(size=(4000, 3))  # past here it only guesses
    table = Table(scores, labels, rows, rows, sigmas, np.zeros(count, bool))
    calibration = calibrate(table, ExpertOutputs(scores, sigmas, random.uniform(0, 10, (count, 4))))
    assert calibration.temperature == pytest.approx(0.5, rel=0.05)
    assert calibration.validated_blur == 2 < calibration.blur_limit < 4
    assert calibration.distance_limit == pytest.approx(9.9, abs=0.1)


def test_the_report_tells_accuracy_from_right_labels():
    outcomes = Outcomes(
        levels=np.array([0, 0, 0, 0, 8]),
        truths=np.array([0, 0, 1, 1, 1]),
        probabilities=np.array([[1, 0], [1, 0], [1, 0], [0, 1], [1, 0]], float),
        unfamiliar=np.array([False, True, False, False, False]),
        too_blurry=np.array([False, False, False, False, True]),
    )
    figures = report(outcomes, ["a", "b", "c"], last_level=4)
    assert (figures.mean_accuracy, figures.mean_right, figures.calibration_error) == (
        0.75,
        0.5,
        0.25,
    )
    assert figures.recall == {"a": 1, "b": 0.5, "c": None}
    assert [(level.wrong, level.too_blurry) for level in figures.levels] == [(0.25, 0), (0, 1)]
