"""The examples that the network learns from.

People's masks nearly always show a sharp subject on a soft ground. Alone, they would teach "softer
than the rest". Scenes that are all sharp, all blurry or blurred in part make the answer absolute.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from evenblur.arrays import Bytes, Flags, Floats
from evenblur.regions.network import CELL, NetworkInput, network_input
from evenblur.regions.scaling import Size, resize
from evenblur.training.network import lookalikes, looks, scenes
from evenblur.training.network.pieces import SMALL_SIDE, any_piece, lone_subject, sharpest_piece
from evenblur.training.network.sources import Labelled, Sources
from evenblur.training.simulation.chance import Chance
from evenblur.training.simulation.defects import gaussian_blur, to_bytes
from evenblur.training.simulation.overlays import add_glints, add_overlays
from evenblur.training.simulation.patterns import PATTERNS

NATIVE_SIGMA = 0.5  # pixels; what a sharp photo is taken to have
SHARP_SIGMAS = (0.3, 1.1)  # pixels of added blur that still count as sharp
BLURRY_SIGMAS = (1.2, 9.0)
SURELY_BLURRY = math.hypot(1.8, NATIVE_SIGMA)  # pixels; an example with less blur teaches σ alone
GROUND_SIGMAS = (0.9, 5.0)  # behind a sharp subject, people call even a little blur blurry
MOTION_SIGMAS = (2.5, 14.0)
# The share of sharp scenes that get each.
LOOKALIKES = {
    lookalikes.with_surface: 0.3,
    lookalikes.under_sky: 0.25,
    lookalikes.with_glare: 0.08,
    looks.shade: 0.15,
}


@dataclass(frozen=True)
class Example:
    pixels: Bytes
    blurry: Bytes  # 255 where it is
    sigmas: tuple[float, float] | None = None  # of the sharp and the blurry part, where known
    hidden: Flags | None = None  # where the labels don't count


def labelled(sources: Sources, size: Size, chance: Chance) -> Example:
    piece = any_piece(sources.labelled, size, chance)
    pixels = piece.pixels
    if chance.happens(0.15):
        scale = chance.uniform(0.7, 1.9)
        pixels = cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC)
    return Example(looks.degrade(pixels, 0.2, chance), piece.blurry)


def mostly_sharp(sources: Sources, size: Size, chance: Chance) -> Example:
    """Real roads, walls and skies that people call sharp, with little or no blur beside them."""
    piece = sharpest_piece(sources.labelled, size, chance)
    return Example(looks.degrade(piece.pixels, 0.3, chance), piece.blurry)


def wholly_blurred(sources: Sources, size: Size, chance: Chance) -> Example:
    """A subject that is sharper than its ground, but not sharp."""
    piece = any_piece(sources.labelled, size, chance)
    pixels = looks.blur(piece.pixels, chance.scale(2.2, 6), chance)
    return Example(looks.degrade(pixels, 0.6, chance), np.full_like(piece.blurry, 255))


def pasted(sources: Sources, size: Size, chance: Chance) -> Example:
    """A real subject before a sharp, defocused or panned scene: only blur tells them apart."""
    subject = any_piece(sources.labelled, size, chance)
    grounds = (_sharp_scene(sources, subject.pixels.shape[1::-1], chance) for _ in range(2))
    ground, blurry = max(grounds, key=scenes.busy_share), subject.blurry
    match chance.choice(["sharp", "defocused", "panned"], p=[0.35, 0.45, 0.2]):
        case "sharp":
            blurry = np.zeros_like(blurry)
        case "defocused":
            ground = looks.defocus(ground, chance.scale(*GROUND_SIGMAS), chance)
        case "panned":
            ground = looks.smear(ground, chance.scale(*MOTION_SIGMAS), chance)
    return Example(_before(ground, subject, chance), blurry)


def crowded(sources: Sources, size: Size, chance: Chance) -> Example:
    """A real subject in another real picture, whose blur is that of a real lens."""
    piece = any_piece(sources.labelled, size, chance)
    subject = lone_subject(sources.labelled, size, chance)
    room = piece.blurry.shape[::-1]
    subject = Labelled(resize(subject.pixels, room), resize(subject.blurry, room))
    return Example(_before(piece.pixels, subject, chance), cv2.min(piece.blurry, subject.blurry))


def isolated(sources: Sources, size: Size, chance: Chance) -> Example:
    """A lone subject on a plain ground, which people call blurry, unlike a landscape's sky."""
    subject = lone_subject(sources.labelled, size, chance)
    ground = lookalikes.sky(subject.pixels.shape[1::-1], chance)
    if chance.happens(0.6):
        grey, colour = np.full(3, chance.whole(0, 255)), chance.integers(0, 256, 3)
        ground[:] = chance.pick([grey, colour, 0 * grey])
        ground = looks.shade(ground, chance) if chance.happens(0.6) else ground
    return Example(_before(looks.recolour(ground, chance), subject, chance), subject.blurry)


def moving(sources: Sources, size: Size, chance: Chance) -> Example:
    """A real subject smeared across a sharp scene, whose plain parts stay sharp."""
    subject = lone_subject(sources.labelled, size, chance)
    ground = _sharp_scene(sources, subject.pixels.shape[1::-1], chance)
    opacity = ~subject.blurry
    cut_out = cv2.merge([cv2.copyTo(subject.pixels, opacity), opacity])
    smeared = looks.smear(cut_out, chance.scale(*MOTION_SIGMAS), chance)
    colours, opacity = cv2.cvtColor(smeared, cv2.COLOR_RGBA2RGB), cv2.extractChannel(smeared, 3)
    pixels = cv2.add(colours, cv2.multiply(ground, cv2.merge([~opacity] * 3), scale=1 / 255))
    return Example(looks.degrade(pixels, 0.7, chance), cv2.multiply(opacity, 3))


