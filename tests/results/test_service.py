"""`evenblur results`, on the database of real scans."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path
from urllib.parse import quote

import numpy as np
import pytest
import yaml
from prometheus_client.parser import text_string_to_metric_families

import evenblur
from evenblur.errors import ArchiveError
from evenblur.files import read_frame
from evenblur.results.application import run
from tests.api.conformance import check_conformance
from tests.archive.scans import InThisProcess, await_results, copies, rows, running
from tests.media import samples
from tests.pictures import blurred, decoded, saved, scene

ROOT = Path(__file__).parents[2]
CLIP = samples.video([blurred(scene(seed=seed), 4 * (seed == 2)) for seed in range(5)], rate=1)


def poll(client, studies, cursor=0, limit=1):
    """Bring a poller's `studies` up to date. Gives its new cursor, and the names that came."""
    names = []
    while True:
        reply = client.get("/v1/studies", params={"after": cursor, "limit": limit}).json()
        cursor = reply["next"]
        if not reply["studies"]:
            return cursor, names
        names += [study["study"] for study in reply["studies"]]
        studies |= {study.pop("study"): study for study in reply["studies"]}


def counts(items, usable, errors=0, waiting=0):
    return {"items": items, "usable": usable, "errors": errors, "waiting": waiting}


def gauges(client):
    families = text_string_to_metric_families(client.get("/metrics").text)
    return {
        (sample.name.removeprefix("evenblur_scan_"), *sorted(sample.labels.values())): sample.value
        for family in families
        for sample in family.samples
    }


def test_a_study_says_what_to_retake_and_every_interface_agrees(scan, folder, serve, cli, client):
    clip = folder / "deep/er/clip.mp4"
    clip.write_bytes(CLIP)
    (folder / "deep/er/cut.jpg").write_bytes(b"\xff\xd8\xff")
    (folder / "deep/er/notes.txt").write_text("Not a picture.")
    scan(folder)
    results = serve().client
    study = results.get(f"/v1/studies/{quote(str(clip.parent), safe='')}").json()
    (retake,), (video,) = study.pop("retake"), study.pop("videos")
    assert study == {"study": str(clip.parent)} | counts(3, 1, errors=1)
    assert (retake["source"], retake["reason"]) == ("deep/er/blurry.jpg", "defocus")
    assert video["usable_fraction"] == 0.8
    assert video["stretches"] == [
        {"start": 2, "end": 3, "first_frame": 2, "last_frame": 2, "reason": "defocus"}
    ]
    printed = client.post("/v1/frames", content=CLIP).text, cli("score", clip, "--json").stdout
    summaries = [json.loads(lines.splitlines()[-1]) for lines in printed]
    for summary in *summaries, evenblur.frames(clip).summary.model_dump():
        assert all(summary[key] == video[key] for key in ("usable", "stretches", "best"))

    usable = results.get("/v1/items", params={"study": study["study"], "usable": True}).json()
    for query, frame in ("?frame=2", 2), ("", usable["items"][0]["median_frame"]):
        picture = results.get(f"/v1/items/{video['item']}/picture{query}")
        assert np.array_equal(decoded(picture.content), read_frame(clip, frame).rgb)
    assert results.get(f"/v1/items/{video['item']}/picture?frame=5").status_code == 422
    assert results.get("/v1/items/99/picture").json()["code"] == "not-found"
    assert results.get("/v1/studies/1.2.3").json()["code"] == "not-found"
    clip.unlink()
    assert results.get(f"/v1/items/{video['item']}/picture").status_code == 502


def test_a_poller_hears_of_every_change_and_of_nothing_else(scan, folder, db, serve):
    scan(folder)
    client, known = serve().client, {}
    top, deep = str(folder), str(folder / "deep/er")
    cursor, _ = poll(client, known)
    assert known == {top: counts(1, 1), deep: counts(1, 0)}
    scan(folder)
    assert poll(client, known, cursor) == (cursor, [])

    saved(scene(), folder / "deep/er/blurry.jpg")
    (folder / "dicom").mkdir()
    (folder / "dicom/IM1").write_bytes(samples.dicom_still(scene(), StudyInstanceUID="1.2.9"))
    scan(folder)
    cursor, names = poll(client, known, cursor)
    assert sorted(names) == [deep, "1.2.9"]
    assert known[deep] == known["1.2.9"] == counts(1, 1)

    (folder / "sharp.png").unlink()
    scan(folder)
    cursor, names = poll(client, known, cursor)
    assert (names, known[top]) == ([top], counts(0, 0))

    time.sleep(1)  # Revisions follow the clock's whole seconds.
    db.unlink()
    assert client.get("/readyz").status_code == 503
    scan(folder)
    assert sorted(poll(client, known, cursor)[1]) == [deep, "1.2.9"]


def test_a_poller_beside_a_running_scan_ends_with_the_truth(scan, tmp_path, db, serve):
    root = saved(scene(), tmp_path / "many/first.jpg").parent
    scan(root)
    client, known, cursor = serve().client, {}, 0
    for study in range(10):
        copies(saved(scene(), root / f"{study}/one.jpg"), 10)
    with running("scan", root, "--db", db, "--workers", 1) as process:
        await_results(process, db, 2)
        while process.poll() is None:
            cursor, _ = poll(client, known, cursor, limit=3)
            time.sleep(0.02)
    poll(client, known, cursor)
    assert known == {str(root): counts(1, 1)} | {f"{root}/{n}": counts(10, 10) for n in range(10)}


