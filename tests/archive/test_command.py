"""The real command, under the things that happen to a long run."""

import os
import resource
import signal
import subprocess

import psutil
import pytest

from tests.archive.scans import await_results, copies, eventually, rows, running, stored
from tests.pictures import saved, scene
from tests.service import EVENBLUR, environment

MANY = 400


@pytest.fixture
def many(tmp_path):
    return copies(saved(scene(), tmp_path / "many/one.jpg"), MANY)


def ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("how", ["kill", "ctrl-c"])
def test_a_stopped_scan_leaves_no_workers_and_goes_on_where_it_was(scan, many, db, how):
    with running("scan", many, "--db", db, "--workers", 1) as process:
        await_results(process, db, 1)
        workers = psutil.Process(process.pid).children()
        if how == "kill":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGINT)
            said = process.communicate()[1]
            assert (process.returncode, "Traceback" in said, "Stopped" in said) == (
                130,
                False,
                True,
            )
    eventually(lambda: all(map(ended, workers)), seconds=30)
    done = stored(db)
    assert scan(many) == {"unchanged": done, "scored": MANY - done}
    assert stored(db) == len(rows(db)) == MANY


def test_two_scans_at_once_double_nothing(scan, many, db):
    with running("scan", many, "--db", db, "--workers", 1) as process:
        await_results(process, db, 1)
        scan(many)
        assert f"{MANY} usable of {MANY} scored" in process.communicate()[1]
    assert stored(db) == MANY


def test_a_full_disk_stops_the_scan_and_marks_nothing_done(scan, many, folder, db):
    scan(folder, path=db.with_name("warm.db"))  # so that no kernel is left to cache
    full = subprocess.run(
        [EVENBLUR, "scan", many, "--db", db, "--workers", "1"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (600_000, 600_000)),
        capture_output=True,
        text=True,
    )
    assert (full.returncode, full.stderr.count("\n"), "full" in full.stderr) == (1, 1, True)
    done = stored(db)
    assert scan(many) == {"unchanged": done, "scored": MANY - done}
    assert {row["status"] for row in rows(db).values()} == {"scored"}


def test_follow_scores_what_arrives_without_the_archive_extra(folder, db, tmp_path, monkeypatch):
    for library in ("httpx", "distributed", "dask"):
        (tmp_path / f"{library}.py").write_text("raise ModuleNotFoundError(name=__name__)")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    with running("scan", folder, "--db", db, "--follow", "--interval", 0.05) as process:
        await_results(process, db, 2)
        (folder / "sharp.png").rename(folder / "renamed.png")
        await_results(process, db, 3)
        report = subprocess.run([EVENBLUR, "report", db], env=environment(), capture_output=True)
        process.terminate()
        assert "3 scored" in process.communicate()[1]
        assert process.returncode == 0
    sources = [line.split(b",")[0] for line in report.stdout.splitlines()]
    assert sources == [b"source", b'"deep/er/blurry.jpg"', b'"renamed.png"']


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["scan", "{folder}", "--db", "{folder}/sharp.png"], "not a database"),
        (["report", "{folder}/sharp.png", "-o", "{folder}/sharp.png"], "is an input"),
    ],
)
def test_a_mistake_gets_one_line_and_harms_nothing(cli, folder, db, arguments, message):
    before = (folder / "sharp.png").read_bytes()
    said = cli(*(each.format(folder=folder, db=db) for each in arguments), status=1).stderr
    assert message in said
    assert said.count("\n") == 1
    assert (folder / "sharp.png").read_bytes() == before