def photo(sources: Sources, size: Size, chance: Chance) -> Example:
    canvas = _canvas(size, chance)
    if chance.happens(0.06):
        luma = to_bytes(chance.pick(PATTERNS)(canvas[::-1], chance))
        pixels = looks.recolour(cv2.cvtColor(luma, cv2.COLOR_GRAY2RGB), chance, 2)
    else:
        pixels = _sharp_scene(sources, canvas, chance)
    return _blur_part(sources, pixels, chance, extents=(0.62, 0.14, 0.24), overlaid=0.06)


def tissue(sources: Sources, size: Size, chance: Chance) -> Example:
    canvas = _canvas(size, chance)
    if chance.happens(0.7):
        pixels = scenes.cut(sources.tissue, canvas, chance, zoom=chance.uniform(0.8, 1.4))
    else:
        pixels = looks.tint(scenes.cut(sources.photos, canvas, chance), chance)
    if chance.happens(0.8):
        pixels = looks.soften_contrast(pixels, chance)
    if chance.happens(0.5):
        pixels = looks.shade(pixels, chance)
    pixels = looks.recolour(pixels, chance, 1.3)
    if chance.happens(0.6):
        add_glints(pixels, chance)
    return _blur_part(sources, pixels, chance, extents=(0.25, 0.15, 0.6), overlaid=0.6)


def _before(ground: Bytes, subject: Labelled, chance: Chance) -> Bytes:
    pixels = scenes.blend(subject.pixels, ground, gaussian_blur(subject.blurry, 0.8))
    return looks.degrade(pixels, 0.7, chance)


def _sharp_scene(sources: Sources, size: Size, chance: Chance) -> Bytes:
    zoom = chance.uniform(0.85, 1.5) if chance.happens(0.5) else 1
    pixels = scenes.cut(sources.photos, size, chance, zoom)
    for add, probability in LOOKALIKES.items():
        if chance.happens(probability):
            pixels = add(pixels, chance)
    return looks.recolour(pixels, chance, 1.3)


def _canvas(size: Size, chance: Chance) -> Size:
    """The size of a picture whose small copy has `size`."""
    if min(size) < SMALL_SIDE and chance.happens(0.7):
        return size
    zoom = chance.uniform(1, 2.1) if chance.happens(0.88) else chance.uniform(2.1, 3.2)
    return round(size[0] * zoom), round(size[1] * zoom)


def _blur_part(
    sources: Sources, pixels: Bytes, chance: Chance, *, extents: Sequence[float], overlaid: float
) -> Example:
    """Blur none of a sharp picture, all of it or a part, with the probabilities in `extents`."""
    slight = chance.uniform(*SHARP_SIGMAS) if chance.happens(0.5) else 0
    strong = chance.scale(*BLURRY_SIGMAS)
    blurry = np.zeros(pixels.shape[:2], np.uint8)
    match chance.choice(["none", "all", "part"], p=extents):
        case "none":
            pixels = gaussian_blur(pixels, slight)
        case "all":
            pixels, blurry = looks.blur(pixels, strong, chance), ~blurry
        case "part":
            outlines = [mask for _, mask in sources.labelled]
            blurry = scenes.part(pixels.shape[1::-1], outlines, chance)
            opacity = cv2.blur(blurry, (int(chance.scale(1, 25)),) * 2)
            pixels = gaussian_blur(pixels, slight)
            pixels = scenes.blend(pixels, looks.blur(pixels, strong, chance), opacity)
    hidden = add_overlays(pixels, chance) if chance.happens(overlaid) else None
    sigmas = (math.hypot(slight, NATIVE_SIGMA), math.hypot(strong, NATIVE_SIGMA))
    return Example(looks.degrade(pixels, 0.6, chance), blurry, sigmas, hidden)


# Each kind's share of the examples.
KINDS: dict[Callable[[Sources, Size, Chance], Example], float] = {
    labelled: 0.42,
    mostly_sharp: 0.04,
    crowded: 0.11,
    wholly_blurred: 0.03,
    pasted: 0.08,
    isolated: 0.025,
    moving: 0.045,
    photo: 0.15,
    tissue: 0.1,
}


def draw(sources: Sources, size: Size, chance: Chance) -> tuple[NetworkInput, Floats]:
    """A random example, and its targets: the blurry share, its weight, log σ, and its weight."""
    kind = list(KINDS)[chance.choice(len(KINDS), p=list(KINDS.values()))]
    example = kind(sources, size, chance)
    cells = (size[0] // CELL, size[1] // CELL)
    targets = np.zeros((4, cells[1], cells[0]), np.float32)
    targets[0] = resize(example.blurry, cells) / 255
    targets[1] = 1 if example.hidden is None else 1 - resize(example.hidden.view(np.uint8), cells)
    if example.sigmas:
        targets[2] = np.interp(targets[0], (0, 1), np.log(example.sigmas))
        targets[3] = targets[1]
        if example.sigmas[1] < SURELY_BLURRY:
            targets[1] *= 1 - targets[0]
    luma = cv2.cvtColor(example.pixels, cv2.COLOR_RGB2GRAY)
    return network_input(example.pixels, luma, size), targets
