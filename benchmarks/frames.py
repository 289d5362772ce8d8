"""`/v1/frames` against ffmpeg's blurdetect, on 1080p H.264: `python -m benchmarks.frames`."""

import json
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np

from evenblur.arrays import Bytes
from evenblur.files import find_pictures, read_frame
from tests.media.samples import video
from tests.service import serving

PHOTOS = Path("data/sharp/photos")
FRAMES = 60
ROUNDS = 2


def panning() -> Iterator[Bytes]:
    """A camera that drifts over a wall of photographs, by fractions of a pixel."""
    photos = [read_frame(path).rgb for path in find_pictures(PHOTOS)[:15]]
    wall = np.vstack([np.hstack(photos[row : row + 5]) for row in (0, 5, 10)])
    for number in range(FRAMES):
        shift = np.array([[1, 0, -3.3 * number], [0, 1, -1.7 * number]])
        yield cv2.warpAffine(wall, shift, (1920, 1080), flags=cv2.INTER_CUBIC)


def rate(work: Callable[[], None], at_once: int) -> float:
    """Frames a second."""
    start = time.perf_counter()
    with ThreadPoolExecutor(at_once) as pool:
        for running in [pool.submit(work) for _ in range(at_once)]:
            running.result()
    return at_once * FRAMES / (time.perf_counter() - start)


def main() -> None:
    clip = video(panning(), colour_space="ITU709", crf=20)
    print(f"{FRAMES} frames at {8e-6 * len(clip) * 25 / FRAMES:.1f} Mbit/s")
    with tempfile.NamedTemporaryFile(suffix=".mp4") as file, serving() as service:
        file.write(clip)
        file.flush()

        def evenblur() -> None:
            reply = service.client.post("/v1/frames", content=clip).raise_for_status()
            assert json.loads(reply.text.splitlines()[-1])["scored"] == FRAMES

        def blurdetect() -> None:
            command = [
                "ffmpeg",
                "-nostdin",
                "-i",
                file.name,
                "-vf",
                "blurdetect",
                "-f",
                "null",
                "-",
            ]
            subprocess.run(command, check=True, capture_output=True)

        for at_once in (1, 4):
            rounds = [
                [rate(work, at_once) for work in (evenblur, blurdetect)] for _ in range(ROUNDS)
            ]
            ours, theirs = np.max(rounds, axis=0)
            print(
                f"{at_once} at once: evenblur {ours:.0f} frames/s, "
                f"blurdetect {theirs:.0f}, ratio {ours / theirs:.1f}"
            )


if __name__ == "__main__":
    main()
