from pathlib import Path

import pytest

from evenblur.errors import DataSetError
from evenblur.training.sigma.threshold import Errors, suggest


def sorted_as(sharp, blurry):
    classes = {"sharp": sharp, "blurry": blurry}
    return [
        (Path(name, f"{index}.png"), blur)
        for name, blurs in classes.items()
        for index, blur in enumerate(blurs)
    ]


def test_the_suggestion_lies_between_the_classes():
    found = suggest(sorted_as([1, 1.6, 1.8, 2, None], [3, 3.2, 5]), max_blur=1.5)
    assert (found.sharp, found.blurry, found.undetermined) == (4, 3, 1)
    assert found.errors == Errors(0.75, 0)
    assert (found.suggested_max_blur, found.suggested_errors) == (2.5, Errors(0, 0))


def test_error_rates_are_of_pictures_that_the_threshold_was_not_fitted_to():
    found = suggest(sorted_as([1, 1.1, 1.2, 1.3, 2.9], [3, 3.1, 3.2, 3.3, 3.4]), max_blur=1.5)
    assert found.suggested_max_blur == 2.95
    assert found.suggested_errors.sharp_called_blurry == 0.2


def test_a_group_is_never_split():
    scopes = {"old": (3, 4), "new": (1, 2)}
    scored = [
        (Path(name, scope, f"{index}.png"), blur)
        for scope, blurs in scopes.items()
        for name, blur in zip(("sharp", "blurry"), blurs, strict=True)
        for index in range(5)
    ]
    assert suggest(scored, max_blur=1.5).suggested_errors == Errors(0.5, 0.5)


def test_too_few_pictures_are_refused():
    with pytest.raises(DataSetError, match="blurry/ needs at least 2"):
        suggest(sorted_as([1, 1], [3, None]), max_blur=1.5)
