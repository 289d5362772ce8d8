from pathlib import Path

import pytest

from evenblur.cli.places import targets_for
from evenblur.errors import BadParameterError


def targets(inputs, output):
    found = targets_for(list(map(Path, inputs.split())), Path(output), ".png", overwrite=True)
    return " ".join(map(str, found.values()))


@pytest.mark.parametrize(
    ("inputs", "expected"),
    [
        ("in", "out/a.jpg.png out/a.png.png out/b/1.2.3.png out/b/c.png"),
        ("in/b other", "out/b/1.2.3.png out/b/c.png out/other/b/c.png"),
        ("in/b/c.tif other/b/c.tif in/a.jpg", "out/in/b/c.png out/other/b/c.png out/a.png"),
        ("in/b other/b", "out/b/1.2.3.png out/in/b/c.png out/other/b/c.png"),
        ("in/a.jpg in/a.jpg", "out/a.png"),
    ],
)
def test_a_mirror_keeps_the_tree_and_every_file(make, inputs, expected):
    make("in/a.jpg", "in/a.png", "in/b/c.tif", "in/b/1.2.3", "other/b/c.tif")
    assert targets(inputs, "out") == expected


@pytest.mark.parametrize(
    ("inputs", "output"),
    [
        ("in", "in"),
        ("in", "in/out"),
        ("in", "link"),
        ("in/a.png", "in"),
        ("in/a.png", "link/a.png"),
    ],
)
def test_no_input_is_replaced(make, inputs, output):
    make("in/a.png")
    Path("link").symlink_to("in")
    with pytest.raises(BadParameterError):
        targets(inputs, output)
