from pathlib import Path

import pytest

from evenblur.errors import BadParameterError, DamagedFileError
from evenblur.files import find_pictures, mirror, read_frame, write_csv


@pytest.fixture
def make(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def touch(*names):
        for path in map(Path, names):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(b"\xff\xd8\xff")

    return touch


def targets(inputs, output):
    return [str(target) for _, target in mirror(list(map(Path, inputs)), Path(output), ".png")]


def test_a_walk_passes_over_strays_and_loops(make):
    make("in/a.JPG", "in/b/IM001", "in/b/1.2.840.17", "in/Thumbs.db", "in/._a.JPG", "in/.git/x.png")
    Path("in/b/loop").symlink_to("..")
    assert list(map(str, find_pictures(Path("in")))) == [
        "in/a.JPG",
        "in/b/1.2.840.17",
        "in/b/IM001",
    ]


def test_a_mirror_keeps_the_tree_and_every_file(make):
    make("in/a.jpg", "in/a.png", "in/b/c.tif", "in/b/1.2.3", "other/c.tif")
    assert targets(["in"], "out") == [
        "out/a.jpg.png",
        "out/a.png.png",
        "out/b/1.2.3.png",
        "out/b/c.png",
    ]
    assert targets(["in/b", "other"], "out") == [
        "out/b/1.2.3.png",
        "out/b/c.png",
        "out/other/c.png",
    ]
    assert targets(["in/a.jpg"], "result.png") == ["result.png"]


@pytest.mark.parametrize(
    ("inputs", "output"),
    [
        (["in"], "in"),
        (["in"], "in/out"),
        (["in"], "link"),
        (["in/a.png"], "in"),
        (["in/a.png"], "link/a.png"),
        (["in/a.png", "other/a.png"], "out"),
    ],
)
def test_a_mirror_overwrites_nothing(make, inputs, output):
    make("in/a.png", "other/a.png")
    Path("link").symlink_to("in")
    with pytest.raises(BadParameterError):
        targets(inputs, output)


def test_an_unreadable_picture_is_named(make):
    make("in/a.jpg")
    with pytest.raises(DamagedFileError, match=r"in/a\.jpg"):
        read_frame(Path("in/a.jpg"))


def test_text_stays_text_in_a_spreadsheet(tmp_path):
    write_csv(tmp_path / "a.csv", ["file"], [["=1+1", " @x", "-2", -2, "a.png", ""]])
    assert (tmp_path / "a.csv").read_text().splitlines()[1] == "'=1+1,' @x,'-2,-2,a.png,"
