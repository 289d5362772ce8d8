"""The default mask model on scenes with added blur, and its speed: `python -m benchmarks.masks`.

The figures against people's masks come from `evenblur evaluate mask`.
"""

import time
from pathlib import Path

import cv2
import numpy as np

from evenblur.arrays import Bytes
from evenblur.files import find_pictures, read_frame
from evenblur.media.frame import Frame
from evenblur.operations.mask import MaskOptions, mask
from evenblur.operations.score import ScoreOptions, score
from evenblur.parallel import parallel_map
from evenblur.store.library import Library
from evenblur.training.mask.sources import find_photos, split
from evenblur.training.simulation.defects import compress_jpeg, gaussian_blur
from tests.areas import find_area

DATA = Path("data")
SIZES = ((64, 64), (640, 480), (1920, 1080), (4000, 3000), (8660, 5774), (20000, 100))
PART_SIGMAS = (2, 5)  # the range of the blur that a part of a frame gets
# Model-labelled: the references of TID2008 whose background is out of focus.
SOFT_GROUNDS = ("I07", "I17", "I18", "I23")
AGREEMENT = 0.25

library = Library()


def marked(pixels: Bytes) -> np.ndarray:
    return mask(Frame(pixels), library, MaskOptions()).pixels > 0


def read(folder: str) -> list[Bytes]:
    return [read_frame(path).rgb for path in find_pictures(DATA / folder)]


def blur_inside(pixels: Bytes, part: np.ndarray, sigma: float) -> Bytes:
    """Blur only `part`, so that a frame keeps its crisp border, and save as a recorder would."""
    weight = gaussian_blur(part.astype(np.float32), sigma)[..., None]
    blurred = gaussian_blur(pixels * part[..., None].astype(np.float32), sigma) / (weight + 1e-6)
    return compress_jpeg(np.where(part[..., None], blurred.round(), pixels).astype(np.uint8), 92)


def random_part(shape: tuple[int, int], random: np.random.Generator) -> np.ndarray:
    """The high side of a smooth random relief: 20% to 70% of the picture."""
    relief = cv2.resize(random.random((3, 3)), shape[::-1], interpolation=cv2.INTER_CUBIC)
    return relief > np.quantile(relief, random.uniform(0.3, 0.8))


def whole_scenes() -> None:
    for folder in ("scores/tid2008", "scores/shake/sharp"):
        scenes = read(folder)
        for sigma in (0, 1, 2, 4):
            shares = [marked(gaussian_blur(scene, sigma)).mean() for scene in scenes]
            print(f"{folder}, σ = {sigma}: {np.mean(shares):.1%} marked")
    paths = [
        path for path in find_pictures(DATA / "scores/tid2008") if path.stem not in SOFT_GROUNDS
    ]
    shares = [marked(read_frame(path).rgb).mean() for path in paths]
    print(f"scores/tid2008, in focus throughout: {np.mean(shares):.1%} marked")
    _, held_out = split(find_photos(DATA / "sharp/photos", Path("labels/cid22-soft.txt")))
    shares = [marked(read_frame(path).rgb).mean() for path in held_out]
    print(f"sharp/photos, {len(held_out)} held out: {np.mean(shares):.1%} marked")
    _, held_out = split(find_photos(DATA / "everyday", None))
    shares = [marked(read_frame(path).rgb).mean() for path in held_out]
    print(f"everyday, {len(held_out)} held out: {np.mean(shares):.1%} marked")
    shares = [marked(scene).mean() for scene in read("scores/shake/shaken")]
    print(f"scores/shake/shaken: {np.mean(shares):.1%} marked")


def endoscopy_frame(numbered: tuple[int, Bytes]) -> dict[str, float]:
    random, pixels = np.random.default_rng(numbered[0]), numbered[1]
    field = find_area(Frame(pixels)).field > 0
    part = random_part(field.shape, random) & field
    partly = marked(blur_inside(pixels, part, random.uniform(*PART_SIGMAS)))
    figures = {"a part blurred: pixel accuracy": (partly == part)[field].mean()}
    for name, copy in {"as it is": pixels, "σ = 4": blur_inside(pixels, field, 4)}.items():
        share = marked(copy)[field].mean()
        sharp_fraction = score(Frame(copy), library, ScoreOptions()).sharp_fraction or 0
        figures[f"{name}: marked"] = share
        figures[f"{name}: agrees with the score"] = abs(1 - share - sharp_fraction) <= AGREEMENT
    return figures


def endoscopy() -> None:
    frames = list(parallel_map(endoscopy_frame, enumerate(read("endoscopy/frames"))))
    for name in frames[0]:
        print(f"endoscopy/frames, {name} {np.mean([frame[name] for frame in frames]):.1%}")


def speed() -> None:
    """Decoded picture to mask, on one core: the median over pictures of the best of three."""
    photos = read("masks/test-defocus/images")
    cases = [("default", size) for size in SIZES] + [("watershed", SIZES[1]), ("pyramid", SIZES[1])]
    for model, size in cases:
        seconds = []
        for photo in photos[: 20 if size == SIZES[1] else 3]:
            pixels, tries = cv2.resize(photo, size, interpolation=cv2.INTER_CUBIC), []
            for _ in range(3):
                start = time.thread_time()
                mask(Frame(pixels), library, MaskOptions(model=model))
                tries.append(time.thread_time() - start)
            seconds.append(min(tries))
        print(f"{model}, {size[0]}×{size[1]}: {1000 * np.median(seconds):.1f} ms")


if __name__ == "__main__":
    whole_scenes()
    endoscopy()
    speed()