def test_items_are_the_reports_rows_filtered_and_paged(scan, folder, db, serve):
    (folder / "cut.jpg").write_bytes(b"\xff\xd8\xff")
    (folder / "notes.txt").write_text("Not a picture.")
    shutil.copy(folder / "sharp.png", folder / os.fsdecode(b"caf\xe9.png"))
    scan(folder)
    service = serve()

    def names(**query):
        page = service.client.get("/v1/items", params={"limit": 1} | query).json()
        for row in page["items"]:
            assert row | {"scanned_at": None} == rows(db)[row["source"]]
        rest = names(**query | {"after": page["next"]}) if page["next"] else []
        return sorted([row["source"] for row in page["items"]] + rest)

    assert names() == [r"caf\xe9.png", "cut.jpg", "deep/er/blurry.jpg", "sharp.png"]
    assert names(usable=False) == names(reason="defocus") == ["deep/er/blurry.jpg"]
    assert names(usable=True, study=str(folder)) == [r"caf\xe9.png", "sharp.png"]
    assert (names(status="error"), names(status="skipped")) == (["cut.jpg"], ["notes.txt"])
    assert names(device="Dr O'Neill's scope") == []
    assert service.client.get("/v1/items?usabel=true").json()["code"] == "bad-parameter"
    result = check_conformance(service, examples=5)
    assert result.returncode == 0, result.stdout


def test_metrics_and_the_health_check_show_a_stalled_scan(scan, folder, tmp_path, db, serve):
    class Stalling(InThisProcess):
        def capacity(self):
            raise KeyboardInterrupt

    def is_healthy(seconds):
        compose = yaml.safe_load((ROOT / "docker-compose.yml").read_text())
        _, _, *check, _ = compose["services"]["scan"]["healthcheck"]["test"]
        return not subprocess.run([sys.executable, *check, str(seconds)], cwd=tmp_path).returncode

    scan(folder)
    saved(scene(), folder / "new.png")
    started = time.time()
    with pytest.raises(KeyboardInterrupt):
        scan(folder, on=Stalling())
    client = serve().client
    found = gauges(client)
    assert found["backlog",] == found["items", "", "scored"] == 1
    assert found["items", "defocus", "scored"] == 1
    assert found["last_result_timestamp_seconds", "1"] < started
    assert started < found["last_look_timestamp_seconds", "1"] < time.time()
    assert client.get(f"/v1/studies/{folder}").json()["waiting"] == 1
    scan(folder)
    assert gauges(client)["backlog",] == 0
    with pytest.raises(KeyboardInterrupt):
        scan(folder, on=Stalling(), max_blur=2)
    assert gauges(client)["backlog",] == 3
    assert "yet to reach 3 more" in client.get("/").text
    assert client.get("/v1/items").json()["items"] == []
    shutil.copy(db, tmp_path / "archive.db")
    assert (is_healthy(900), is_healthy(0)) == (True, False)


def test_without_a_key_it_keeps_to_the_loopback(scan, folder, db, serve, cli):
    scan(folder)
    for host in ("0.0.0.0", "::", ""):
        assert "EVENBLUR_API_KEY" in cli("results", db, "--host", host, status=1).stderr
    client = serve().client
    for host, status in ("localhost:1", 200), ("[::1]:1", 200), ("127.0.0.1.example", 403):
        assert client.get("/v1/items", headers={"Host": host}).status_code == status


def test_a_key_guards_every_route_and_nothing_is_cached_or_logged(scan, folder, serve):
    scan(folder)
    service = serve(api_key="s3cret:é")
    client = service.client
    for path, methods in client.get("/openapi.json").json()["paths"].items():
        for method in methods:
            reply = client.request(method, path.format(item=1, study="x"), auth=("", "wrong"))
            assert reply.status_code == (200 if path in ("/healthz", "/readyz") else 401)
    assert [client.get(path).status_code for path in ("/", "/orthanc?study=1")] == [401, 401]
    bearer = {"Authorization": "Bearer s3cret:é".encode()}
    assert client.get(f"/v1/studies/{folder}", headers=bearer).json()["items"] == 1
    picture = client.get("/v1/items/1/picture", auth=("anyone", "s3cret:é"))
    assert (picture.status_code, picture.headers["cache-control"]) == (200, "no-store")
    log = service.log.read_text()
    assert "/v1/studies/{study" in log
    assert not any(secret in log for secret in (folder.parent.name, "s3cret"))


def test_a_released_database_is_migrated_and_served(db, serve):
    with closing(sqlite3.connect(db)) as connection:
        connection.executescript((ROOT / "tests/released/scan.sql").read_text())
    client, known = serve().client, {}
    poll(client, known)
    assert known == {
        "/pictures": counts(5, 2, errors=1),
        "/pictures/deep": counts(1, 0),
        "1.2.1": counts(1, 1),
    }
    study = client.get("/v1/studies//pictures").json()
    assert [each["reason"] for each in study["retake"]] == ["defocus", "flat"]
    assert study["videos"][0]["usable_fraction"] == 0.417


def test_a_released_database_that_is_read_only_is_refused(db, monkeypatch):
    with closing(sqlite3.connect(db)) as connection:
        connection.executescript((ROOT / "tests/released/scan.sql").read_text())
    before = db.read_bytes()
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK)  # Root may always write.
    monkeypatch.delattr("uvicorn.Server.run")
    with pytest.raises(ArchiveError, match="older release"):
        run(db, "127.0.0.1", 0)
    assert db.read_bytes() == before


def test_another_file_is_refused_in_one_line(cli, folder):
    (line,) = cli("results", folder / "sharp.png", status=1).stderr.splitlines()
    assert "not a database" in line
