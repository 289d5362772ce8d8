import csv
import os
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from evenblur.errors import BadParameterError
from evenblur.files import check_outputs, csv_cell, whole_file, write_csv, write_whole


@pytest.mark.parametrize(
    "output", ["a.png", "link.png", "hard.png", "scan.csv", "scan.csv-wal", "folder", "a.png/b.png"]
)
def test_some_places_are_refused_whatever_the_user_says(make, output):
    make("a.png", "folder/b.png")
    Path("link.png").symlink_to("a.png")
    Path("hard.png").hardlink_to("a.png")
    with closing(sqlite3.connect("scan.csv")) as database:
        database.execute("CREATE TABLE items (name)")
    with pytest.raises(BadParameterError):
        check_outputs([Path(output)], [Path("a.png")], replace=True)


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(tmp_path):
    def interrupted():
        with whole_file(tmp_path / "a") as file:
            file.write(b"half")
            raise KeyboardInterrupt

    write_whole(tmp_path / "a", b"old")
    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_a_name_that_was_taken_meanwhile_is_left_alone(tmp_path):
    path = tmp_path / "a"
    with pytest.raises(BadParameterError, match="--overwrite"), whole_file(path, replace=False):
        path.write_bytes(b"theirs")
    assert path.read_bytes() == b"theirs"


def test_a_private_file_stays_private(tmp_path):
    (tmp_path / "a").touch(0o600)
    write_whole(tmp_path / "a", b"new")
    assert (tmp_path / "a").stat().st_mode & 0o777 == 0o600


def test_a_pipe_is_written_to(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with os.fdopen(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_whole(tmp_path / "pipe", b"new")
        assert reader.read() == b"new"


def test_text_stays_text_in_a_spreadsheet(tmp_path):
    write_csv(tmp_path / "a.csv", ["file"], [["=1+1", " @x", "-2", -2, "a-b.png", "a;b", ""]])
    assert (tmp_path / "a.csv").read_text().splitlines()[1] == "'=1+1,' @x,'-2,-2,a-b.png,a;b,"


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("name", ["a;=2+2;.jpg", "a\t@b", 'a;"=1";', "a\n=1", "a; +1", "a,=1"])
def test_no_separator_brings_out_a_formula(tmp_path, separator, name):
    write_csv(tmp_path / "a.csv", ["class", "file"], [["a", name], [name, "a"]])
    with (tmp_path / "a.csv").open(newline="") as file:
        cells = [cell for row in csv.reader(file, delimiter=separator) for cell in row]
    assert not [cell for cell in cells if cell.lstrip(' "').startswith(tuple("=+-@"))]
    assert csv_cell(csv_cell(name)) == csv_cell(name)
