"""Opening a scan's SQLite file."""

import os
import posixpath
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from evenblur.archive.migration import migrate
from evenblur.errors import ArchiveError

APPLICATION_ID = int.from_bytes(b"evbl")
SCHEMA_VERSION = 2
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
def writing(path: Path, *, create: bool = True) -> Iterator[sqlite3.Connection]:
    """The database, made or migrated if need be. Readers and other scans may have it open too."""
    if create:
        path.parent.mkdir(parents=True, exist_ok=True)
    with _connected(path, "mode=rwc" if create else "mode=rw") as database:
        _version(database, path)  # refuses another program's file before changing it
        _use_log(database)
        # With the log, a power cut can lose the last chunks but can't damage the file.
        database.execute("PRAGMA synchronous = NORMAL")
        with transaction(database):
            _update(database, _version(database, path))
        yield database


@contextmanager
def reading(path: Path, *, copy: bool = False, older: bool = True) -> Iterator[sqlite3.Connection]:
    """One consistent view of the database, whatever a scan adds meanwhile. The file is unchanged.

    A `copy` is temporary, and may be written to. An older version is migrated in one, which is
    slow, or refused if `older` is false.
    """
    # One who may only read can't make the log's files, or would lock the owner out by making them.
    # With no log there, nothing is writing.
    file, log, *_ = files_of(path)
    frozen = not log.exists() and not all(os.access(each, os.W_OK) for each in (file, file.parent))
    with _connected(path, "immutable=1" if frozen else "mode=rw") as database:
        database.execute("BEGIN")
        if not (version := _version(database, path)):
            raise ArchiveError(f"{path} holds no scan. Make one with `evenblur scan`.")
        if version < SCHEMA_VERSION and not older:
            raise ArchiveError(
                f"{path} is from an older release. To migrate it, start `evenblur results` or "
                "`evenblur scan` once where it and its folder are writable."
            )
        if version == SCHEMA_VERSION and not copy:
            yield database
            return
        with closing(_connect("")) as temporary:
            database.backup(temporary)
            database.rollback()  # or the log could not be emptied meanwhile
            temporary.execute("BEGIN")
            _update(temporary, version)
            yield temporary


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


def legible(name: str | bytes) -> str:
    r"""Bytes of a file's name that are not UTF-8 appear as `\xe9`."""
    return os.fsencode(name).decode(errors="backslashreplace")


def _parent_of(protocol: str, address: str | bytes, name: str | bytes) -> str:
    """An item's folder, or in an archive its study's UID, without the `~2` of a twin."""
    if protocol == "folder":
        return posixpath.dirname(posixpath.join(legible(address), legible(name)))
    return legible(name).partition("/")[0].partition("~")[0]


def _connect(uri: str) -> sqlite3.Connection:
    database = sqlite3.connect(uri, LOCK_SECONDS, isolation_level=None, uri=True)
    database.row_factory = sqlite3.Row
    database.create_function("parent_of", 3, _parent_of)
    return database


@contextmanager
def _connected(path: Path, mode: str) -> Iterator[sqlite3.Connection]:
    uri = f"{path.resolve().as_uri()}?{mode}"
    try:
        with closing(_connect(uri)) as database:
            yield database
    except sqlite3.DatabaseError as error:
        if (mend := _MENDS.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)) is None:
            raise
        raise ArchiveError(f"{path}: {error}. {mend}") from error


def _version(database: sqlite3.Connection, path: Path) -> int:
    """0 for an empty file."""
    application, version, tables = database.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master)"
        " FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if (application, tables) == (0, 0):
        return 0
    if application != APPLICATION_ID:
        raise ArchiveError(f"{path} is another program's database. Name another file.")
    if version > SCHEMA_VERSION:
        raise ArchiveError(f"{path} is from a newer release. Upgrade evenblur.")
    return version


def _use_log(database: sqlite3.Connection) -> None:
    """Two scans that start together collide here, and for this SQLite doesn't wait by itself."""
    for _ in range(20):
        with suppress(sqlite3.OperationalError):
            database.execute("PRAGMA journal_mode = WAL")
            return
        time.sleep(0.05)
    database.execute("PRAGMA journal_mode = WAL")


def _update(database: sqlite3.Connection, version: int) -> None:
    if version == 0:
        _create(database)
    elif version < SCHEMA_VERSION:
        migrate(database, _create)


def _create(database: sqlite3.Connection) -> None:
    # Not `executescript`, which would commit first.
    statement = ""
    for line in Path(__file__).with_name("schema.sql").read_text().splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            database.execute(statement)
            statement = ""
    database.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    database.execute(f"PRAGMA user_version = {SCHEMA_VERSION}")
