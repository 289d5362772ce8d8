import csv
import io
import json
import shutil
from html.parser import HTMLParser

import numpy as np
import pytest

from evenblur.archive import database
from evenblur.archive.reports.digest import digest_of
from evenblur.archive.reports.page import render_page, render_with_pictures
from evenblur.archive.reports.rows import all_rows
from evenblur.archive.reports.tables import write_csv
from tests.archive.scans import rows
from tests.media import samples
from tests.pictures import saved, scene

FORMULA = '=HYPERLINK("x"),\n.png'
SCRIPT = "<script>alert('$body')"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.addresses, self.texts = set(), [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.texts.append(data.strip())


@pytest.fixture
def scanned(scan, folder, db):
    shutil.copy(folder / "sharp.png", folder / FORMULA)
    (folder / "still.dcm").write_bytes(samples.dicom_still(scene(), ManufacturerModelName=SCRIPT))
    (folder / f"{SCRIPT}.jpg").write_bytes(b"\xff\xd8\xff")
    (folder / "notes.txt").write_text("Not a picture.")
    scan(folder)
    return db


def page(db, render=render_page):
    with database.reading(db) as connection:
        return Page(render(connection))


def test_csv_is_safe_in_a_spreadsheet(scanned):
    file = io.StringIO(newline="")
    with database.reading(scanned) as connection:
        write_csv(all_rows(connection), file)
    file.seek(0)
    found = {row["source"]: row for row in csv.DictReader(file)}
    assert (found[f"'{FORMULA}"]["usable"], found[f"'{FORMULA}"]["error"]) == ("true", "")
    assert float(found["deep/er/blurry.jpg"]["blur"]) > 2
    assert "JPEG" in found[f"{SCRIPT}.jpg"]["error"]


def test_the_command_judges_again_without_the_pictures(cli, scanned, folder, tmp_path):
    shutil.rmtree(folder)
    cli("report", scanned, "--max-blur", 50, "-o", tmp_path / "rows.jsonl")
    found = [json.loads(line) for line in (tmp_path / "rows.jsonl").read_text().splitlines()]
    assert [(row["source"], row["usable"]) for row in found] == [
        (f"{SCRIPT}.jpg", None),
        (FORMULA, True),
        ("deep/er/blurry.jpg", True),
        ("sharp.png", True),
        ("still.dcm", True),
    ]


def test_the_page_keeps_text_as_text_and_holds_no_pictures(scanned, folder):
    shown = page(scanned)
    assert not shown.addresses
    assert "svg" in shown.tags
    assert "script" not in shown.tags
    assert {"By device", "By study", "By folder", str(folder / "deep/er")} < set(shown.texts)
    assert {SCRIPT, f"{SCRIPT}.jpg"} < set(shown.texts)


def test_the_page_counts_and_names_the_unusable_by_reason(scan, folder, db, cli):
    saved(np.full((240, 320, 3), 128, np.uint8), folder / "plain.png")
    scan(folder)
    found = rows(db)
    with database.reading(db) as connection:
        digest = digest_of(connection)
    named = {reason: [row.source for row in each] for reason, each in digest.unusable.items()}
    assert named == {found[name]["reason"]: [name] for name in ("plain.png", "deep/er/blurry.jpg")}
    assert digest.reasons == dict.fromkeys(named, 1)
    assert [row.source for row in digest.just_usable] == ["sharp.png"]
    assert [row.source for row in digest.just_blurry] == ["deep/er/blurry.jpg"]
    assert {*named, "plain.png"} < set(page(db).texts)
    assert "Usable (67%)" in cli("report", db, "--format", "html", "--max-blur", 50).stdout
    assert "Usable (33%)" in page(db).texts


def test_thumbnails_are_embedded_on_request(scanned, folder):
    (folder / "sharp.png").unlink()
    shown = page(scanned, render_with_pictures)
    assert len({each for each in shown.addresses if each.startswith("data:image/jpeg")}) == 3
    assert all(each.startswith(("data:", "#")) for each in shown.addresses)
    assert "Can't be fetched" in shown.texts


def test_an_empty_scan_has_a_page(scan, tmp_path, db):
    (tmp_path / "empty").mkdir()
    scan(tmp_path / "empty")
    assert "Usable (0%)" in page(db).texts
