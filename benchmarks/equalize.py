"""The classic measures and the equalizer on real pictures: what they deliver, and how fast."""

import time
from collections.abc import Callable
from functools import partial

import cv2
import numpy as np

from benchmarks.pictures import DATA, endoscopy, mosaic
from evenblur.blur.area import Area
from evenblur.blur.equalizer import equalize_frame
from evenblur.blur.equalizer.search import Target
from evenblur.blur.measures import FALL_WITH_BLUR, MEASURES, measure
from evenblur.cli.output import print_table
from evenblur.files import find_pictures, read_frame
from evenblur.media.frame import Frame
from evenblur.operations.equalize import EqualizeOptions, equalize, gauge_for
from evenblur.parallel import parallel_map
from evenblur.store.library import Library
from evenblur.training.simulation.defects import gaussian_blur
from tests.areas import find_area

SETS = {"endoscopy/frames": 2, "masks/test-defocus/images": 2, "textures/kth-tips/test": 8}  # every
PROFILES = ("light", "medium", "strong")
COPY_SIGMA = 1.5  # pixels


def frames_of(folder: str, every: int = 1) -> list[Frame]:
    return [read_frame(path) for path in find_pictures(DATA / folder)[::every]]


def blurred(frame: Frame, sigma: float) -> Frame:
    return Frame(gaussian_blur(frame.pixels, sigma))


def directions() -> None:
    pairs = [(frame, blurred(frame, 2)) for frame in frames_of("endoscopy/frames")]
    rows = []
    for mode in ("auto", "full"):
        values = [
            [[*measure(find_area(each, mode), MEASURES).values()] for each in pair]
            for pair in pairs
        ]
        changes = np.diff(np.array(values, float), axis=1)[:, 0]
        signs = [-1 if name in FALL_WITH_BLUR else 1 for name in MEASURES]
        rows.append([mode, *(changes * signs > 0).mean(axis=0)])
    print_table(["moves the right way, σ = 0 to 2", *MEASURES], rows)


def outcome(frame: Frame, name: str, library: Library) -> list[float] | None:
    """Whether it lands, in how many tries, whether it then stays, and the σ that it adds."""
    profile, gauge, tries = library.profile(name).recipe, gauge_for("sigma", library), -1

    def counted(area: Area) -> float | None:
        nonlocal tries
        tries += 1
        return gauge(area)

    target, options = Target("sigma", profile.threshold, "exact"), EqualizeOptions(profile=name)
    result = equalize_frame(frame, target, counted, library.area_finder(profile.area))
    if result.status == "already-blurrier":
        return None
    stays = equalize(result.frame, library, options).status != "equalized"
    return [target.lands(result.after), tries, stays, result.added_sigma]


def likeness(frame: Frame, library: Library) -> list[float]:
    """The PSNR between a picture and a blurred copy, before and after `medium`."""
    copies = frame, blurred(frame, COPY_SIGMA)
    results = [equalize(copy, library, EqualizeOptions()).frame for copy in copies]
    valid = find_area(frame).field > 0
    return [cv2.PSNR(one.luma[valid], other.luma[valid]) for one, other in (copies, results)]


def landings(library: Library) -> None:
    rows, likenesses = [], []
    for folder, every in SETS.items():
        frames = frames_of(folder, every)
        for name in PROFILES:
            outcomes = parallel_map(partial(outcome, name=name, library=library), frames)
            lands, tries, stays, added = np.array([each for each in outcomes if each]).T
            spread = f"{np.median(tries):.0f}, {tries.max():.0f}"
            rows.append(
                [folder, name, len(lands), lands.mean(), spread, stays.mean(), np.median(added)]
            )
        decibels = list(parallel_map(partial(likeness, library=library), frames))
        likenesses.append([folder, *np.median(decibels, axis=0)])
    print_table(["set", "profile", "sharper", "within 3%", "tries, most", "stays", "added σ"], rows)
    print_table(["PSNR against a blurred copy", "before", "after"], likenesses)


def milliseconds(work: Callable[[], object]) -> float:
    def once() -> float:
        start = time.thread_time()
        work()
        return time.thread_time() - start

    return 1000 * min(once() for _ in range(4))


def speed(library: Library) -> None:
    jobs: dict[str, Callable[[np.ndarray, Area], object]] = {
        "four measures": lambda _, area: measure(area, MEASURES),
        "OpenCV's Laplacian": lambda _, area: cv2.Laplacian(area.luma, cv2.CV_64F).var(),
        **{
            name: lambda pixels, _, name=name: equalize(
                Frame(pixels), library, EqualizeOptions(profile=name)
            )
            for name in ("medium", "strong", "contrast-medium")
        },
    }
    rows = []
    for make in (mosaic, endoscopy):
        pictures = [make(1920, 1080, number) for number in range(6)]
        inputs = [(pixels, find_area(Frame(pixels))) for pixels in pictures]
        times = [[milliseconds(partial(job, *each)) for job in jobs.values()] for each in inputs]
        rows.append([make.__name__, *np.mean(times, axis=0)])
    print_table(["ms, 1080p colour", *jobs], rows)


if __name__ == "__main__":
    directions()
    landings(Library())
    speed(Library())
