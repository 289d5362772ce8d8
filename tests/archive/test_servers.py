"""Scans of a real Orthanc, through its own API and through DICOMweb."""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import date

import pytest
from pydicom import uid

from evenblur.archive import database
from evenblur.archive.reports.rows import latest_rows
from evenblur.archive.reports.thumbnails import thumbnail
from evenblur.archive.sources import identify, open_source
from evenblur.archive.sources.source import SourceConfig
from evenblur.errors import ArchiveError
from tests.archive.orthanc import PASSWORD, USER, Orthanc
from tests.archive.scans import eventually, rows, stored, wavering
from tests.media import samples
from tests.pictures import blurred, scene

PROTOCOLS = pytest.mark.parametrize("protocol", ["orthanc", "dicomweb"])
SHARP = scene(128, 160)
BLURRY = blurred(SHARP, 4)
LIMITS = {"LimitFindInstances": 3, "LimitFindResults": 2}


def place(study, series, instance, **elements):
    """The tags of the instance that is named `name(study, series, instance)`."""
    keys = ("StudyInstanceUID", "SeriesInstanceUID", "SOPInstanceUID")
    uids = dict(zip(keys, name(study, series, instance).split("/"), strict=True))
    return uids | {"StudyDate": f"2024{study:02}15"} | elements


def name(study, series, instance):
    return f"1.2.{study}/1.2.{study}.{series}/1.2.{study}.{series}.{instance}"


def still(*where, pixels=SHARP, **elements):
    return samples.dicom_still(pixels, **place(*where, **elements))


def listed(listing):
    return {item.name for item in listing}


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    """More studies, series and instances than its searches return. No test changes it."""
    with closing(Orthanc(tmp_path_factory.mktemp("orthanc"), **LIMITS)) as orthanc:
        for series in range(4):
            for instance in range(6):
                orthanc.store(still(1, series, instance))
        for study in range(2, 8):
            orthanc.store(still(study, 0, 0, pixels=BLURRY))
        orthanc.store(samples.dicom_video(wavering(), **place(8, 0, 0)))
        orthanc.store(still(8, 1, 0, SOPClassUID=uid.SecondaryCaptureImageStorage))
        orthanc.store(still(8, 2, 0, SOPClassUID=uid.CTImageStorage))
        orthanc.store(samples.dicom(SHARP, data=b"too short.", **place(8, 3, 0)))
        yield orthanc


@pytest.fixture
def orthanc(tmp_path):
    options = {"OverwriteInstances": True, "CheckRevisions": True, "MaximumStorageCacheSize": 0}
    with closing(Orthanc(tmp_path / "orthanc", **LIMITS, **options)) as empty:
        yield empty


@PROTOCOLS
def test_everything_is_found_in_spite_of_a_page_limit(scan, archive, db, protocol):
    assert scan(archive.urls[protocol]) == {"scored": 32, "skipped": 1, "error": 1}
    found = rows(db)
    row = found[name(2, 0, 0)]
    assert (row["verdict"], row["device"]) == ("blurry", samples.DEVICE_MODEL)
    assert (row["study_uid"], row["instance_uid"]) == ("1.2.2", "1.2.2.0.0")
    assert found[name(8, 0, 0)]["frames"] == 12
    assert found[name(8, 0, 0)]["best_frames"]
    assert found[name(8, 2, 0)]["code"] == "other-class"
    assert found[name(8, 3, 0)]["code"] == "damaged-file"

    assert scan(f"{archive.urls[protocol]}/") == {"unchanged": 34}
    assert scan(archive.urls[protocol], all_classes=True) == {"scored": 1, "unchanged": 33}
    with database.reading(db) as connection:
        assert thumbnail(next(latest_rows(connection))).startswith("data:image/jpeg")

    patient = archive.client.get("/instances").json()[0]
    for secret in (samples.PATIENT_NAME, samples.PATIENT_ID, patient):
        assert secret.encode() not in db.read_bytes()
    changes = archive.client.get("/changes").json()["Changes"]
    assert not [change for change in changes if change["ChangeType"].startswith("Updated")]


@PROTOCOLS
def test_since_leaves_older_studies_for_a_later_scan(scan, archive, protocol):
    url = archive.urls[protocol]
    assert scan(url, since=date(2024, 3, 15)) == {"scored": 7, "skipped": 1, "error": 1}
    assert scan(url) == {"scored": 25, "unchanged": 9}


