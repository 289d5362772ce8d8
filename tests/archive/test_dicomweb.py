"""Scans of DICOMweb servers that have limits, redirect, throttle, refuse or hang."""

import threading
import time
from contextlib import closing
from email.utils import formatdate

import pytest

from evenblur.archive.sources.qido import StudySearch
from evenblur.archive.sources.server import Server
from evenblur.archive.sources.source import SourceConfig
from evenblur.errors import ArchiveError
from tests.archive.dicomweb import Azure, Dcm4chee, DicomWeb
from tests.archive.scans import InThisProcess, await_results, rows, running


def studies(count, days=1):
    return {f"1.2.{number}": f"202401{1 + number % days:02}" for number in range(count)}


def search(archive):
    """Whether the search takes itself for whole, and the studies that it found."""
    with closing(Server(SourceConfig("dicomweb", archive.url), "/studies")) as server:
        searching = StudySearch(server)
        return searching.find_all(None), set(searching.sizes)


def is_download(request):
    return "/series/" in request.path


def test_azure_is_scanned_and_only_endoscopy_is_fetched(scan):
    with Azure(studies(3), cts={"1.2.0"}) as azure:
        assert scan(azure.url) == {"scored": 2, "skipped": 1}
        del azure.dates["1.2.1"]
        assert scan(azure.url) == {"unchanged": 2, "gone": 1}
        azure.dates = studies(450)
        assert search(azure) == (True, set(azure.dates))


def test_dcm4chee_is_listed_beyond_its_greatest_offset():
    with Dcm4chee(studies(1500, days=20), most_offset=999) as archive:
        assert search(archive) == (True, set(archive.dates))
        archive.dates = studies(1500)
        assert not search(archive)[0]


@pytest.mark.parametrize(
    ("dates", "whole"),
    [
        (studies(12, days=6), True),
        (studies(12, days=2), False),
        ({"1.9": ""} | studies(12, days=6), False),
        ({"1.9": ""} | studies(2, days=2), True),
    ],
)
def test_a_search_that_a_silent_limit_may_have_cut_is_not_whole(dates, whole):
    with DicomWeb(dates, most_matches=4) as archive:
        assert search(archive)[0] == whole
        assert not whole or search(archive)[1] == set(dates)


def test_a_study_that_no_search_shows_is_not_gone(scan, db):
    with DicomWeb(studies(5)) as archive:
        scan(archive.url)
        archive.most_matches = 2
        assert scan(archive.url) == {"unchanged": 5, "error": 1}
        assert rows(db)[""]["code"] == "unlisted"


def test_redirects_are_followed_and_credentials_stay_with_their_origin(scan, monkeypatch):
    monkeypatch.setenv("EVENBLUR_ARCHIVE_TOKEN", "secret")
    with DicomWeb(studies(1)) as archive, DicomWeb(studies(1)) as storage:

        def redirect(request):
            if request.path.startswith("/old/"):
                moved = {"Location": request.path.removeprefix("/old"), "Set-Cookie": "a=b; Path=/"}
                return 301, moved, b""
            return is_download(request) and (307, {"Location": storage.url + request.path}, b"")

        archive.intercept = redirect
        assert scan(f"{archive.url}/old", on=InThisProcess()) == {"scored": 1}
        assert {each.headers["Authorization"] for each in archive.requests} == {"Bearer secret"}
        (download,) = storage.requests
        assert not {"Authorization", "Cookie"} & set(download.headers)

        storage.intercept = lambda request: (401, {}, b"")
        with pytest.raises(ArchiveError, match=f"redirects to {storage.url}"):
            scan(archive.url, on=InThisProcess())


def test_redirects_without_end_are_an_error(scan):
    with DicomWeb() as archive:
        archive.intercept = lambda request: (302, {"Location": request.path}, b"")
        with pytest.raises(ArchiveError, match="without end"):
            scan(archive.url)


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_obeyed(scan, monkeypatch, as_date):
    pauses = []
    asked = formatdate(time.time() + 1000, usegmt=True) if as_date else "1000"
    replies = iter([(429, {"Retry-After": asked}, b"")])
    with DicomWeb(intercept=lambda request: next(replies, None)) as archive:
        monkeypatch.setattr(time, "sleep", pauses.append)
        scan(archive.url, patience=2000)
    assert 500 < max(pauses) <= 1000


def test_a_token_is_renewed_from_its_file(scan, tmp_path, monkeypatch):
    file = tmp_path / "token"
    monkeypatch.setenv("EVENBLUR_ARCHIVE_TOKEN_FILE", str(file))
    valid = 0

    def guard(request):
        """Each download uses up a token, and the file has the next only after a refusal."""
        nonlocal valid
        if request.headers["Authorization"] != f"Bearer token-{valid}":
            file.write_text(f"token-{valid}\n")
            return 401, {}, b""
        valid += is_download(request)
        return None

    with DicomWeb(studies(3), intercept=guard) as archive:
        with pytest.raises(ArchiveError, match="TOKEN_FILE can't be read"):
            scan(archive.url)
        file.write_text("token-0\n")
        assert scan(archive.url, on=InThisProcess()) == {"scored": 3}

        archive.intercept = lambda request: (401, {}, b"")
        with pytest.raises(ArchiveError, match="refuses the token"):
            scan(archive.url, patience=0.1)


def test_the_command_fails_until_every_item_could_be_fetched(cli, db):
    with DicomWeb(studies(2)) as archive:
        archive.intercept = lambda request: is_download(request) and (403, {}, b"")
        assert "2 unreadable" in cli("scan", archive.url, "--db", db, status=1).stderr
        archive.intercept = lambda request: is_download(request) and (200, {}, b"No picture.")
        assert "2 failed" in cli("scan", archive.url, "--db", db).stderr


def trickle():
    while True:
        time.sleep(0.01)
        yield b"\0"


@pytest.mark.parametrize("fault", ["trickle", "busy"])
def test_an_item_that_never_comes_is_given_up_and_tried_again(scan, db, fault):
    reply = (200, {}, trickle()) if fault == "trickle" else (503, {}, b"")
    with DicomWeb(studies(1), intercept=lambda request: is_download(request) and reply) as archive:
        assert scan(archive.url, timeout=0.3) == {"error": 1}
        assert [row["code"] for row in rows(db).values()] == ["timed-out"]
        archive.intercept = lambda request: None
        assert scan(archive.url) == {"scored": 1}


def test_follow_says_that_an_item_hung_and_goes_on(db):
    released = threading.Event()

    def hang(request):
        if is_download(request):
            released.wait()

    with (
        DicomWeb(studies(1), intercept=hang) as archive,
        running("scan", archive.url, "--db", db, "--follow", "--timeout", 0.2) as process,
    ):
        await_results(process, db, 1)
        archive.dates = studies(2)
        news = "Stored 1 more. To be tried again: 1 timed-out."
        assert any(news in line for line in process.stderr)
        released.set()
