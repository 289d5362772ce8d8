"""Running scans, and reading what they stored."""

import sqlite3
import subprocess
import time
from contextlib import closing, contextmanager, suppress

from evenblur.archive import database
from evenblur.archive.reports.rows import all_rows
from evenblur.archive.result import judge_stored
from tests.pictures import blurred, scene
from tests.service import EVENBLUR, START_SECONDS, environment


class InThisProcess:
    """An executor whose work sees what a test has patched."""

    def capacity(self):
        return 1

    def submit(self, task):
        return task

    def finished(self, running):
        return list(running)

    def result(self, task):
        return task()


def rows(path, *, max_blur=None):
    """A report's rows by their source, less the time of the scan."""
    with database.reading(path, copy=max_blur is not None) as connection:
        if max_blur is not None:
            judge_stored(connection, max_blur)
        found = [row.model_dump() | {"scanned_at": None} for row in all_rows(connection)]
    by_source = {row["source"]: row for row in found}
    assert len(by_source) == len(found)
    return by_source


def stored(path):
    """The number of results, even before the scan has made its file."""
    with (
        suppress(sqlite3.OperationalError),
        closing(sqlite3.connect(f"{path.as_uri()}?mode=rw", uri=True)) as connection,
    ):
        return connection.execute("SELECT count(*) FROM results").fetchone()[0]
    return 0


def eventually(condition, seconds=START_SECONDS):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)


@contextmanager
def running(*arguments, **settings):
    """The command, in a process group of its own."""
    with subprocess.Popen(
        [EVENBLUR, *map(str, arguments)],
        env=environment(**settings),
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def await_results(process, path, count):
    def reached():
        alive = process.poll() is None
        assert alive or stored(path) >= count, process.stderr.read()
        return stored(path) >= count

    eventually(reached)


def copies(path, count):
    """Fill a file's folder with links to it."""
    for number in range(count - 1):
        path.with_stem(f"{path.stem}-{number}").hardlink_to(path)
    return path.parent


def wavering(count=12):
    """A video's frames: sharp, ever blurrier, and sharp again."""
    return [blurred(scene(128, 160), 0.8 * min(step, count - 1 - step)) for step in range(count)]
