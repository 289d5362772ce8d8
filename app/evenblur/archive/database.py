"""Opening a scan's SQLite file."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from evenblur.errors import ArchiveError

APPLICATION_ID = int.from_bytes(b"evbl")
SCHEMA_VERSION = 1
LOCK_SECONDS = 300  # to wait for another scan's transaction
SIDE_FILES = ("", "-wal", "-shm", "-journal")

_OUT_OF_ROOM = (
    "Is its disk, or the temporary folder's, full? What is stored is sound; run it again."
)
_MENDS = {
    sqlite3.SQLITE_FULL: _OUT_OF_ROOM,
    sqlite3.SQLITE_IOERR: _OUT_OF_ROOM,
    sqlite3.SQLITE_NOTADB: "Name a file that `evenblur scan` made, or a new one.",
    sqlite3.SQLITE_CORRUPT: "Restore it, or scan into a new file.",
    sqlite3.SQLITE_BUSY: "Close the program that holds it.",
    sqlite3.SQLITE_READONLY: "It and its folder must be writable.",
    sqlite3.SQLITE_CANTOPEN: "Check its path and permissions.",
}


@contextmanager
def writing(path: Path) -> Iterator[sqlite3.Connection]:
    """The database, made if need be. Readers and other scans may have it open meanwhile."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with _connected(path, "mode=rwc") as database:
        _has_schema(database, path)  # refuses another program's file before changing it
        _use_log(database)
        # With the log, a power cut can lose the last chunks but can't damage the file.
        database.execute("PRAGMA synchronous = NORMAL")
        with transaction(database):
            if not _has_schema(database, path):
                _create(database)
        yield database


@contextmanager
def reading(path: Path) -> Iterator[sqlite3.Connection]:
    """One consistent view of the database, whatever a scan adds meanwhile."""
    # One who may only read can't make the log's files, or would lock the owner out by making them.
    # With no log there, nothing is writing.
    file, log, *_ = files_of(path)
    frozen = not log.exists() and not all(os.access(each, os.W_OK) for each in (file, file.parent))
    with _connected(path, "immutable=1" if frozen else "mode=rw") as database:
        database.execute("BEGIN")
        if not _has_schema(database, path):
            raise ArchiveError(f"{path} holds no scan. Make one with `evenblur scan`.")
        yield database


@contextmanager
def transaction(database: sqlite3.Connection, kind: str = "IMMEDIATE") -> Iterator[None]:
    database.execute(f"BEGIN {kind}")
    with database:
        yield


def files_of(path: Path) -> list[Path]:
    return [Path(f"{path.resolve()}{suffix}") for suffix in SIDE_FILES]


def storable(name: str) -> str | bytes:
    """A file name for SQLite, whose text must be UTF-8. `os.fsdecode` brings it back."""
    try:
        name.encode()
    except UnicodeEncodeError:
        return os.fsencode(name)
    return name


@contextmanager
def _connected(path: Path, mode: str) -> Iterator[sqlite3.Connection]:
    uri = f"{path.resolve().as_uri()}?{mode}"
    try:
        with closing(
            sqlite3.connect(uri, LOCK_SECONDS, isolation_level=None, uri=True)
        ) as database:
            database.row_factory = sqlite3.Row
            yield database
    except sqlite3.DatabaseError as error:
        if (mend := _MENDS.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)) is None:
            raise
        raise ArchiveError(f"{path}: {error}. {mend}") from error


def _has_schema(database: sqlite3.Connection, path: Path) -> bool:
    application, version, tables = database.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master)"
        " FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if (application, tables) == (0, 0):
        return False
    if application != APPLICATION_ID:
        raise ArchiveError(f"{path} is another program's database. Name another file.")
    if version > SCHEMA_VERSION:
        raise ArchiveError(f"{path} is from a newer release. Upgrade evenblur.")
    return True


def _use_log(database: sqlite3.Connection) -> None:
    """Two scans that start together collide here, and for this SQLite doesn't wait by itself."""
    for _ in range(20):
        with suppress(sqlite3.OperationalError):
            database.execute("PRAGMA journal_mode = WAL")
            return
        time.sleep(0.05)
    database.execute("PRAGMA journal_mode = WAL")


def _create(database: sqlite3.Connection) -> None:
    # Not `executescript`, which would commit first.
    for statement in Path(__file__).with_name("schema.sql").read_text().split(";\n"):
        database.execute(statement)
    database.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    database.execute(f"PRAGMA user_version = {SCHEMA_VERSION}")
