import os
from pathlib import Path

import pytest

from evenblur.errors import DamagedFileError, NoFileError
from evenblur.files import find_pictures, read_frame


def test_a_walk_passes_over_strays_pipes_and_loops(make):
    make("in/a.JPG", "in/b/IM001", "in/b/1.2.840.17", "in/Thumbs.db", "in/._a.JPG", "in/.git/x.png")
    Path("in/b/loop").symlink_to("..")
    Path("in/twin").symlink_to("b")
    os.mkfifo("in/pipe.png")
    assert list(map(str, find_pictures(Path("in")))) == [
        "in/a.JPG",
        "in/b/1.2.840.17",
        "in/b/IM001",
    ]


def test_a_link_into_a_hidden_folder_is_followed(make):
    make("in/.store/1/a.png")
    Path("in/case").symlink_to(".store/1")
    assert find_pictures(Path("in")) == [Path("in/case/a.png")]


def test_an_unreadable_picture_is_named(make):
    make("in/a.jpg")
    with pytest.raises(DamagedFileError, match=r"in/a\.jpg"):
        read_frame(Path("in/a.jpg"))


def test_a_pipe_is_refused_and_not_waited_for(tmp_path):
    os.mkfifo(tmp_path / "pipe.png")
    with pytest.raises(NoFileError, match="regular"):
        read_frame(tmp_path / "pipe.png")