def test_studies_that_no_search_can_show_are_not_passed_over_in_silence(scan, orthanc, db):
    for study in range(1, 6):
        orthanc.store(still(study, 0, 0, StudyDate="20240101", PatientID=f"P{study}"))
    assert scan(orthanc.urls["dicomweb"]) == {"scored": 5, "error": 1}
    assert "LimitFindResults" in rows(db)[""]["error"]


@PROTOCOLS
def test_a_restart_in_mid_scan_loses_nothing(scan, orthanc, db, protocol):
    for instance in range(100):
        orthanc.store(still(1, 0, instance))
    with ThreadPoolExecutor() as background:
        counts = background.submit(scan, orthanc.urls[protocol])
        eventually(lambda: stored(db) or counts.done())
        orthanc.kill()
        time.sleep(0.3)
        assert stored(db) < 100
        orthanc.start()
        assert counts.result() == {"scored": 100}


def test_an_archive_that_stays_away_stops_the_scan(scan, orthanc, db):
    orthanc.kill()
    with pytest.raises(ArchiveError, match="does not answer"):
        scan(orthanc.url, patience=0.1)
    assert not db.exists()


def test_an_instance_that_the_archive_cant_send_is_tried_again_next_time(scan, orthanc):
    orthanc.store(still(1, 0, 0))
    (file,) = (path for path in orthanc.storage.rglob("*") if path.is_file())
    orthanc.store(still(1, 0, 1))
    file.rename(file.with_suffix(".away"))
    assert scan(orthanc.url) == {"scored": 1, "error": 1}
    file.with_suffix(".away").rename(file)
    assert scan(orthanc.url) == {"scored": 1, "unchanged": 1}


@PROTOCOLS
def test_arrivals_are_listed_without_the_rest(orthanc, protocol):
    orthanc.store(still(1, 0, 0))
    orthanc.store(still(2, 0, 0))
    with closing(open_source(identify(SourceConfig("", orthanc.urls[protocol])))) as source:
        assert len(listed(source.items())) == 2
        assert not listed(source.arrivals())
        orthanc.store(still(2, 0, 1))
        orthanc.store(still(3, 0, 0))
        assert listed(source.arrivals()) == {name(2, 0, 0), name(2, 0, 1), name(3, 0, 0)}
        assert not listed(source.arrivals())


def test_write_back_keeps_up_with_the_verdict(scan, orthanc):
    metadata = f"/instances/{orthanc.store(still(1, 0, 0))}/metadata/4380"
    scan(orthanc.url)
    assert orthanc.client.get(metadata).status_code == 404
    assert scan(orthanc.url, write_back=True) == {"unchanged": 1, "written": 1}
    assert scan(orthanc.url, write_back=True) == {"unchanged": 1}
    assert orthanc.client.get(metadata).text == "sharp"

    orthanc.store(still(1, 0, 0, pixels=BLURRY))
    assert scan(orthanc.url, write_back=True) == {"scored": 1, "written": 1}
    assert orthanc.client.get(metadata).text == "blurry"
    scan(orthanc.url, write_back=True, max_blur=50)
    assert orthanc.client.get(metadata).text == "sharp"


def test_one_uid_under_two_patients_gives_two_rows(scan, orthanc):
    orthanc.store(still(1, 0, 0))
    twin = orthanc.store(still(1, 0, 0, pixels=BLURRY, PatientID="another"))
    assert scan(orthanc.url) == {"scored": 2}
    orthanc.client.delete(f"/instances/{twin}")
    assert scan(orthanc.url) == {"unchanged": 1, "gone": 1}


def test_credentials_come_from_the_environment_and_go_nowhere_else(cli, scan, tmp_path, db):
    users = {"AuthenticationEnabled": True, "RegisteredUsers": {USER: PASSWORD}}
    with closing(Orthanc(tmp_path / "orthanc", **users)) as orthanc:
        orthanc.store(still(1, 0, 0))
        login = {"archive_user": USER, "archive_password": PASSWORD}
        with pytest.raises(ArchiveError, match="EVENBLUR_ARCHIVE_PASSWORD"):
            scan(orthanc.url)
        said = cli("scan", orthanc.url, "--db", db, **login).stderr
    assert len(rows(db)) == 1
    assert PASSWORD not in said
    assert os.fsencode(PASSWORD) not in db.read_bytes()
