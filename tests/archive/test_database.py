import sqlite3
from contextlib import closing

import pytest

from evenblur.archive import database
from evenblur.errors import ArchiveError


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
