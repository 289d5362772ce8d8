"""The page, in a real browser, against the real service."""

import json
import re
import shutil
import subprocess
from base64 import b64decode
from typing import get_args

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from evenblur.defaults import MeasureName
from evenblur.operations.verdict import Reason
from evenblur.settings import MIB
from tests.media.samples import dicom_still, index_first, tiff, video
from tests.pictures import blurred, decoded, encoded, saved, scene
from tests.service import serving

CHROMIUM = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
OFFLINE = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
PATIENCE = 120_000  # milliseconds; a busy machine is slow to upload a large video
SHARP = scene()
HALF_BLURRY = np.hstack([SHARP[:, :160], blurred(SHARP, 4)[:, 160:]])
BLURRY = blurred(SHARP, 6)
FRAMES = [SHARP if index == 7 else BLURRY for index in range(12)]
CLIP = index_first(video(FRAMES, g=3))

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not on the PATH")
needs_curl = pytest.mark.skipif(not shutil.which("curl"), reason="curl is not on the PATH")
expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)


@pytest.fixture
def tab(browser):
    """A tab that must raise no error, break no policy and ask nothing of another host."""
    tab, faults = browser.new_page(), []
    tab.set_default_timeout(PATIENCE)

    def check_message(message):
        if message.type == "error" and not re.search("status of 4|net::ERR_", message.text):
            faults.append(message.text)

    def check_request(request):
        if not re.match(r"(blob:)?http://127\.0\.0\.1:|data:", request.url):
            faults.append(request.url)

    tab.on("pageerror", lambda error: faults.append(error))
    tab.on("console", check_message)
    tab.on("request", check_request)
    yield tab
    tab.close()
    assert faults == []


@pytest.fixture
def page(tab, client):
    tab.goto(str(client.base_url))
    return tab


def upload(name, data):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": data}


def settle(page):
    expect(page.locator("section:visible").first).to_be_visible()
    expect(page.locator("[aria-busy=true]:visible")).to_have_count(0)


def choose(page, name, data):
    page.set_input_files("#file", upload(name, data))
    settle(page)


def drop(page, files):
    transfer = page.evaluate_handle(
        """files => {
            const transfer = new DataTransfer();
            for (const [name, bytes] of files) {
                transfer.items.add(new File([new Uint8Array(bytes)], name));
            }
            return transfer;
        }""",
        [[name, list(data)] for name, data in files.items()],
    )
    page.dispatch_event("#drop", "drop", {"dataTransfer": transfer})
    settle(page)


def run_command(page, card, folder):
    command = page.inner_text(f"{card} code") + " --noproxy '*'"
    return subprocess.run(command, shell=True, cwd=folder, capture_output=True, check=True).stdout


def download(page, card, folder):
    """The name and pixels of the card's download, which must be the file that its command saves."""
    with page.expect_download() as started:
        page.click(f"{card} .download")
    name, data = started.value.suggested_filename, started.value.path().read_bytes()
    run_command(page, card, folder)
    assert (folder / name).read_bytes() == data
    assert data.startswith(b"\x89PNG")
    return name, decoded(data)


def shown_picture(page, selector):
    """The pixels of an <img>, as the browser has them."""
    address = page.locator(selector).evaluate(
        """image => {
            const canvas = document.createElement("canvas");
            Object.assign(canvas, {width: image.naturalWidth, height: image.naturalHeight});
            canvas.getContext("2d").drawImage(image, 0, 0);
            return canvas.toDataURL();
        }"""
    )
    return decoded(b64decode(address.partition(",")[2]))[..., :3]


def marked_percent(page):
    return int(page.inner_text("#marked").partition("%")[0])


def test_a_dicom_still_fills_every_card(page, client):
    data = dicom_still(HALF_BLURRY)
    choose(page, "IM0001", data)
    expect(page.locator(".error:visible")).to_have_count(0)
    expect(page.locator("#frames")).to_be_hidden()
    expect(page.locator("#timeline")).to_be_hidden()
    regions = client.post("/v1/mask?output=regions", content=data).json()
    assert marked_percent(page) == pytest.approx(100 * regions["blurry_fraction"], abs=2)
    for image in ("#before", "#after"):
        assert page.locator(image).evaluate("image => image.naturalWidth") == 320
    assert page.locator("#valid canvas").evaluate("canvas => canvas.width") == 320
    expect(page.locator("#classes li")).to_have_count(5)
    expect(page.locator("#knowledge")).to_contain_text(re.compile("no tissue: .*corduroy"))

    page.select_option("#profile", "strong")
    expect(page.locator("#equalize code")).to_contain_text("profile=strong")
    expect(page.locator("#after + figcaption")).to_contain_text(re.compile(r"sigma (3\.[89]|4)"))
    expect(page.locator("#profile-note")).to_contain_text(re.compile("sigma .* reaches 4,"))


def test_the_verdict_leads_with_usable_and_its_reason(page):
    choose(page, "sharp.png", encoded(SHARP))
    expect(page.locator("#verdict")).to_have_text("Usable")
    choose(page, "black.png", encoded(np.zeros_like(SHARP)))
    expect(page.locator("#verdict")).to_have_text("Not usable: too dark")
    expect(page.locator("#facts dd").first).to_have_text("–")


