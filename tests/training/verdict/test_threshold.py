import numpy as np
import pytest

from evenblur.blur.sigma.assessment import Assessment
from evenblur.errors import DataSetError
from evenblur.training.verdict.labels import AssessedLabels
from evenblur.training.verdict.threshold import Errors, suggest


def sorted_as(sharp, blurry, groups=None):
    blurs = [*sharp, *blurry]
    retake = np.arange(len(blurs)) >= len(sharp)
    groups = np.array(groups or range(len(blurs)))
    return AssessedLabels([Assessment(blur=blur) for blur in blurs], retake, groups)


def test_the_suggestion_lies_between_the_classes():
    found = suggest(sorted_as([1, 1.6, 1.8, 2], [3, 3.2, 5]), max_blur=1.5)
    assert (found.sharp, found.blurry) == (4, 3)
    assert found.errors == Errors(0.75, 0)
    assert (found.suggested_max_blur, found.suggested_errors) == (2.5, Errors(0, 0))
    assert "EVENBLUR_MAX_BLUR=2.5" in found.advice


def test_error_rates_are_of_pictures_that_the_threshold_was_not_fitted_to():
    found = suggest(sorted_as([1, 1.1, 1.2, 1.3, 2.9], [3, 3.1, 3.2, 3.3, 3.4]), max_blur=1.5)
    assert found.suggested_max_blur == 2.95
    assert found.suggested_errors.sharp_called_blurry == 0.2


def test_a_group_is_never_split_and_a_useless_threshold_is_called_so():
    scopes = ["old"] * 5 + ["new"] * 5
    found = suggest(sorted_as([3] * 5 + [1] * 5, [4] * 5 + [2] * 5, scopes * 2), max_blur=1.5)
    assert found.suggested_errors == Errors(0.5, 0.5)
    assert found.advice.startswith("No threshold works")


def test_a_threshold_that_is_right_already_is_kept():
    assert "gains nothing" in suggest(sorted_as([1, 1.1, 1.2], [3, 3.1, 3.2]), max_blur=2).advice


def test_too_few_pictures_are_refused():
    with pytest.raises(DataSetError, match="2 pictures to retake"):
        sorted_as([1, 1], [3])
