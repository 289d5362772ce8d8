import csv

import numpy as np
import pytest

from evenblur.blur.measures import measure
from evenblur.errors import BadParameterError, DataSetError
from evenblur.media.frame import Frame
from evenblur.store.library import Library
from evenblur.training.calibrate import calibrate
from tests.areas import find_area
from tests.pictures import blurred, decoded, grey, saved, scene

SHARP = grey(scene(128, 128))
LADDER = [blurred(SHARP, sigma) for sigma in np.linspace(0, 1.8, 10)]


@pytest.fixture
def ladder(tmp_path):
    for index, pixels in enumerate(LADDER):
        saved(pixels, tmp_path / "ladder" / f"{index}.png")
    return tmp_path / "ladder"


def test_a_folder_is_mirrored_with_a_report_and_a_summary_by_class(cli, tmp_path):
    source, output = tmp_path / "in", tmp_path / "out"
    soft = blurred(SHARP, 12)
    saved(SHARP, source / "fine" / "patient" / "a.jpg")
    saved(SHARP, source / "=smooth" / "b.png")
    saved(soft, source / "=smooth" / "c.png")
    (source / "fine" / "broken.png").write_bytes(b"not a picture")
    (source / "fine" / "Thumbs.db").write_bytes(b"stray")

    result = cli("equalize", source, "-o", output, "--profile", "contrast-medium", status=1)

    assert "broken.png" in result.stderr
    assert [line.split() for line in result.stdout.splitlines()] == [
        ["class", "files", "equalized", "already-blurrier", "unreachable", "error"],
        ["=smooth", "2", "1", "1", "0", "0"],
        ["fine", "2", "1", "0", "0", "1"],
        ["(all)", "4", "2", "1", "0", "1"],
    ]
    rows = list(csv.DictReader((output / "equalize.csv").read_text().splitlines()))
    assert [(row["output"], row["status"]) for row in rows] == [
        ("'=smooth/b.png", "equalized"),
        ("'=smooth/c.png", "already-blurrier"),
        ("", "error"),
        ("fine/patient/a.png", "equalized"),
    ]
    written = Frame(decoded((output / "fine/patient/a.png").read_bytes()))
    after = measure(find_area(written), ["contrast"])["contrast"]
    assert float(rows[3]["after"]) == pytest.approx(after)
    assert (decoded((output / "=smooth/c.png").read_bytes()) == soft).all()


def test_one_file_takes_the_format_of_its_name(cli, tmp_path):
    source = saved(SHARP, tmp_path / "a.png")
    assert "equalized" in cli("equalize", source, "-o", tmp_path / "b.jpg").stdout
    assert (tmp_path / "b.jpg").read_bytes().startswith(b"\xff\xd8")
    assert ".png" in cli("equalize", source, "-o", tmp_path / "b.gif", status=1).stderr
    assert not (tmp_path / "equalize.csv").exists()


def test_calibrate_stores_a_profile_that_pins_its_sigma_model(cli, ladder, models_dir):
    cli("calibrate", ladder, "--name", "mine", "--measure", "sigma", "--threshold", 3)
    stored = Library(models_dir).profile("mine")
    recipe = stored.recipe
    assert (recipe.threshold, recipe.method, recipe.sigma_version) == (3, "exact", 2)
    assert stored.manifest.evaluation["statuses"] == {"equalized": 10}


@pytest.mark.parametrize("name", ["marziliano", "crete", "contrast", "laplacian"])
def test_a_quantile_is_the_share_that_is_sharper(ladder, library, name):
    draft = calibrate(ladder, library, measure=name, quantile=0.3, area="full")
    assert draft.recipe.method == "iterative"
    assert draft.evaluation["statuses"] == {"equalized": 3, "already-blurrier": 7}


def test_blurred_copies_make_a_stronger_profile(ladder, library):
    plain, stronger = (
        calibrate(ladder, library, measure="contrast", quantile=0.5, blur_up_to=sigma).recipe
        for sigma in (0, 4)
    )
    assert stronger.threshold < plain.threshold / 2


@pytest.mark.parametrize("options", [{}, {"quantile": 0.5, "threshold": 1}, {"quantile": 50}])
def test_calibrate_needs_one_share_or_one_threshold(ladder, library, options):
    with pytest.raises(BadParameterError):
        calibrate(ladder, library, measure="crete", **options)


def test_calibrate_names_an_unreadable_file_and_goes_on(ladder, library, capsys):
    (ladder / "broken.png").write_bytes(b"not a picture")
    assert calibrate(ladder, library, measure="crete", quantile=0.5).images == 10
    assert capsys.readouterr().err.count("broken.png") == 1


def test_flat_pictures_give_no_threshold(tmp_path, library):
    saved(np.full((64, 64), 99, np.uint8), tmp_path / "flat.png")
    with pytest.raises(DataSetError, match="detail"):
        calibrate(tmp_path, library, measure="contrast", quantile=0.5)
