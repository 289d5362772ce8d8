"""What the commands replace, and what they leave behind when they are stopped."""

import csv
import json
import os
import signal
import subprocess
from pathlib import Path

import pytest

from tests.archive.scans import copies, eventually, running
from tests.media import samples
from tests.pictures import blurred, grey, saved, scene
from tests.service import EVENBLUR

SHARP = grey(scene(128, 128))
QUICK = ("--profile", "contrast-medium")


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def table(folder="out"):
    with Path(folder, "equalize.csv").open(newline="") as file:
        return [(row["source"], row["output"]) for row in csv.DictReader(file)]


def clip(name, *sigmas):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(samples.video([blurred(scene(), sigma) for sigma in sigmas]))


def test_a_derived_name_replaces_nothing_without_overwrite(cli):
    saved(SHARP, Path("a.jpg"))
    saved(SHARP, Path("case.jpg"))
    Path("case.png").write_bytes(b"unrelated")
    assert "--overwrite" in cli("mask", "a.jpg", "case.jpg", "-o", ".", status=1).stderr
    assert (Path("case.png").read_bytes(), Path("a.png").exists()) == (b"unrelated", False)
    cli("mask", "a.jpg", "case.jpg", "-o", ".", "--overwrite")
    assert Path("case.png").read_bytes().startswith(b"\x89PNG")


def test_a_named_mask_is_replaced_in_the_format_of_its_name(cli):
    saved(SHARP, Path("a.png"))
    Path("m.jpg").write_bytes(b"old")
    cli("mask", "a.png", "-o", "m.jpg")
    assert ".json" in cli("mask", "a.png", "-o", "m.jpg", "--output", "regions", status=1).stderr
    assert Path("m.jpg").read_bytes().startswith(b"\xff\xd8")


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("evaluate mask data --figures", "examples.png"),
        ("evaluate texture data --figures", "accuracy.png"),
        ("reproduce regions data -o", "regions.csv"),
        ("reproduce equalization data -o", "thresholds.png"),
        ("equalize data -o", "equalize.csv"),
    ],
)
def test_figures_and_tables_are_refused_before_any_work(cli, make, command, name):
    make("data/damaged.jpg", f"out/{name}")
    (line,) = cli(*command.split(), "out", status=1).stderr.splitlines()
    assert f"out/{name} exists" in line


def test_runs_into_one_folder_keep_each_others_files_and_rows(cli):
    for name in ("p1/a.png", "p1/b;=1.png", "p2/a.png", "p3/c.png"):
        saved(SHARP, Path(name))
    cli("equalize", "p1", "-o", "out", *QUICK)
    first = table()
    cli("equalize", "p2", "-o", "out", *QUICK, status=1)
    assert table() == first
    cli("equalize", "p3", "-o", "out", *QUICK)
    cli("equalize", "p2", "-o", "out", *QUICK, "--overwrite")
    kept = [("p1/b;'=1.png", "b;'=1.png"), ("p3/c.png", "c.png"), ("p2/a.png", "a.png")]
    assert table() == kept
    Path("p2/a.png").write_bytes(b"damaged")
    cli("equalize", "p2", "-o", "out", *QUICK, "--overwrite", status=1)
    assert table() == [*kept, ("p2/a.png", "")]


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_rerun_leaves_no_wrong_row(cli, how):
    saved(SHARP, Path("first/a-0.png"))
    cli("equalize", "first", "-o", "out", *QUICK)
    copies(saved(SHARP, Path("second/a.png")), 3000)
    with running("equalize", "second", "-o", "out", *QUICK, "--overwrite") as process:
        eventually(Path("out/a-100.png").exists)
        process.send_signal(how)
        assert "Traceback" not in process.communicate()[1]
    written = {(f"second/{path.name}", path.name) for path in Path("out").glob("*.png")}
    assert set(table()) == (written if how == signal.SIGINT else set())


@pytest.mark.parametrize("command", ["equalize -o a.png", "mask -o a.png", "classify"])
def test_a_video_needs_a_frame(cli, command):
    clip("clip.mp4", 0, 0)
    assert "--frame" in cli(*command.split(), "clip.mp4", status=1).stderr
    assert not Path("a.png").exists()
    cli(*command.split(), "clip.mp4", "--frame", 1)


def test_videos_of_one_name_each_keep_their_best_frames(cli):
    clip("p1/clip.mp4", 0, 4)
    clip("p2/clip.mp4", 0, 4)
    command = ("score", "p1/clip.mp4", "p2/clip.mp4", "--save-best", "best")
    cli(*command)
    assert sorted(map(str, Path("best").rglob("*.png"))) == [
        "best/p1/clip/frame-000000.png",
        "best/p2/clip/frame-000000.png",
    ]
    refused = cli(*command, status=1)
    assert (refused.stdout, "--overwrite" in refused.stderr) == ("", True)
    cli(*command, "--overwrite")


def test_an_unreadable_folder_and_a_pipe_stop_nothing():
    saved(SHARP, Path("in/z.png"))
    Path("in/lost+found").mkdir(0)
    os.mkfifo("in/pipe")
    # Root reads any folder, unless it gives up the right.
    humble = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if not os.getuid() else []
    result = subprocess.run([*humble, EVENBLUR, "score", "in", "--json"], capture_output=True)
    lines = map(json.loads, result.stdout.splitlines())
    assert [(line["file"], "error" in line) for line in lines] == [
        ("in/lost+found", True),
        ("in/z.png", False),
    ]
    assert result.returncode == 1
