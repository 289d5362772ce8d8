import io
import shutil

import httpx
import pytest

from evenblur.archive.sources import identify, open_source
from evenblur.archive.sources.dicomweb import copy_part
from evenblur.archive.sources.source import SourceConfig
from evenblur.errors import ArchiveError, BadParameterError


@pytest.mark.parametrize(
    "address",
    [
        "http://reader:secret@127.0.0.1:1",
        "http://reader:secret/x@127.0.0.1:1",
        "http://reader:12/secret@127.0.0.1:1",
        "http://127.0.0.1:1/dicom-web?key=secret",
        "reader:secret@127.0.0.1:1",
        "ftp://127.0.0.1/secret",
        "",
    ],
)
def test_a_bad_address_is_refused_without_quoting_it(address):
    with pytest.raises(BadParameterError) as refusal:
        identify(SourceConfig("", address))
    assert "secret" not in str(refusal.value)


def test_a_folder_that_cant_be_listed_is_a_gap(tmp_path):
    for name in "ab":
        (tmp_path / name).mkdir()
        (tmp_path / name / "one.png").touch()
    listing = open_source(SourceConfig("folder", str(tmp_path))).items()
    other = "b/" if next(listing).name == "a/one.png" else "a/"
    shutil.rmtree(tmp_path / other)
    assert [(item.name, item.problem.code) for item in listing] == [(other, "unlisted")]


def test_a_folder_that_stays_away_stops_the_scan(tmp_path):
    with pytest.raises(ArchiveError, match="is not there"):
        next(
            open_source(SourceConfig("folder", str(tmp_path / "unmounted"), patience=0.01)).items()
        )


def test_a_multipart_reply_counts_only_when_its_part_is_whole():
    content = b"DICM\r\n--edg\r\n" * 50
    body = b"\r\n--edge\r\nContent-Type: application/dicom\r\n\r\n" + content + b"\r\n--edge--"

    def copied(data):
        headers = {"Content-Type": 'multipart/related; type="application/dicom"; boundary="edge"'}
        blocks = (data[start : start + 7] for start in range(0, len(data), 7))
        file = io.BytesIO()
        copy_part(httpx.Response(200, headers=headers, content=blocks), file)
        return file.getvalue()

    assert copied(body) == content
    with pytest.raises(httpx.ReadError):
        copied(body[:-20])
