"""A scan that the first release made, with the reports that it gave of it."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from evenblur.archive import database
from tests.archive.scans import rows, stored
from tests.pictures import saved, scene

HERE = Path(__file__).parent
ITEMS = 8


@pytest.fixture
def db(tmp_path):
    with closing(sqlite3.connect(tmp_path / "scan.db")) as connection:
        connection.executescript((HERE / "scan.sql").read_text())
    return tmp_path / "scan.db"


def filled(text):
    """Each line's values. A later release may add columns, and fill those that were empty."""
    lines = map(json.loads, text.splitlines())
    return [{key: value for key, value in line.items() if value is not None} for line in lines]


@pytest.mark.parametrize(
    ("report", "options"), [("scan-report", []), ("scan-report-max-blur-3", ["--max-blur", 3])]
)
def test_it_is_reported_and_judged_again_as_it_was(cli, db, report, options):
    expected = filled((HERE / f"{report}.jsonl").read_text())
    found = filled(cli("report", db, "--format", "jsonl", "--skipped", *options).stdout)
    assert len(expected) == ITEMS
    for old, new in zip(expected, found, strict=True):
        assert {key: new.get(key) for key in old} == old


def test_a_report_leaves_it_as_it_is_and_a_migration_gives_the_same(db):
    before = db.read_bytes()
    reported = rows(db)
    assert db.read_bytes() == before
    with database.writing(db) as connection:
        assert connection.execute("PRAGMA user_version").fetchone()[0] == database.SCHEMA_VERSION
        assert not connection.execute("PRAGMA foreign_key_check").fetchall()
    assert rows(db) == reported
    unusable = {name: row["reason"] for name, row in reported.items() if row["usable"] is False}
    assert unusable == {"clip.mp4": "defocus", "deep/blurry.jpg": "defocus", "flat.png": "flat"}
    assert reported["clip.mp4"]["median_frame"] == 9
    assert reported["clip.mp4"]["stretches"][0]["first_frame"] == 3


def test_a_migration_that_fails_leaves_it_whole(db, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    reported = rows(db)
    with monkeypatch.context() as patch:
        patch.setattr("evenblur.archive.migration.store_judged", interrupt)
        with pytest.raises(KeyboardInterrupt), database.writing(db):
            pass
    assert rows(db) == reported


def test_it_has_a_page(cli, db):
    page = cli("report", db, "--format", "html").stdout
    assert all(name in page for name in ("sharp.png", "clip.mp4", "cut.png"))


def test_it_is_scanned_into_again(cli, db, tmp_path):
    folder = saved(scene(), tmp_path / "pictures/sharp.png").parent
    saved(scene(seed=1), folder / "new.png")
    with closing(sqlite3.connect(db)) as connection, connection:
        connection.execute("UPDATE sources SET address = ?", [str(folder.resolve())])
    said = cli("scan", folder, "--db", db).stderr
    assert "2 scored, 0 failed, 0 skipped, 0 unchanged, 7 gone" in said
    assert {name: row["verdict"] for name, row in rows(db).items()} == {
        "new.png": "sharp",
        "sharp.png": "sharp",
    }
    assert stored(db) > ITEMS
