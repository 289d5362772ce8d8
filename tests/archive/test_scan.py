import json
import os
import shutil
from dataclasses import replace
from datetime import date

import pytest

from evenblur.files import open_path, read_frame
from evenblur.operations.frames import score_frames
from evenblur.operations.options import FramesOptions
from evenblur.operations.score import ScoreOptions, observe, score
from tests.archive.scans import InThisProcess, rows, stored, wavering
from tests.media import samples
from tests.pictures import blurred, saved, scene


def test_a_row_holds_what_score_gives(scan, folder, db, library):
    assert scan(folder) == {"scored": 2}
    found = rows(db)
    assert [row["verdict"] for row in found.values()] == ["blurry", "sharp"]
    for name, row in found.items():
        expected = score(read_frame(folder / name), library, ScoreOptions()).model_dump()
        expected |= expected.pop("measures")
        assert {key: row[key] for key in expected} == expected


def test_only_new_and_changed_files_are_done_again(scan, folder, db):
    scan(folder)
    assert scan(f"{folder}/deep/..") == {"unchanged": 2}
    saved(blurred(scene(), 4), folder / "sharp.png")
    saved(scene(seed=1), folder / "new.png")
    assert scan(folder) == {"scored": 2, "unchanged": 1}
    assert rows(db)["sharp.png"]["verdict"] == "blurry"
    assert stored(db) == 3


def test_a_replacement_of_the_same_size_and_date_is_noticed(scan, tmp_path, db):
    path = saved(scene(), tmp_path / "frames/one.bmp")
    scan(path.parent)
    before = path.stat()
    os.utime(saved(blurred(scene(), 4), path), ns=(before.st_atime_ns, before.st_mtime_ns))
    scan(path.parent)
    assert rows(db)["one.bmp"]["verdict"] == "blurry"


def test_an_interrupted_scan_reports_no_old_result_of_a_changed_file(scan, folder, db):
    class Interrupting:
        def capacity(self):
            raise KeyboardInterrupt

    scan(folder)
    saved(blurred(scene(), 4), folder / "sharp.png")
    with pytest.raises(KeyboardInterrupt):
        scan(folder, on=Interrupting())
    assert list(rows(db)) == ["deep/er/blurry.jpg"]
    assert scan(folder) == {"scored": 1, "unchanged": 1}
    assert rows(db)["sharp.png"]["verdict"] == "blurry"


def test_running_out_of_memory_is_tried_again(scan, folder, db, monkeypatch):
    def exhaust(*arguments, **options):
        return bytes(1 << 60)

    monkeypatch.setattr("evenblur.archive.worker.open_media", exhaust)
    assert scan(folder, on=InThisProcess()) == {"error": 2}
    assert {row["code"] for row in rows(db).values()} == {"out-of-memory"}
    assert scan(folder) == {"scored": 2}


def test_a_read_that_hangs_costs_only_its_item(scan, folder, db):
    class Swapping(InThisProcess):
        """Makes the file a pipe after it was listed, so that opening it blocks."""

        def capacity(self):
            if path.is_file():
                path.rename(away)
                os.mkfifo(path)
            return 1

    scan(folder)
    path, away = saved(scene(), folder / "new.png"), folder.with_name("new.png")
    assert scan(folder, on=Swapping(), timeout=0.2) == {"error": 1, "unchanged": 2}
    assert rows(db)["new.png"]["code"] == "timed-out"
    os.close(os.open(path, os.O_RDWR))  # lets the thread that was left behind end
    away.replace(path)
    assert scan(folder) == {"scored": 1, "unchanged": 2}


def test_what_leaves_is_not_reported_and_needs_no_work_when_it_returns(scan, folder, db):
    scan(folder)
    (folder / "deep").rename(folder.with_name("away"))
    assert scan(folder) == {"unchanged": 1, "gone": 1}
    assert list(rows(db)) == ["sharp.png"]
    folder.with_name("away").rename(folder / "deep")
    assert scan(folder) == {"unchanged": 2}
    assert len(rows(db)) == 2


def test_every_file_is_accounted_for(scan, folder, db):
    whole = (folder / "sharp.png").read_bytes()
    (folder / "cut.png").write_bytes(whole[:200])
    (folder / "empty.jpg").touch()
    (folder / "misnamed.txt").write_bytes(whole)
    (folder / "notes.txt").write_text("Not a picture.")
    (folder / "._sharp.png").write_bytes(b"\0\5\x16\7")
    (folder / "IM0001").write_bytes(samples.dicom_still(scene()))
    (folder / "broken.png").symlink_to("nowhere")
    (folder / "itself.png").symlink_to("itself.png")
    os.mkfifo(folder / "pipe.png")
    scan(folder)
    assert {name: (row["status"], row["code"]) for name, row in rows(db).items()} == {
        "._sharp.png": ("skipped", "hidden"),
        "IM0001": ("scored", None),
        "broken.png": ("error", "unreadable"),
        "cut.png": ("error", "damaged-file"),
        "deep/er/blurry.jpg": ("scored", None),
        "empty.jpg": ("error", "no-file"),
        "itself.png": ("error", "unreadable"),
        "misnamed.txt": ("scored", None),
        "notes.txt": ("skipped", "unsupported-format"),
        "pipe.png": ("skipped", "not-a-file"),
        "sharp.png": ("scored", None),
    }
    assert scan(folder) == {"unchanged": 9, "error": 2}  # only the unreadable are tried again
    (folder / "cut.png").write_bytes(whole)
    scan(folder)
    assert rows(db)["cut.png"]["verdict"] == "sharp"


