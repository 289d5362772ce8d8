"""The speed and memory of `evenblur scan` on a folder.

python -m benchmarks.scan rate [PYTHON]   beside a bare loop, and the CleanVision in PYTHON
python -m benchmarks.scan many            100,000 small files
"""

import multiprocessing
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil

from benchmarks.pictures import jpegs
from evenblur.files import find_pictures, open_path
from evenblur.operations.score import ScoreOptions, score
from evenblur.parallel import cores
from evenblur.settings import MIB
from evenblur.store.library import Library
from tests.pictures import encoded, scene
from tests.service import EVENBLUR

FILES = 6000
PEER_FILES = 200
CLEANVISION = """
import sys, time
from cleanvision import Imagelab
start = time.perf_counter()
Imagelab(sys.argv[1]).find_issues({"blurry": {}}, n_jobs=int(sys.argv[2]))
print(time.perf_counter() - start)
"""


def fill(folder: Path, pictures: list[bytes], count: int) -> Path:
    """The pictures, and links to them."""
    folder.mkdir()
    for number in range(count):
        path = folder / f"{number}.jpg"
        if number < len(pictures):
            path.write_bytes(pictures[number])
        else:
            path.hardlink_to(folder / f"{number % len(pictures)}.jpg")
    return folder


def run(*arguments: object) -> tuple[float, float, float]:
    """A command's seconds, and the peak megabytes of it and of its largest worker."""
    start, own, worker = time.perf_counter(), 0, 0
    with psutil.Popen([EVENBLUR, *map(str, arguments)], stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess, psutil.TimeoutExpired):
                own = max(own, process.memory_info().rss)
                worker = max([worker, *(each.memory_info().rss for each in process.children())])
                process.wait(0.25)
    assert not process.returncode, arguments
    return time.perf_counter() - start, own / MIB, worker / MIB


def score_all(files: list[Path], library: Library) -> None:
    options = ScoreOptions()
    for path in files:
        with open_path(path) as media:
            score(media.frame(), library, options)


def bare_loop(files: list[Path], library: Library) -> float:
    """Seconds to read and score in a process a core, all warm from the start, storing nothing."""
    fork, share = multiprocessing.get_context("fork"), len(files) // cores()
    loops = [
        fork.Process(target=score_all, args=(files[core * share :][:share], library))
        for core in range(cores())
    ]
    start = time.perf_counter()
    for loop in loops:
        loop.start()
    for loop in loops:
        loop.join()
    return time.perf_counter() - start


def rate(scratch: Path, peer_python: str | None = None) -> None:
    pictures, library = jpegs(1920, 1080), Library()
    folder = fill(scratch / "all", pictures, FILES)
    files = find_pictures(folder)
    score_all([folder / f"{number}.jpg" for number in range(len(pictures))], library)
    some = files[: FILES // 6]
    before = bare_loop(some, library)
    scan = FILES / run("scan", folder, "--db", scratch / "scan.db")[0]
    bare = len(some) / min(before, bare_loop(some, library))
    print(f"{FILES:,} JPEGs of {np.mean([*map(len, pictures)]) / 1000:.0f} kB, {cores()} cores")
    print(f"bare loop    {bare:4.0f} files/s")
    print(f"scan         {scan:4.0f} files/s, {scan / bare:.0%} of the loop's")
    if peer_python:
        few = fill(scratch / "few", pictures, PEER_FILES)
        command = [peer_python, "-c", CLEANVISION, str(few), str(cores())]
        said = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        peer = PEER_FILES / float(said.split()[-1])
        print(f"CleanVision  {peer:4.0f} files/s; a scan is {scan / peer:.1f} times as fast")


def many(scratch: Path) -> None:
    pictures = [encoded(scene(64, 64, seed), ".jpg") for seed in range(100)]
    print("   files  step          seconds  scan MB  worker MB")
    for count in (100, 10_000, 100_000):  # the first also compiles what small pictures need
        folder, db = fill(scratch / "files", pictures, count), scratch / f"{count}.db"
        steps = {
            "first scan": ("scan", folder, "--db", db),
            "rerun": ("scan", folder, "--db", db),
            "CSV report": ("report", db, "-o", scratch / "report.csv"),
            "HTML report": ("report", db, "-o", scratch / "report.html"),
        }
        for step, arguments in steps.items():
            seconds, own, worker = run(*arguments)
            print(f"{count:8,}  {step:12}  {seconds:7.1f}  {own:7.0f}  {worker:9.0f}")
        lines = len((scratch / "report.csv").read_bytes().splitlines()) - 1
        print(f"{lines:8,}  rows, in a database of {db.stat().st_size / MIB:.0f} MB")
        shutil.rmtree(folder)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        {"rate": rate, "many": many}[sys.argv[1]](Path(temporary), *sys.argv[2:])
