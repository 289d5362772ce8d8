"""Every route and command from 256² to 24 megapixels: `python -m benchmarks.sweep`."""

import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks import pictures
from benchmarks.load import Call, memory, send
from evenblur.cli.output import print_table
from tests.media.samples import dicom_still
from tests.pictures import encoded
from tests.service import EVENBLUR, Service, serving

SIZES = ((256, 256), (720, 576), (1896, 1264), (6000, 4000))  # the last two are ten times apart
ROUTES = ("score", "equalize", "classify", "features", "mask", "batch", "frames")
COMMANDS = ("score", "equalize", "classify", "mask")


def files() -> dict[str, bytes]:
    made = {
        f"{width}×{height}.jpg": pictures.jpeg(pictures.mosaic(width, height))
        for width, height in SIZES
    }
    full_hd = pictures.endoscopy(1920, 1080, 0)
    return made | {"1080p.png": encoded(full_hd), "1080p.dcm": dicom_still(full_hd)}


def milliseconds(work: Callable[[], object], tries: int) -> str:
    """The best of some tries."""
    times = []
    for _ in range(tries):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return f"{1000 * min(times):.0f}"


def post(service: Service, call: Call) -> None:
    ((_, answer),) = send(service, iter([call]), 1)
    assert answer.status == 200, (call.target, answer.status)


def run(*arguments: object) -> None:
    subprocess.run([EVENBLUR, *map(str, arguments)], check=True, capture_output=True)


def main() -> None:
    samples = files()
    table = []
    start = time.perf_counter()
    with serving() as service:
        print(f"ready in {time.perf_counter() - start:.1f} s, {memory(service):.0f} MiB idle")
        for route in ROUTES:
            calls = [Call.form(f"/v1/{route}", file) for file in samples.values()]
            table.append(
                [f"/v1/{route}", *(milliseconds(partial(post, service, call), 3) for call in calls)]
            )
    print(f"evenblur --help in {milliseconds(partial(run, '--help'), 3)} ms")
    with tempfile.TemporaryDirectory() as scratch:
        paths = [Path(scratch, name) for name in samples]
        for path in paths:
            path.write_bytes(samples[path.name])
        for command in COMMANDS:
            output = ("-o", f"{scratch}/out.png") if command in ("equalize", "mask") else ()
            times = [milliseconds(partial(run, command, path, *output), 1) for path in paths]
            table.append([f"evenblur {command}", *times])
    print_table(["ms", *samples], table)


if __name__ == "__main__":
    main()
