"""Takes docs/figures/page.jpg: `python -m benchmarks.screenshot PICTURE_OR_VIDEO`."""

import argparse
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from tests.api.test_page import CHROMIUM, OFFLINE, settle
from tests.service import serving

FIGURE = "docs/figures/page.jpg"
PATIENCE = 600_000  # milliseconds; a long video takes minutes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="The picture or video that the page is to show.")
    file = parser.parse_args().file.resolve(strict=True)
    expect.set_options(timeout=PATIENCE)
    with serving() as service, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)
        page = browser.new_page(viewport={"width": 1240, "height": 800})
        page.goto(str(service.client.base_url))
        page.set_input_files("#file", file)
        settle(page)
        page.screenshot(path=FIGURE, full_page=True, quality=85)


if __name__ == "__main__":
    main()