def test_every_reason_and_measure_has_its_words(page):
    words = page.evaluate(
        "import('/page/words.js').then(({REASONS, MEASURES}) => [REASONS, MEASURES])"
    )
    assert list(map(set, words)) == [set(get_args(Reason)), set(get_args(MeasureName))]


def test_times_read_as_on_a_player(page):
    times = page.evaluate(
        "import('/page/words.js').then(({clock}) => [0, 4.56, 59.97, 3725].map(t => clock(t, 1)))"
    )
    assert times == ["0:00.0", "0:04.6", "1:00.0", "1:02:05.0"]


def test_the_keyboard_alone_chooses_a_file_and_moves_the_slider(page):
    with page.expect_file_chooser() as chooser:
        for stop in ("header a", "#file"):
            page.keyboard.press("Tab")
            expect(page.locator(stop)).to_be_focused()
        page.keyboard.press("Space")
    chooser.value.set_files(upload("half.png", encoded(HALF_BLURRY)))
    settle(page)
    for _ in range(3):  # past the verdict's command and its button
        page.keyboard.press("Tab")
    expect(page.locator("#confidence")).to_be_focused()
    page.keyboard.press("Home")
    loose = marked_percent(page)
    page.keyboard.press("End")
    assert marked_percent(page) < loose
    expect(page.locator("#mask code")).to_contain_text("min_confidence=0.95")


