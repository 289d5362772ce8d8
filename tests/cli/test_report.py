import json
import resource
import shutil
import subprocess

import pytest

from tests.archive.scans import copies
from tests.pictures import saved, scene
from tests.service import EVENBLUR

ROWS = 300  # Their report is larger than any file that SQLite makes to read them.


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    root = tmp_path_factory.mktemp("report")
    folder = copies(saved(scene(64, 64), root / "in/a.jpg"), ROWS)
    subprocess.run([EVENBLUR, "scan", folder, "--db", root / "a.db", "--workers", "1"], check=True)
    return root / "a.db"


@pytest.mark.parametrize("options", [(), ("--format", "csv")])
def test_no_database_is_replaced(cli, db, tmp_path, options):
    other = shutil.copy(db, tmp_path / "b.db")
    assert "database" in cli("report", db, "-o", other, *options, status=1).stderr
    assert other.read_bytes() == db.read_bytes()


def test_a_report_has_the_format_of_its_name(cli, db, tmp_path):
    cli("report", db, "-o", tmp_path / "r.json")
    cli("report", db, "-o", tmp_path / "r.json", "--format", "csv", status=1)
    assert len(json.loads((tmp_path / "r.json").read_text())) == ROWS
    assert ".csv" in cli("report", db, "-o", tmp_path / "r.xlsx", status=1).stderr
    assert cli("report", db, "-o", "/dev/stdout").stdout == cli("report", db).stdout != ""


def test_a_full_disk_leaves_the_old_report(db, tmp_path):
    (tmp_path / "r.jsonl").write_text("old")
    full = subprocess.run(
        [EVENBLUR, "report", db, "-o", tmp_path / "r.jsonl"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000)),
        capture_output=True,
    )
    assert (full.returncode, full.stderr.count(b"\n"), b"too large" in full.stderr) == (1, 1, True)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