def test_odd_names_stay_apart(scan, folder, db):
    names = [b"caf\xe9.png", b"caf\xe8.png", "café.png".encode(), b"a\nb'\".png", b"1", b"01"]
    for name in names:
        shutil.copy(folder / "sharp.png", folder / os.fsdecode(name))
    assert scan(folder) == {"scored": 8}
    assert scan(folder) == {"unchanged": 8}
    assert {r"caf\xe9.png", "café.png", "01"} < set(rows(db))


def test_links_reach_each_folder_once(scan, folder, db, tmp_path):
    saved(scene(), tmp_path / "outside/inner/far.png")
    links = {"loop": folder, "up": tmp_path, "twin": folder / "deep"}
    links |= {"out": tmp_path / "outside", "deep/in": tmp_path / "outside/inner"}
    for name, target in links.items():
        (folder / name).symlink_to(target)
    (tmp_path / "outside/back").symlink_to(folder)
    assert scan(folder) == {"scored": 3, "skipped": 5}
    assert rows(db)["out/inner/far.png"]["verdict"] == "sharp"


def test_since_leaves_older_files_for_a_later_scan(scan, folder, db):
    os.utime(folder / "sharp.png", (1e9, 1e9))
    recent = date(2020, 1, 1)
    assert scan(folder, since=recent) == {"scored": 1}
    assert scan(folder) == {"scored": 1, "unchanged": 1}
    assert scan(folder, since=recent) == {"unchanged": 1}
    assert len(rows(db)) == 2


def test_the_report_follows_the_options_last_used(scan, folder, db):
    scan(folder)
    first = rows(db)
    assert scan(folder, max_blur=50) == {"scored": 2}
    assert rows(db)["deep/er/blurry.jpg"]["verdict"] == "sharp"
    assert scan(folder) == {"unchanged": 2}
    assert rows(db) == first


def test_sources_share_a_database_even_within_their_folder(scan, folder, tmp_path):
    other = saved(blurred(scene(), 4), tmp_path / "other/sharp.png").parent
    path = folder / "scan.db"
    assert scan(folder, path=path) == {"scored": 2}
    assert scan(other, path=path) == {"scored": 1}
    assert scan(folder, path=path) == {"unchanged": 2}
    assert stored(path) == 3


def test_judging_again_keeps_a_fault_and_remembers_motion(scan, folder, db, monkeypatch):
    def observe_troubled(frame, library, options):
        seen = observe(frame, library, options)
        return replace(seen, moved=True, fault="obscured" if seen.blur > 2 else None)

    monkeypatch.setattr("evenblur.archive.result.observe", observe_troubled)
    scan(folder, on=InThisProcess())
    for max_blur, reason in [(0.001, "motion"), (50, None)]:
        assert [row["reason"] for row in rows(db, max_blur=max_blur).values()] == [
            "obscured",
            reason,
        ]
    assert rows(db)["sharp.png"]["usable"]


def test_another_area_version_is_redone(scan, folder, db, cli, library, models_dir):
    scan(folder)
    first = rows(db)["sharp.png"]["area_model"]
    shipped = library.entry("area", "default")
    copy = shutil.copytree(shipped.folder / str(shipped.active), models_dir / "area/default/77")
    manifest = json.loads((copy / "manifest.json").read_text()) | {"version": 77}
    (copy / "manifest.json").write_text(json.dumps(manifest))
    assert "2 scored, 0 failed" in cli("scan", folder, "--db", db, "--workers", 1).stderr
    assert rows(db)["sharp.png"]["area_model"] == "default/77" != first
    assert scan(folder) == {"unchanged": 2}
    assert rows(db)["sharp.png"]["area_model"] == first


@pytest.mark.parametrize("max_blur", [0.2, 1.1, 2.5, 9])
def test_a_video_is_summed_up_as_frames_does_it_by_any_max_blur(
    scan, tmp_path, db, library, max_blur
):
    path = saved(scene(), tmp_path / "clips/still.png").with_name("clip.mp4")
    path.write_bytes(samples.video(wavering(), rate=4))
    options = {"best": 3, "min_gap": 0.08}
    with open_path(path) as media:
        *frames, summary = score_frames(media, library, FramesOptions(**options, max_blur=max_blur))

    scan(path.parent, **options)
    judged_again = rows(db, max_blur=max_blur)
    scan(path.parent, **options, max_blur=max_blur)
    assert judged_again == rows(db)
    assert all(row["usable"] == (row["reason"] is None) for row in judged_again.values())

    row = judged_again["clip.mp4"]
    assert (row["frames"], row["scored_frames"]) == (12, 12)
    median = sorted(frames, key=lambda frame: frame.blur)[5]
    assert row["blur"] == median.blur or median.reason != row["reason"]
    assert row["usable_frames"] == summary.usable_frames
    shown = frames[row["median_frame"]]
    assert all(row[key] == getattr(shown, key) for key in ("blur", "verdict", "reason"))
    assert (row["usable"], row["reason"]) == (summary.usable, summary.reason)
    assert row["stretches"] == [stretch.model_dump() for stretch in summary.stretches]
    assert row["best_frames"] == [best.model_dump() for best in summary.best]
