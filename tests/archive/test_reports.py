import csv
import io
import json
import shutil
from html.parser import HTMLParser

import pytest

from evenblur.archive import database
from evenblur.archive.reports.page import render_page
from evenblur.archive.reports.rows import latest_rows
from evenblur.archive.reports.tables import write_csv
from tests.media import samples
from tests.pictures import scene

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
        self.texts.append(data)


@pytest.fixture
def scanned(scan, folder, db):
    shutil.copy(folder / "sharp.png", folder / FORMULA)
    (folder / "still.dcm").write_bytes(samples.dicom_still(scene(), ManufacturerModelName=SCRIPT))
    (folder / f"{SCRIPT}.jpg").write_bytes(b"\xff\xd8\xff")
    (folder / "notes.txt").write_text("Not a picture.")
    scan(folder)
    return db


def page(db, **options):
    with database.reading(db) as connection:
        return Page(render_page(latest_rows(connection), waiting=0, **options))


def test_csv_is_safe_in_a_spreadsheet(scanned):
    file = io.StringIO(newline="")
    with database.reading(scanned) as connection:
        write_csv(latest_rows(connection), file)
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


def test_the_page_keeps_text_as_text_and_holds_no_pictures(scanned):
    shown = page(scanned)
    assert not shown.addresses
    assert "svg" in shown.tags
    assert "script" not in shown.tags
    expected = {"By device", "By study", "By folder", "pictures/deep/er", SCRIPT, f"{SCRIPT}.jpg"}
    assert expected < set(shown.texts)


def test_thumbnails_are_embedded_on_request(scanned, folder):
    (folder / "sharp.png").unlink()
    shown = page(scanned, thumbnails=True)
    assert [address[:15] for address in shown.addresses] == ["data:image/jpeg"] * 3
    assert "Can't be fetched" in shown.texts


def test_an_empty_scan_has_a_page(scan, tmp_path, db):
    (tmp_path / "empty").mkdir()
    scan(tmp_path / "empty")
    assert "Usable (0%)" in page(db).texts
