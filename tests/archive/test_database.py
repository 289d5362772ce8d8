import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from evenblur.archive import database
from evenblur.errors import ArchiveError
from tests.archive.scans import rows


def test_the_first_releases_database_is_reported_judged_again_and_added_to(scan, folder, db):
    with closing(sqlite3.connect(db)) as connection:
        connection.executescript(Path(__file__).with_name("version-1.sql").read_text())
    for max_blur, sharp_fraction, usable_frames in [(None, 0.5, 6), (1.5, 0.5, 6), (9, 1, 8)]:
        found = rows(db, max_blur=max_blur)
        assert found["half.png"]["sharp_fraction"] == sharp_fraction
        assert found["clip.mp4"]["usable_frames"] == usable_frames
    scan(folder)
    assert len(rows(db)) == 5


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("CREATE TABLE patients (name)", "another program's"),
        (f"PRAGMA application_id = {database.APPLICATION_ID}; PRAGMA user_version = 99", "newer"),
    ],
)
def test_a_database_that_we_dont_know_is_left_as_it_is(db, script, message):
    with closing(sqlite3.connect(db)) as connection:
        connection.executescript(script)
    before = db.read_bytes()
    for opening in (database.writing, database.reading):
        with pytest.raises(ArchiveError, match=message), opening(db):
            pass
    assert db.read_bytes() == before
