"""Sustained, excessive and odd load: `python -m benchmarks.endurance [CHECK…]`."""

import json
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from benchmarks import pictures
from benchmarks.load import Call, memory, peak_memory, repeated, send
from evenblur.settings import settings
from tests.api.conformance import check_conformance
from tests.media import samples
from tests.service import serving

ROUTES = (
    "score",
    "score?measures=sigma",
    "equalize",
    "classify",
    "features",
    "mask",
    "batch",
    "frames",
)


def mixed() -> None:
    """20,000 requests on eight connections, each compared with its answer on an idle service."""
    kinds = ("jpeg", "png", "tiff", "webp", "heic", "dicom-jpeg", "mp4")
    files = [
        samples.SAMPLES[kind](pictures.endoscopy(160 + 16 * number, 128 + 16 * number, number))
        for number, kind in enumerate(kinds)
    ]
    files += [files[0][:2000], b"no picture"]
    calls = [Call.form(f"/v1/{route}", file) for route in ROUTES for file in files]
    order = random.Random(0).choices(calls, k=20_000)
    with serving() as service:
        alone = {call: (got.status, got.digest) for call, got in send(service, iter(calls), 1)}
        pairs = send(service, iter(order[:1000]), 8)
        early = memory(service)
        pairs += send(service, iter(order[1000:]), 8)
        wrong = sum(alone[call] != (got.status, got.digest) for call, got in pairs)
        print(
            f"{len(pairs)} requests, {wrong} wrong; {dict(Counter(got.status for _, got in pairs))}"
        )
        print(f"{early:.0f} MiB after the first thousand, {memory(service):.0f} MiB at the end")


def overload() -> None:
    """Ten clients for each place in the queue, some with 50-megapixel pictures."""
    huge = pictures.jpeg(pictures.endoscopy(8660, 5774, 0))
    usual = pictures.jpegs(720, 576)
    calls = [Call.form("/v1/score", file) for file in usual]
    calls += [Call.form(f"/v1/{route}", huge) for route in ("score", "equalize", "mask")]
    clients = 10 * (settings().workers + settings().queue_size)
    with serving() as service, ThreadPoolExecutor(1) as pool:
        peak_memory(service)
        flood = pool.submit(send, service, repeated(calls, 15), clients)
        probes = []
        while not flood.done():
            probes.append(service.client.get("/readyz").raise_for_status().elapsed.total_seconds())
            time.sleep(0.5)
        ((_, after),) = send(service, iter(calls[:1]), 1)
        print(f"{clients} clients: {dict(Counter(got.status for _, got in flood.result()))}")
        print(f"peak {peak_memory(service):.0f} MiB; slowest probe {max(probes):.2f} s")
        print(f"the next request: {after.status} in {1000 * after.seconds:.0f} ms")


def shutdown() -> None:
    """SIGTERM while the queue is full of 50-megapixel pictures."""
    calls = [Call.form("/v1/equalize", pictures.jpeg(pictures.endoscopy(8660, 5774, 0)))] * 20
    with serving() as service, ThreadPoolExecutor(1) as pool:
        flood = pool.submit(send, service, iter(calls), len(calls))
        time.sleep(1.5)
        service.process.send_signal(signal.SIGTERM)
        start = time.perf_counter()
        service.process.wait(30)
        statuses = dict(Counter(got.status for _, got in flood.result()))
        print(f"ended {time.perf_counter() - start:.1f} s after SIGTERM; {statuses}")


def video() -> None:
    """Peak memory for ten seconds and for ten minutes of 1080p. The long file needs ffmpeg."""
    frame = pictures.endoscopy(1920, 1080, 0)
    with tempfile.TemporaryDirectory() as scratch:
        second = Path(scratch, "1.mp4")
        second.write_bytes(
            samples.video((np.roll(frame, 2 * step, 1) for step in range(25)), crf=26)
        )
        for seconds in (10, 600):
            clip = Path(scratch, f"{seconds}.mp4")
            loop = ["ffmpeg", "-v", "error", "-stream_loop", str(seconds - 1), "-i", second]
            subprocess.run([*loop, "-c", "copy", clip], check=True, stdin=subprocess.DEVNULL)
            with serving() as service, clip.open("rb") as file:
                reply = service.client.post("/v1/frames", content=file)
                scored = json.loads(reply.text.splitlines()[-1])["scored"]
                size = clip.stat().st_size / 1e6
                print(f"{scored} frames, {size:.0f} MB: peak {peak_memory(service):.0f} MiB")


def openapi() -> None:
    """Schemathesis, with 200 examples an operation."""
    with serving() as service:
        print(*check_conformance(service, examples=200).stdout.splitlines()[-12:], sep="\n")


CHECKS = {check.__name__: check for check in (mixed, overload, shutdown, video, openapi)}

if __name__ == "__main__":
    for name in sys.argv[1:] or CHECKS:
        print(f"{name}: {CHECKS[name].__doc__}")
        CHECKS[name]()
