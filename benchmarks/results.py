"""`evenblur results` on a large scan: `python -m benchmarks.results [ITEMS]`.

The database is filled by SQL, with 20 items a study, a quarter of them unusable and one in 100 a
video. A study's items lie scattered over the file.
"""

import json
import statistics
import sys
import tempfile
import time
from pathlib import Path

import psutil

from evenblur.archive import database
from evenblur.settings import MIB
from tests.service import EVENBLUR, serving

STUDY_ITEMS = 20
ROUNDS = 10
UID = "1.2.826.0.1.3680043.8.498.10000000000000000000000000."
STRETCH = {"start": 1, "end": 2, "first_frame": 25, "last_frame": 49, "reason": "motion"}
_RESULTS = """
    WITH RECURSIVE numbers (id) AS (VALUES (1) UNION ALL SELECT id + 1 FROM numbers LIMIT :count),
    made AS (SELECT id, 0.3 + id * 7919 % 1867 / 1000.0 AS blur, id % 101 = 0 AS video FROM numbers)
    INSERT INTO results (
        id, item_id, recipe_id, stamp, scanned_at, status, study_uid, device, frames, blur, usable,
        verdict, reason, measures, parts, scored_frames, usable_frames, stretches, best_frames)
    SELECT id, id, 1, id, '2026-01-01T00:00:00Z', 'scored', :uid || (id % :studies),
        'Scope ' || (id % 7), iif(video, 250, 1), blur, blur <= 1.7,
        iif(blur <= 1.7, 'sharp', 'blurry'),
        iif(blur <= 1.7, NULL, iif(id % 3, 'defocus', 'motion')),
        json_object('sigma', blur), zeroblob(800), iif(video, 250, NULL), iif(video, 225, NULL),
        iif(video, :stretches, NULL), iif(video, '[]', NULL)
    FROM made
"""
_ITEMS = """
    INSERT INTO items (id, source_id, name, parent, latest)
    SELECT id, 1, study_uid || '/' || :uid || '1/' || :uid || id, study_uid, id FROM results
"""


def fill(path: Path, count: int) -> None:
    values = {"count": count, "studies": count // STUDY_ITEMS, "uid": UID}
    with database.writing(path) as scan:
        scan.execute("PRAGMA cache_size = -500000")
        with database.transaction(scan):
            scan.execute("INSERT INTO sources (protocol, address) VALUES ('orthanc', '')")
            scan.execute("INSERT INTO recipes VALUES (1, 'default/1', 'default/1', '{}', 1.7)")
            scan.execute(_RESULTS, values | {"stretches": json.dumps([STRETCH])})
            scan.execute("UPDATE results SET median_frame = 0 WHERE scored_frames")
            scan.execute(_ITEMS, values)


def main(count: int = 1_000_000) -> None:
    routes = (
        *(f"/v1/studies/{UID}{{turn}}", "/v1/studies", "/v1/items", "/v1/items?reason=dark"),
        *("/v1/review", "/metrics", "/"),
    )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "scan.db")
        fill(path, count)
        print(f"{count:,} items in {path.stat().st_size / MIB:,.0f} MB")
        with serving((EVENBLUR, "results", path)) as service:
            server = psutil.Process(service.process.pid)
            print("ms:                        first  median  server's CPU")
            for route in routes:
                times, cpu_before = [], sum(server.cpu_times()[:2])
                for turn in range(ROUNDS):
                    start = time.perf_counter()
                    service.client.get(route.format(turn=turn)).raise_for_status()
                    times.append(1000 * (time.perf_counter() - start))
                cpu = 1000 * (sum(server.cpu_times()[:2]) - cpu_before) / ROUNDS
                name = route.replace(UID, "").replace("turn", "study")
                print(f"{name:24}{times[0]:8.0f}{statistics.median(times):8.0f}{cpu:8.0f}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
