"""Scans of a real Orthanc, through its own API and through DICOMweb."""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import date
from io import BytesIO

import pytest
from pydicom import dcmread, uid

from evenblur.archive import database
from evenblur.archive.reports.pictures import locate
from evenblur.archive.sources import identify, open_source
from evenblur.archive.sources.source import SourceConfig
from evenblur.errors import ArchiveError, UnavailableError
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
        assert locate(connection, row["item"]).fetch().rgb.shape == BLURRY.shape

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


@pytest.mark.parametrize("dates", [["20240101"] * 8, ["20240101", "20240102", "20240103", None]])
def test_studies_that_a_limit_may_hide_are_sought_and_not_passed_over(scan, orthanc, db, dates):
    for study, day in enumerate(dates):
        dataset = dcmread(BytesIO(still(study, 0, 0, StudyDate=day, PatientID=f"{study}X")))
        if not day:
            del dataset.StudyDate
        dataset.save_as(file := BytesIO())
        orthanc.store(file.getvalue())
    assert scan(orthanc.urls["dicomweb"])["scored"] == len(dates)
    # Orthanc 1.12 limits only a page, so nothing is hidden there.
    if not orthanc.client.get("/dicom-web/studies?limit=1&offset=3").json():
        assert "LimitFindResults" in rows(db)[""]["error"]


def test_studies_that_no_search_tells_apart_are_not_taken_for_all(scan, tmp_path):
    with closing(Orthanc(tmp_path / "orthanc", LimitFindResults=10)) as orthanc:
        for study in range(1, 15):
            orthanc.store(still(study, 0, 0, StudyDate="20240101", PatientID="X"))
        counts = scan(orthanc.urls["dicomweb"])
    assert counts["scored"] == 14 or counts["error"] == 1


@PROTOCOLS
def test_photographic_instances_are_scored_if_they_are_of_endoscopy(scan, orthanc, db, protocol):
    photo = {"SOPClassUID": uid.VLPhotographicImageStorage}
    film = {"SOPClassUID": uid.VideoPhotographicImageStorage}
    orthanc.store(still(1, 0, 0, **photo))
    orthanc.store(samples.dicom_video(wavering(), **place(1, 1, 0, **film)))
    orthanc.store(still(1, 2, 0, **photo, Modality="XC"))
    assert scan(orthanc.urls[protocol]) == {"scored": 2, "skipped": 1}
    assert rows(db)[name(1, 2, 0)]["code"] == "other-class"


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


def test_write_back_keeps_up_with_the_result(scan, orthanc, db):
    instance = orthanc.store(still(1, 0, 0))

    def written():
        metadata = orthanc.client.get(f"/instances/{instance}/metadata?expand").json()
        return [metadata.get(key) for key in ("4380", "4381", "4382")]

    scan(orthanc.url)
    assert written() == [None, None, None]
    assert scan(orthanc.url, write_back=True) == {"unchanged": 1, "written": 1}
    assert scan(orthanc.url, write_back=True) == {"unchanged": 1}
    assert written() == ["sharp", "true", None]

    orthanc.store(still(1, 0, 0, pixels=BLURRY))
    assert scan(orthanc.url, write_back=True) == {"scored": 1, "written": 1}
    assert written() == ["blurry", "false", rows(db)[name(1, 0, 0)]["reason"]]
    scan(orthanc.url, write_back=True, max_blur=50)
    assert written()[0] == "sharp"

    orthanc.store(still(1, 0, 0, pixels=0 * SHARP))
    scan(orthanc.url, write_back=True)
    assert written() == ["undetermined", "false", "dark"]

    orthanc.store(samples.dicom(SHARP, data=b"too short.", **place(1, 0, 0)))
    assert scan(orthanc.url, write_back=True) == {"error": 1, "written": 1}
    assert written() == [None, "false", "damaged-file"]


def test_write_back_removes_what_no_longer_holds(scan, orthanc, monkeypatch):
    metadata = f"/instances/{orthanc.store(still(1, 0, 0))}/metadata"
    orthanc.client.put(f"{metadata}/4382", content="unreadable").raise_for_status()
    scan(orthanc.url, write_back=True)
    assert "4382" not in orthanc.client.get(f"{metadata}?expand").json()

    orthanc.store(still(1, 0, 1))
    monkeypatch.setenv("EVENBLUR_ARCHIVE_METADATA", "4381")
    with pytest.raises(ArchiveError, match="must differ"):
        scan(orthanc.url, write_back=True)


def test_one_uid_under_two_patients_gives_two_rows(scan, orthanc, db):
    orthanc.store(still(1, 0, 0))
    twin = orthanc.store(still(1, 0, 0, pixels=BLURRY, PatientID="another"))
    assert scan(orthanc.url) == {"scored": 2}
    orthanc.client.delete(f"/instances/{twin}")
    assert scan(orthanc.url)["gone"] == 1
    assert [row["verdict"] for row in rows(db).values()] == ["sharp"]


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


def test_an_overwritten_instance_is_not_shown_under_its_old_result(scan, orthanc, db):
    uids = {"StudyInstanceUID": "1.2.1", "SeriesInstanceUID": "1.2.2", "SOPInstanceUID": "1.2.3"}
    orthanc.store(samples.dicom(scene(), **uids))
    scan(orthanc.url)
    orthanc.store(samples.dicom(BLURRY, **uids))
    with database.reading(db) as connection, pytest.raises(UnavailableError, match="has changed"):
        locate(connection, 1).fetch()
