"""The examples that the mask's network learns from.

People's masks nearly always show a sharp subject on a soft ground. Alone, they would teach "softer
than the rest". Scenes that are all sharp, all blurry or blurred in part make the answer absolute.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from evenblur.arrays import Bytes, Floats
from evenblur.blur.scaling import Size, resize, viewing_scale
from evenblur.defaults import FIELD_DIAGONAL, MAX_BLUR
from evenblur.regions.network import CELL, NetworkInput, network_input
from evenblur.training.mask.sources import (
    SMALL_SIDE,
    Labelled,
    MaskSources,
    any_piece,
    lone_subject,
    sharpest_piece,
)
from evenblur.training.simulation import lookalikes, optics
from evenblur.training.simulation.camera import record_colour
from evenblur.training.simulation.chance import Chance
from evenblur.training.simulation.colour import blend, recolour, shade, tint
from evenblur.training.simulation.defects import gaussian_blur, to_bytes
from evenblur.training.simulation.shots import draw_frame, draw_shot

NATIVE_SIGMA = 0.5  # pixels; what a sharp photo is taken to have
SHARP_SIGMAS = (0.3, 1.1)  # pixels of added blur that still count as sharp
BLURRY_SIGMAS = (1.7, 9.0)
GROUND_SIGMAS = (0.9, 5.0)  # behind a sharp subject, people call even a little blur blurry
MOTION_SIGMAS = (2.5, 14.0)
SURE_RATIO = 1.4  # to `MAX_BLUR`; a simulated blur that is nearer to it counts for less
EVERYDAY_WEIGHT = 0.7  # such scenes were not checked for soft parts
# The share of sharp scenes that get each.
LOOKALIKES = {
    lookalikes.with_surface: 0.3,
    lookalikes.under_sky: 0.25,
    lookalikes.with_glare: 0.08,
    shade: 0.15,
}


@dataclass(frozen=True)
class MaskExample:
    """The planes cover the picture, at any size."""

    pixels: Bytes
    blurry: Bytes  # 255 where it is
    blurs: Floats | None = None  # σ as it is viewed, where that is known
    weight: Floats | float = 1  # how much the labels count


def labelled(sources: MaskSources, size: Size, chance: Chance) -> MaskExample:
    piece = any_piece(sources.labelled, size, chance)
    pixels = piece.pixels
    if chance.happens(0.25):
        scale = chance.uniform(0.7, 1.9)
        pixels = cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC)
    return MaskExample(record_colour(pixels, 0.35, sources.simulated.grains, chance), piece.blurry)


def mostly_sharp(sources: MaskSources, size: Size, chance: Chance) -> MaskExample:
    """Real roads, walls and skies that people call sharp, with little or no blur beside them."""
    piece = sharpest_piece(sources.labelled, size, chance)
    return MaskExample(
        record_colour(piece.pixels, 0.3, sources.simulated.grains, chance), piece.blurry
    )


def wholly_blurred(sources: MaskSources, size: Size, chance: Chance) -> MaskExample:
    """A subject that is sharper than its ground, but not sharp."""
    piece = any_piece(sources.labelled, size, chance)
    pixels = optics.blur(piece.pixels, chance.scale(2.2, 6), chance).pixels
    return MaskExample(
        record_colour(pixels, 0.6, sources.simulated.grains, chance),
        np.full_like(piece.blurry, 255),
    )


def pasted(sources: MaskSources, size: Size, chance: Chance) -> MaskExample:
    """A real subject before a sharp, defocused or panned scene: only blur tells them apart."""
    subject = any_piece(sources.labelled, size, chance)
    grounds = (_sharp_scene(sources, subject.pixels.shape[1::-1], chance) for _ in range(2))
    ground, blurry = max(grounds, key=_busy_share), subject.blurry
    match chance.choice(["sharp", "defocused", "panned"], p=[0.35, 0.45, 0.2]):
        case "sharp":
            blurry = np.zeros_like(blurry)
        case "defocused":
            ground = _defocused(ground, chance.scale(*GROUND_SIGMAS), chance)
        case "panned":
            ground = _smeared(ground, chance.scale(*MOTION_SIGMAS), chance)
    return MaskExample(_before(sources, ground, subject, chance), blurry)


def crowded(sources: MaskSources, size: Size, chance: Chance) -> MaskExample:
    """A real subject in another real picture, whose blur is that of a real lens."""
    piece = any_piece(sources.labelled, size, chance)
    subject = lone_subject(sources.labelled, size, chance)
    room = piece.blurry.shape[::-1]
    subject = Labelled(resize(subject.pixels, room), resize(subject.blurry, room))
    return MaskExample(
        _before(sources, piece.pixels, subject, chance), cv2.min(piece.blurry, subject.blurry)
    )


def isolated(sources: MaskSources, size: Size, chance: Chance) -> MaskExample:
    """A lone subject on a plain ground or a desk, where nothing is blurry."""
    subject = lone_subject(sources.labelled, size, chance)
    ground = chance.pick([lookalikes.wall, lookalikes.boards])(subject.pixels.shape[1::-1], chance)
    if chance.happens(0.25):
        ground[:] = chance.pick([0, 255, chance.whole(0, 255)])
    pixels = _before(sources, recolour(ground, chance), subject, chance)
    return MaskExample(pixels, np.zeros_like(subject.blurry))


def melted(sources: MaskSources, size: Size, chance: Chance) -> MaskExample:
    """A subject before a scene that is so far out of focus that only its colours are left."""
    subject = lone_subject(sources.labelled, size, chance)
    ground = any_piece(sources.labelled, size, chance).pixels
    ground = resize(ground, subject.pixels.shape[1::-1])
    ground = optics.soften(ground, max(ground.shape) * chance.scale(0.03, 0.2))
    return MaskExample(_before(sources, ground, subject, chance), subject.blurry)


def moving(sources: MaskSources, size: Size, chance: Chance) -> MaskExample:
    """A real subject smeared across a sharp scene, whose plain parts stay sharp."""
    subject = lone_subject(sources.labelled, size, chance)
    ground = _sharp_scene(sources, subject.pixels.shape[1::-1], chance)
    opacity = ~subject.blurry
    cut_out = cv2.merge([cv2.copyTo(subject.pixels, opacity), opacity])
    smeared = _smeared(cut_out, chance.scale(*MOTION_SIGMAS), chance)
    colours, opacity = cv2.cvtColor(smeared, cv2.COLOR_RGBA2RGB), cv2.extractChannel(smeared, 3)
    pixels = cv2.add(colours, cv2.multiply(ground, cv2.merge([~opacity] * 3), scale=1 / 255))
    return MaskExample(
        record_colour(pixels, 0.7, sources.simulated.grains, chance), cv2.multiply(opacity, 3)
    )


def everyday(sources: MaskSources, size: Size, chance: Chance) -> MaskExample:
    """Real rooms, desks and streets, whose plain walls and floors are not blurry."""
    scene = chance.pick(sources.everyday or sources.photos)
    pixels, blurry = any_piece([Labelled(scene, np.zeros(scene.shape[:2], np.uint8))], size, chance)
    if chance.happens(0.15):
        pixels, blurry = optics.blur(pixels, chance.scale(2.2, 6), chance).pixels, ~blurry
    pixels = record_colour(pixels, 0.3, sources.simulated.grains, chance)
    return MaskExample(pixels, blurry, weight=EVERYDAY_WEIGHT)


def photo(sources: MaskSources, size: Size, chance: Chance) -> MaskExample:
    """A sharp photo with none of it blurred, all of it, or a part."""
    scene = _sharp_scene(sources, _canvas(size, chance), chance)
    slight = chance.uniform(*SHARP_SIGMAS) if chance.happens(0.5) else 0
    strong = chance.scale(*BLURRY_SIGMAS)
    extent = chance.weighted({0: 0.55, 1: 0.2, None: 0.25})
    shape = scene.shape[:2]
    share = optics.part(shape, chance) if extent is None else np.full(shape, extent, np.float32)
    pixels, blurry = gaussian_blur(scene, slight), to_bytes(255 * share)
    if extent != 0:
        opacity = cv2.blur(blurry, (int(chance.scale(1, 25)),) * 2)
        pixels = blend(pixels, optics.blur(scene, strong, chance).pixels, opacity)
    blurs = np.hypot(slight + (strong - slight) * share[::CELL, ::CELL], np.float32(NATIVE_SIGMA))
    return MaskExample(record_colour(pixels, 0.6, sources.simulated.grains, chance), blurry, blurs)


def simulated(sources: MaskSources, size: Size, chance: Chance) -> MaskExample:
    """A shot from the score's simulator, or a graded frame, with the score's line for blurry."""
    real = sources.simulated.frames and chance.happens(0.3)
    while True:
        shape = _canvas(size, chance)[::-1]
        shot = (
            draw_frame(sources.simulated, chance)
            if real
            else draw_shot(sources.simulated, chance, shape)
        )
        if not math.isnan(shot.sigma) and not (shot.fault and shot.fault_share):
            break
    luma, scale = shot.screen.luma, FIELD_DIAGONAL / math.hypot(*shot.field.shape)
    blurs = np.full(luma.shape, shot.sigma, np.float32)
    blurs[shot.field.window] = cv2.resize(
        np.nan_to_num(shot.sigmas, nan=shot.sigma), shot.field.shape[::-1]
    )
    blurs = np.hypot(blurs * (scale if shot.scope else viewing_scale(*luma.shape)), NATIVE_SIGMA)
    sureness = np.minimum(abs(np.log(blurs / MAX_BLUR)) / math.log(SURE_RATIO), 1) ** 2
    pixels = cv2.cvtColor(luma, cv2.COLOR_GRAY2RGB) if chance.happens(0.2) else tint(luma, chance)
    weight = sureness * (shot.screen.outside < 128)
    return MaskExample(pixels, cv2.inRange(blurs, MAX_BLUR, 1e6), blurs, weight)


def _defocused(pixels: Bytes, sigma: float, chance: Chance) -> Bytes:
    return optics.blur(pixels, sigma, chance, chance.pick(["gaussian", "disc"])).pixels


def _smeared(pixels: Bytes, sigma: float, chance: Chance) -> Bytes:
    return optics.blur(
        pixels, sigma, chance, chance.weighted({"streak": 7, "shake": 2, "zoom": 1})
    ).pixels


def _before(sources: MaskSources, ground: Bytes, subject: Labelled, chance: Chance) -> Bytes:
    pixels = blend(subject.pixels, ground, gaussian_blur(subject.blurry, 0.8))
    return record_colour(pixels, 0.7, sources.simulated.grains, chance)


def _sharp_scene(sources: MaskSources, size: Size, chance: Chance) -> Bytes:
    pixels = (
        cv2.flip(chance.pick(sources.photos), 1)
        if chance.happens(0.5)
        else chance.pick(sources.photos)
    )
    if chance.happens(0.5):
        zoom = chance.uniform(0.85, 1.5)
        pixels = cv2.resize(pixels, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)
    pixels = chance.piece(pixels, size[::-1])
    for add, probability in LOOKALIKES.items():
        if chance.happens(probability):
            pixels = add(pixels, chance)
    return recolour(pixels, chance, 1.3)


def _busy_share(pixels: Bytes) -> float:
    """How much of a picture has detail that would show a blur."""
    return float(np.mean(cv2.absdiff(pixels[::8, 1::8], pixels[::8, :-1:8]) > 3))


def _canvas(size: Size, chance: Chance) -> Size:
    """The size of a picture whose small copy has `size`."""
    if min(size) < SMALL_SIDE and chance.happens(0.7):
        return size
    zoom = chance.uniform(1, 2.1) if chance.happens(0.88) else chance.uniform(2.1, 3.2)
    return round(size[0] * zoom), round(size[1] * zoom)


# Each kind's share of the examples.
KINDS: dict[Callable[[MaskSources, Size, Chance], MaskExample], float] = {
    labelled: 0.41,
    mostly_sharp: 0.03,
    crowded: 0.1,
    wholly_blurred: 0.03,
    pasted: 0.08,
    isolated: 0.03,
    melted: 0.015,
    moving: 0.045,
    everyday: 0.075,
    photo: 0.09,
    simulated: 0.095,
}


def draw(sources: MaskSources, size: Size, chance: Chance) -> tuple[NetworkInput, Floats]:
    """A random example, and its targets: the blurry share, its weight, log σ, and its weight."""
    example = chance.weighted(KINDS)(sources, size, chance)
    cells = (size[0] // CELL, size[1] // CELL)
    targets = np.zeros((4, cells[1], cells[0]), np.float32)
    targets[0] = resize(example.blurry, cells) / 255
    targets[1] = resize(np.atleast_2d(np.float32(example.weight)), cells)
    if example.blurs is not None:
        targets[2], targets[3] = np.log(resize(example.blurs, cells)), targets[1] > 0
    luma = cv2.cvtColor(example.pixels, cv2.COLOR_RGB2GRAY)
    return network_input(example.pixels, luma, size), targets
