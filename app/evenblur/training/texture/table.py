"""The features of every picture and of its copies, one row each."""

import hashlib
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, fields
from statistics import median

import cv2
import numpy as np

from evenblur.arrays import Array, Flags, Floats, Labels
from evenblur.errors import DataSetError, EvenblurError
from evenblur.media.frame import Frame
from evenblur.operations.equalize import apply_profile
from evenblur.parallel import parallel_map
from evenblur.store.library import Library
from evenblur.store.texture import FeatureRecipe
from evenblur.texture.descriptors import DESCRIPTORS
from evenblur.texture.patches import Patch, cut_patches
from evenblur.training.pictures import Picture, each_picture
from evenblur.training.simulation.chance import Chance
from evenblur.training.texture.copies import altered, blurred

# All of these are a Gaussian's σ, in pixels.
BLUR_LEVELS = tuple(step / 2 for step in range(9))
HEAVY_LEVELS = (6.0, 8.0, 12.0)
LEARNT_BLUR = 4.6  # a little past the last level, so that it isn't on the edge of what was learnt
HEAVIEST_BLUR = 15.0

SHARP_SHARE = 0.1  # of the altered copies
HEAVY_SHARE = 0.2  # of the altered copies; they teach only what is too blurry
ALTERED_ROWS = 20_000  # shared out equally among the classes
COPIES = (6, 60)  # altered copies of a picture, least and most
LEVELLED_PICTURES = 400  # of a class; only so many are also blurred to every level

SURVEYED = 48  # pictures that decide the patch size and whether there is colour
PATCH_SIZES = (32, 256)  # pixels a side, least and most
GREY_TOLERANCE = 1  # grey levels by which the channels of a grey picture may differ on average


@dataclass(frozen=True)
class Table:
    features: Floats
    labels: Labels  # each an index into the classes
    pictures: Labels
    groups: Labels
    sigmas: Array  # the blur that was added
    altered: Flags  # whether more than blur was done

    def where(self, chosen: Array) -> "Table":
        return Table(*(getattr(self, field.name)[chosen] for field in fields(self)))

    def balance(self) -> Array:
        """Weights that sum to 1 and give each class the same share."""
        weights = 1 / np.bincount(self.labels)[self.labels]
        return weights / weights.sum()


def tabulate(
    pictures: Sequence[Picture],
    recipe: FeatureRecipe,
    library: Library,
    *,
    augment: bool,
    seed: int,
) -> tuple[list[str], Table]:
    """The classes, and their rows. A picture's first row is the picture as it is."""
    sizes = Counter(picture.label for picture in pictures)

    def describe(patch: Patch) -> Floats:
        frame = patch.frame
        if recipe.profile is not None:
            frame = apply_profile(frame, recipe.profile, library).frame
        return DESCRIPTORS[recipe.descriptor](frame, patch.mask)

    def work(index: int, frame: Frame) -> tuple[bytes, Floats, Array, Flags]:
        chance = Chance(seed, index)
        size = sizes[pictures[index].label]
        patches = cut_patches(
            frame, library.area_finder()(frame), size=recipe.patch_size, colour=recipe.colour
        )
        chance.shuffle(patches)
        levels = BLUR_LEVELS + HEAVY_LEVELS if chance.random() * size < LEVELLED_PICTURES else (0,)
        rows = [describe(blurred(patches[0], sigma)) for sigma in levels]
        count = round(np.clip(ALTERED_ROWS / len(sizes) / size, *COPIES)) if augment else 0
        sigmas = _spread_blur(count, chance)
        for copy, sigma in enumerate(sigmas):
            rows.append(describe(altered(patches[copy % len(patches)], sigma, chance)))
        digest = hashlib.sha256(frame.pixels.data).digest()
        return digest, np.array(rows), np.r_[levels, sigmas], np.arange(len(rows)) >= len(levels)

    found = list(each_picture(pictures, work, "Describing"))
    classes = sorted({picture.label for picture, _ in found})
    if len(classes) < 2:
        raise DataSetError(
            f"Training needs pictures of two classes or more, and found {len(classes)}. "
            "Give each class a folder."
        )
    digests, features, sigmas, changed = zip(*(rows for _, rows in found), strict=True)
    owners = np.repeat(np.arange(len(found), dtype=np.int32), [len(rows) for rows in features])
    labels = np.array([classes.index(picture.label) for picture, _ in found])
    groups = _number_groups([picture.group for picture, _ in found], digests)
    return classes, Table(
        np.vstack(features),
        labels[owners],
        owners,
        groups[owners],
        *map(np.hstack, (sigmas, changed)),
    )


def _spread_blur(count: int, chance: Chance) -> Array:
    """One random σ from each of `count` equal slices of the range."""
    quantiles = (np.arange(count) + chance.random(count)) / max(count, 1)
    knots = SHARP_SHARE, 1 - HEAVY_SHARE, 1 - HEAVY_SHARE / 3, 1
    return np.interp(quantiles, knots, [0, LEARNT_BLUR, 2 * LEARNT_BLUR, HEAVIEST_BLUR])


def _number_groups(names: Sequence[str | None], digests: Sequence[bytes]) -> Labels:
    """A picture with no group is one of its own, with any twins that have the same pixels."""
    numbers: dict[str | bytes, int] = {}
    keys = (name or digest for name, digest in zip(names, digests, strict=True))
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys])


def survey(pictures: Sequence[Picture]) -> tuple[int, bool]:
    """The patch size that suits the pictures, and whether they have colour."""

    def inspect(picture: Picture) -> tuple[float, bool] | None:
        try:
            frame = picture.read()
        except EvenblurError:  # `tabulate` reports it.
            return None
        return math.sqrt(frame.width * frame.height), _has_colour(frame)

    sample = pictures[:: math.ceil(len(pictures) / SURVEYED)]
    found = [seen for seen in parallel_map(inspect, sample) if seen] or [(0, False)]
    least, most = PATCH_SIZES
    side = round(median(side for side, _ in found))
    return min(max(side, least), most), any(colour for _, colour in found)


def _has_colour(frame: Frame) -> bool:
    if frame.pixels.ndim == 2:
        return False
    difference = cv2.absdiff(frame.rgb, Frame(frame.luma).rgb)
    return bool(max(cv2.mean(difference)) > GREY_TOLERANCE)
