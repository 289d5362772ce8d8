"""The report in a real browser: live, as a file, and of a real Orthanc."""

import csv
import io
from contextlib import closing
from zipfile import ZipFile

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from evenblur.training.verdict.labels import find_labels
from tests.api.test_page import CHROMIUM, OFFLINE, PATIENCE
from tests.archive.orthanc import Orthanc
from tests.archive.scans import rows
from tests.media import samples
from tests.pictures import blurred, saved, scene

CLIP = samples.video([blurred(scene(seed=seed), 4 * (seed > 2)) for seed in range(5)], rate=1)
MARKUP = '<img src=x onerror="alert(1)">.png'

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not on the PATH")
expect.set_options(timeout=PATIENCE)


@pytest.fixture
def tab():
    """A tab that knows the key, and must raise no error and break no policy."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)
        tab, faults = browser.new_page(http_credentials={"username": "me", "password": "key"}), []
        tab.on("pageerror", lambda error: faults.append(error))
        tab.on("console", lambda line: "Policy" in line.text and faults.append(line.text))
        yield tab
    assert faults == []


def start_review(tab):
    expect(tab.locator("#marks .marked")).to_contain_text("Marked")
    tab.get_by_role("button", name="Review pictures").click()
    return shown(tab)


def shown(tab):
    expect(tab.locator("#review")).to_have_attribute("aria-busy", "false")
    return tab.locator("#review figcaption").inner_text()


def press(tab, key):
    tab.keyboard.press(key)
    return shown(tab)


def download(tab, name, path):
    with tab.expect_download() as started:
        tab.get_by_role("link", name=name, exact=True).click()
    started.value.save_as(path)
    return path


def test_marks_by_keyboard_last_and_download_as_labels(scan, folder, db, serve, tab, tmp_path):
    saved(blurred(scene(), 9), folder / MARKUP)
    saved(np.full((240, 320, 3), 128, np.uint8), folder / "plain.png")
    (folder / "sharp.png").unlink()
    (folder / "clip.mp4").write_bytes(CLIP)
    scan(folder)
    frame = rows(db)["clip.mp4"]["median_frame"]
    service = serve(api_key="key")
    tab.goto(str(service.client.base_url))
    assert start_review(tab) == f"clip.mp4, frame {frame}"
    assert press(tab, "r") == "deep/er/blurry.jpg"
    assert press(tab, "u").startswith("clip.mp4")
    names = [press(tab, key) for key in "krss"]
    assert names == [
        "deep/er/blurry.jpg",
        MARKUP,
        "plain.png",
        "There are no more pictures to mark.",
    ]

    service.process.kill()
    service.process.wait()
    for key in "uuu":
        press(tab, key)
    expect(tab.get_by_role("alert")).to_contain_text("doesn't answer")
    tab.goto(str(serve().client.base_url))
    assert start_review(tab) == MARKUP
    expect(tab.get_by_role("status")).to_contain_text("1 to keep, 1 to retake")
    tab.keyboard.press("Escape")
    table = download(tab, "the CSV", tmp_path / "labels.csv")
    assert list(csv.reader(io.StringIO(table.read_text()))) == [
        ["file", "label", "frame", "group"],
        [f"{folder}/clip.mp4", "keep", str(frame), str(folder)],
        [f"{folder}/deep/er/blurry.jpg", "retake", "", f"{folder}/deep/er"],
    ]
    assert [picture.read().width for picture in find_labels(table)] == [320, 320]


def test_a_mark_holds_for_the_content_that_was_seen(scan, folder, db, serve):
    scan(folder)
    client = serve().client
    item = rows(db)["sharp.png"]["item"]
    assert client.put(f"/v1/items/{item}/mark?label=keep&frame=1").status_code == 422
    assert client.put(f"/v1/items/{item}/mark?label=keep").status_code == 204
    (folder / "sharp.png").chmod(0o600)
    scan(folder, max_blur=2)
    assert client.get("/v1/labels.csv").text.splitlines()[1:] == [f"{folder}/sharp.png,keep,,"]
    assert client.get("/v1/labels.zip").status_code == 200
    saved(scene(seed=1), folder / "sharp.png")
    for path in f"/v1/items/{item}/picture", "/v1/labels.zip":
        reply = client.get(path)
        assert (reply.status_code, "has changed" in reply.text) == (502, True)
    scan(folder)
    review = client.get("/v1/review").json()
    assert (review["keep"], review["items"][0]["item"]) == (0, item)


def test_a_report_of_orthanc_has_pictures_links_and_labels(scan, db, serve, cli, tab, tmp_path):
    pictures = {"1.2.1": scene(600, 800), "1.2.2": blurred(scene(), 4)}
    with closing(Orthanc(tmp_path / "orthanc")) as orthanc:
        pages = {}
        for study, pixels in pictures.items():
            instance = orthanc.store(samples.dicom(pixels, StudyInstanceUID=study))
            own_id = orthanc.client.get(f"/instances/{instance}/study").json()["ID"]
            pages[study] = f"{orthanc.url}/app/explorer.html#study?uuid={own_id}"
        scan(orthanc.url)
        assert own_id not in cli("report", db, "--format", "html").stdout
        cli("report", db, "-o", tmp_path / "report.html", "--thumbnails")
        live = str(serve().client.base_url)
        for address in (tmp_path / "report.html").as_uri(), live:
            tab.goto(address)
            picture = tab.locator("#limit img").first
            picture.click()
            expect(picture).to_have_js_property("width", 800)
            tab.get_by_role("link", name="Close").click()
            expect(picture).not_to_have_js_property("width", 800)
            tab.get_by_role("link", name="1.2.2", exact=True).click()
            expect(tab).to_have_url(pages["1.2.2"])
            expect(tab.locator("#study-info")).to_contain_text("1.2.2")

        tab.goto(live)
        start_review(tab)
        for key in ("k", "r", "Escape"):
            press(tab, key)
        packed = download(tab, "a ZIP of the CSV and the pictures", tmp_path / "labels.zip")
    with ZipFile(packed) as archive:
        archive.extractall(tmp_path / "labels")
    found = {each.group: each for each in find_labels(tmp_path / "labels/labels.csv")}
    assert [found[study].label for study in pictures] == ["keep", "retake"]
    assert all(np.array_equal(found[study].read().rgb, pictures[study]) for study in pictures)
    assert tab.request.get(f"{live}/v1/labels.zip").status == 502
