"""Folders that turn up empty, as a mount point does without its disk."""

import os

import pytest

from tests.archive.scans import rows
from tests.pictures import saved, scene


def codes(db):
    return {name: row["code"] for name, row in rows(db).items()}


@pytest.mark.parametrize("place", ["", "deep/"])
def test_a_bare_mount_point_is_a_gap_and_its_items_stay(cli, scan, folder, db, tmp_path, place):
    scan(folder)
    before = codes(db)
    disk = (folder / place).rename(tmp_path / "disk")
    (folder / place / "left/over").mkdir(parents=True)
    assert "mounted" in cli("scan", folder, "--db", db, "--workers", 1, status=1).stderr
    scan(folder)
    assert before.items() < codes(db).items()
    assert [code for code in codes(db).values() if code] == ["unlisted"]
    (folder / place).rename(tmp_path / "bare")
    disk.rename(folder / place)
    assert "scored" not in scan(folder)
    assert codes(db) == before


@pytest.mark.parametrize("name", ["a.png", "é.png", os.fsdecode(b"\xe9.png")])
def test_a_link_into_a_disk_that_left_keeps_its_items(scan, folder, db, tmp_path, name):
    saved(scene(), tmp_path / "disk/a.png").rename(tmp_path / "disk" / name)
    (folder / "link").symlink_to(tmp_path / "disk")
    scan(folder)
    (tmp_path / "disk").rename(tmp_path / "away")
    assert "gone" not in scan(folder)
    assert codes(db)["link/"] == "unlisted"


def test_a_folder_that_never_held_pictures_or_was_removed_is_no_gap(scan, folder, db):
    (folder / "dee").mkdir()
    (folder / "dee/.hidden").touch()
    scan(folder)
    (folder / "dee/.hidden").unlink()
    (folder / "deep/er/blurry.jpg").unlink()
    scan(folder)
    assert codes(db) == {"deep/": "unlisted", "deep/er/blurry.jpg": None, "sharp.png": None}
    (folder / "deep/er").rmdir()
    (folder / "deep").rmdir()
    scan(folder)
    assert codes(db) == {"sharp.png": None}