@needs_curl
def test_a_dropped_file_s_name_stays_text_in_the_page_and_its_command(page, tmp_path):
    name, data = "it's <b>$(touch x) & [1-2] {a,b}.png", encoded(BLURRY)
    (tmp_path / name).write_bytes(data)
    drop(page, {name: data})
    expect(page.locator("#file-name")).to_have_text(name)
    assert json.loads(run_command(page, "#score", tmp_path))["verdict"] == "blurry"
    run_command(page, "#mask", tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == {name, name.replace(".png", "-mask.png")}


def test_each_of_several_dropped_files_can_be_seen(page):
    drop(page, {"sharp.png": encoded(SHARP), "soft.png": encoded(BLURRY)})
    expect(page.locator("#several")).to_contain_text("2 files")
    expect(page.locator("#verdict")).to_have_text("Usable")
    page.select_option("#files", "soft.png")
    expect(page.locator("#verdict")).to_contain_text("Not usable")
    expect(page.locator("#file-name")).to_have_text("soft.png")
    drop(page, {"third.png": encoded(SHARP)})
    expect(page.locator("#verdict")).to_have_text("Usable")
    expect(page.locator("#several")).to_be_hidden()


@needs_curl
def test_a_still_s_downloads_keep_its_depth(page, tmp_path):
    path = tmp_path / "1.2.840.17"
    path.write_bytes(encoded(HALF_BLURRY.astype(np.uint16) * 257))
    page.set_input_files("#file", path)
    settle(page)
    page.select_option("#profile", "light")
    name, equalized = download(page, "#equalize", tmp_path)
    assert (name, equalized.dtype) == ("1.2.840.17-equalized-light.png", np.uint16)
    assert download(page, "#valid", tmp_path)[0] == "1.2.840.17-valid.png"

    page.fill("#confidence", "0.8")
    name, mask = download(page, "#mask", tmp_path)
    assert name == "1.2.840.17-mask.png"
    assert 100 * np.mean(mask == 255) == pytest.approx(marked_percent(page), abs=2)
    page.select_option("#output", "overlay")
    assert download(page, "#mask", tmp_path)[0] == "1.2.840.17-overlay.png"


@needs_curl
def test_a_video_over_the_limit_for_stills_is_scored_and_saved(page, tmp_path):
    path, padding = tmp_path / "long.mp4", 129 * MIB
    with path.open("wb") as file:
        file.write(CLIP + padding.to_bytes(4) + b"free")
        file.truncate(len(CLIP) + padding)
    page.set_input_files("#file", path)
    expect(page.locator("#score h2")).to_contain_text("frame 7")
    settle(page)
    expect(page.locator(".error:visible")).to_have_count(0)
    for card, image, expected in [
        ("#timeline", "#chosen", "long-frame-7.png"),
        ("#equalize", "#after", "long-frame-7-equalized-medium.png"),
    ]:
        name, pixels = download(page, card, tmp_path)
        assert name == expected
        assert np.array_equal(pixels, shown_picture(page, image))


def test_a_video_has_its_own_verdict_and_opens_at_its_best_frame(page):
    choose(page, "clip.mp4", CLIP)
    expect(page.locator("#video-verdict")).to_contain_text("Not usable: ")
    expect(page.locator("#video-explanation")).to_contain_text("1 of 12 frames")
    expect(page.locator("#frame-value")).to_have_text("Frame 7, at 0:00.28")
    expect(page.locator("#score h2")).to_contain_text("frame 7")
    expect(page.locator("#verdict")).to_have_text("Usable")
    page.get_by_role("button", name="Next frame").click()
    expect(page.locator("#verdict")).to_contain_text("Not usable")
    expect(page.locator("#score code")).to_contain_text("frame=8")
    page.get_by_role("button", name="0:00.28").click()
    expect(page.locator("#verdict")).to_have_text("Usable")


def test_a_dark_stretch_is_drawn_and_can_be_seen_on_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 640})
    choose(page, "clip.mp4", video([SHARP] * 15 + [np.zeros_like(SHARP)] * 10, rate=5))
    expect(page.locator("#video-verdict")).to_have_text("Usable, but for one stretch")
    expect(page.locator("#ticks span")).to_have_text(["0:00", "0:02", "0:04"])
    plot = page.locator("#plot").bounding_box()
    for mark in ("#plot .unmeasured", "#band span"):
        box = page.locator(mark).bounding_box()
        assert (box["x"] - plot["x"]) / plot["width"] == pytest.approx(0.6, abs=0.01)
        assert box["width"] / plot["width"] == pytest.approx(0.4, abs=0.01)
    page.get_by_role("button", name=re.compile("0:03.0–.* too dark")).click()
    expect(page.locator("#verdict")).to_have_text("Not usable: too dark")
    settle(page)
    assert shown_picture(page, "#chosen").max() == 0
    for part in ("#chosen", "#chart"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_pages_without_times_go_by_their_numbers(page):
    choose(page, "pages.tif", tiff(SHARP, *[BLURRY] * 11))
    expect(page.locator("#best")).to_have_text("frame 0")
    expect(page.locator("#stretches")).to_contain_text("frames 1–11")
    expect(page.locator("#ticks span").first).to_have_text("0")


def test_a_cut_video_shows_its_good_frames_and_the_error(page):
    choose(page, "clip.mp4", CLIP[:-500])
    expect(page.locator("#frames .error")).to_contain_text("cut short")
    expect(page.locator("#progress")).to_contain_text("frames scored")
    expect(page.locator("#plot .unusable")).to_be_visible()
    expect(page.locator(".error:visible")).to_have_count(1)


def test_a_bad_file_leaves_nothing_of_the_one_before(page):
    choose(page, "good.png", encoded(SHARP))
    choose(page, "notes.txt", b"Not a picture.")
    expect(page.locator("#score .error")).to_contain_text("no format")
    expect(page.locator(".result:visible")).to_have_count(0)


def test_a_lost_connection_is_explained_and_can_be_tried_again(page):
    page.context.set_offline(True)
    choose(page, "a.png", encoded(SHARP))
    expect(page.locator("#score .error")).to_contain_text("connection to the service was lost")
    page.context.set_offline(False)
    page.get_by_role("button", name="Try again").click()
    expect(page.locator("#verdict")).to_have_text("Usable")
    settle(page)

    page.context.set_offline(True)
    page.click("#mask .download")
    expect(page.locator("#mask .error")).to_contain_text("connection to the service was lost")
    page.context.set_offline(False)
    with page.expect_download():
        page.get_by_role("button", name="Try again").click()
    expect(page.locator(".error:visible")).to_have_count(0)


def test_a_service_that_stops_in_a_video_leaves_its_progress(tab):
    with serving() as service:
        tab.goto(str(service.client.base_url))
        tab.set_input_files("#file", upload("long.mp4", video([SHARP[:96, :96]] * 3000)))
        expect(tab.locator("#progress")).to_have_text(re.compile(r"^[1-9].* of 3,000 frames"))
    expect(tab.locator("#frames .error")).to_contain_text("connection to the service was lost")
    expect(tab.locator("#progress")).to_be_visible()
    expect(tab.locator("#video-verdict")).to_be_hidden()


def test_a_file_that_is_gone_is_not_blamed_on_the_network(page, tmp_path):
    path = saved(SHARP, tmp_path / "a.png")
    page.set_input_files("#file", path)
    settle(page)
    path.unlink()
    page.click("#mask .download")
    expect(page.locator("#mask .error")).to_contain_text("file can't be read")


def test_a_service_with_a_key(tab):
    key = "sésame-ключ"
    with serving(api_key=key) as service:
        tab.goto(str(service.client.base_url))
        expect(tab.locator("#key")).to_be_focused()
        choose(tab, "a.png", encoded(SHARP))
        expect(tab.locator("#score .error")).to_contain_text("needs its API key")
        for wrong in ("wrong", "“quoted” 🔑", "a\0b", "a\x1bb"):
            tab.fill("#key", wrong)
            tab.keyboard.press("Enter")
            expect(tab.locator("#unlock .error")).to_contain_text("not this service's key")
        tab.fill("#key", key)
        tab.keyboard.press("Enter")
        expect(tab.locator("#verdict")).to_have_text("Usable")
        settle(tab)
        expect(tab.locator("#score code")).to_contain_text("Bearer $EVENBLUR_API_KEY")
        assert key not in tab.content()


def test_the_api_reference_needs_no_internet(page):
    page.get_by_role("link", name="API reference").click()
    expect(page.get_by_text("/v1/score").first).to_be_visible()
