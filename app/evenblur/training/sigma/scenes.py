"""Simulated pictures whose blur is known."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from evenblur.arrays import Array, Bytes, Floats
from evenblur.training.sigma.content import Content, draw_content
from evenblur.training.sigma.sources import Source
from evenblur.training.simulation import defects
from evenblur.training.simulation.chance import Chance, Shape
from evenblur.training.simulation.defects import gaussian_blur, to_bytes
from evenblur.training.simulation.overlays import add_overlays

MAX_SIGMA = 12.0  # pixels; more blur is measured on a reduced picture
OWN_SIGMA = 0.4  # pixels that even a sharp photo has, which enlarging it magnifies
MIN_OVERLAID_SIDE = 200  # pixels
MAX_NOISE_TO_DETAIL = 2.0
MIN_QUALITY_BY_DETAIL = 80  # JPEG quality times grey levels of detail


@dataclass(frozen=True)
class Scene:
    luma: Bytes
    focus: Bytes  # 255 where the source was sharp; of the size before enlarging
    noiseless: Floats  # what the lens passed on
    noise: float  # grey levels
    sigma: float
    subject: Bytes | None  # 255 where `sigma` holds, if not everywhere
    ground_sigma: float  # elsewhere
    overlaid: bool


def draw_scene(sources: Sequence[Source], chance: Chance) -> Scene:
    final = _shape(chance)
    roomy = min(final) >= MIN_OVERLAID_SIDE
    zoom = chance.scale(1.2, 4) if chance.happens(0.2) else 1.0
    shape = max(round(final[0] / zoom), 16), max(round(final[1] / zoom), 16)
    content = (
        _plain(shape, chance) if chance.happens(0.05) else draw_content(sources, shape, chance)
    )
    sigma = 0.0 if chance.happens(0.14 if zoom == 1 else 0.45) else _sigma(chance) / zoom
    pixels, sigma = _blur(content.pixels, sigma, chance)
    ground_sigma = sigma = math.hypot(sigma, content.sigma)
    subject = None
    if zoom > 1:
        pixels, sigma = _enlarge(pixels, sigma, final, chance)
    elif roomy and content.detail > 2 and chance.happens(0.2):
        subject, ground_sigma = _subject(shape, chance), sigma + chance.scale(2, 9)
        pixels = _before(_ground(sources, shape, ground_sigma, chance), pixels, subject, sigma)
    shown: Array = pixels
    if chance.happens(0.06):
        shown = defects.interlace(shown, chance.normal(0, 5), chance.normal(0, 2))
    if overlaid := roomy and chance.happens(0.38):
        shown = to_bytes(shown)
        add_overlays(shown, chance)
    luma, noise = _record(shown.astype(np.float32), content.detail or math.inf, chance)
    return Scene(luma, content.focus, pixels, noise, sigma, subject, ground_sigma, overlaid)


def _shape(chance: Chance) -> Shape:
    side = chance.scale(*chance.pick([(36, 160), (130, 260), (200, 330), (220, 400), (300, 500)]))
    stretch = chance.scale(0.85, 1.18)
    return round(side / stretch), round(side * stretch)


def _sigma(chance: Chance) -> float:
    return chance.scale(0.35, MAX_SIGMA) if chance.happens(0.6) else chance.scale(0.6, 6)


def _plain(shape: Shape, chance: Chance) -> Content:
    down, across = (np.arange(side, dtype=np.float32) - side / 2 for side in shape)
    slope = chance.pick([0, 0.15]) * (chance.normal() * down[:, None] + chance.normal() * across)
    level = chance.pick([chance.uniform(0, 255)] * 3 + [chance.uniform(0, 20), 255])
    return Content(level + slope, np.zeros(shape, np.uint8), detail=0)


def _blur(pixels: Floats, sigma: float, chance: Chance) -> tuple[Floats, float]:
    """Gaussian blur, defocus, motion or shake, and the σ along its blurrier direction."""
    kind = chance.choice(["gaussian", "disc", "motion", "shake"], p=[0.48, 0.14, 0.14, 0.24])
    if kind == "gaussian" or sigma < (0.7 if kind == "disc" else 1.2):
        return gaussian_blur(pixels, sigma), sigma
    # A lens spreads light, not its grey level.
    in_light = chance.happens(0.4)
    if in_light:
        pixels = np.square(pixels.clip(0))
    if kind == "disc" and chance.happens(0.25):
        side = max(round(sigma * math.sqrt(12)), 3)
        pixels, sigma = cv2.blur(pixels, (side, side)), math.sqrt((side**2 - 1) / 12)
    elif kind == "disc":
        pixels = defects.disc_blur(pixels, 2 * sigma)
    elif kind == "motion":
        angle = chance.pick([0, math.pi / 2]) if chance.happens(0.2) else chance.uniform(0, math.pi)
        pixels = defects.motion_blur(pixels, sigma * math.sqrt(12), angle)
    else:
        pixels = defects.shake_blur(pixels, sigma, chance)
    softness = chance.pick([0, chance.uniform(0.4, 1)])
    pixels = gaussian_blur(pixels, softness)
    return np.sqrt(pixels.clip(0)) if in_light else pixels, math.hypot(sigma, softness)


def _enlarge(pixels: Floats, sigma: float, shape: Shape, chance: Chance) -> tuple[Floats, float]:
    if chance.happens(0.5):
        pixels = defects.compress_jpeg(pixels, chance.whole(60, 95))
    method, spread = chance.pick([(cv2.INTER_CUBIC, 0), (cv2.INTER_LINEAR, 1 / 6)])
    variance = (shape[0] / len(pixels)) ** 2 * (sigma**2 + OWN_SIGMA**2 + spread) - OWN_SIGMA**2
    return cv2.resize(pixels, shape[::-1], interpolation=method), math.sqrt(variance)


def _ground(sources: Sequence[Source], shape: Shape, sigma: float, chance: Chance) -> Floats:
    if chance.happens(0.3):
        return _plain(shape, chance).pixels
    return gaussian_blur(draw_content(sources, shape, chance).pixels, sigma)


def _before(ground: Floats, pixels: Floats, subject: Bytes, sigma: float) -> Floats:
    """The subject's outline is as soft as the subject."""
    cover = gaussian_blur(subject.astype(np.float32) / 255, sigma)
    return ground + cover * (pixels - ground)


def _subject(shape: Shape, chance: Chance) -> Bytes:
    """An ellipse over a fifteenth to two thirds of the picture."""
    radius = math.sqrt(chance.scale(0.07, 0.7) * shape[0] * shape[1] / math.pi)
    stretch = chance.scale(1, 1.8)
    centre = [round(side * chance.uniform(0.25, 0.75)) for side in shape[::-1]]
    axes = round(radius * stretch), round(radius / stretch)
    return cv2.ellipse(
        np.zeros(shape, np.uint8), centre, axes, chance.uniform(0, 180), 0, 360, 255, -1
    )


def _record(pixels: Floats, detail: float, chance: Chance) -> tuple[Bytes, float]:
    """What a sensor, a video processor and an encoder do. Also gives the noise's deviation.

    The harm is limited by the scene's `detail`, so that its blur can still be known.
    """
    noise = 0.0
    if chance.happens(0.52):
        noise = chance.scale(0.7, 8) if chance.happens(0.88) else chance.uniform(8, 22)
        noise = min(noise, MAX_NOISE_TO_DETAIL * detail)
        grain = defects.add_noise(np.zeros_like(pixels), noise, chance)
        # Demosaicing and scaling make neighbours' noise alike.
        pixels = pixels + gaussian_blur(grain, chance.pick([0, 0, 0, chance.uniform(0.4, 0.9)]))
    if chance.happens(0.08):
        pixels = defects.sharpen(pixels, chance.uniform(0.3, 1.3), chance.uniform(0.7, 1.6))
    luma = to_bytes(pixels if noise else _dither(pixels, chance))
    if chance.happens(0.08):
        luma = defects.compress_video(luma, chance.whole(18, min(26 + 2 * detail, 38)))
    if chance.happens(0.5):
        quality = chance.whole(55, 96) if chance.happens(0.75) else chance.whole(5, 55)
        quality = max(quality, round(min(MIN_QUALITY_BY_DETAIL / detail, 70)))
        luma = to_bytes(_dither(defects.compress_jpeg(luma, quality), chance))
    return luma, noise


def _dither(pixels: Array, chance: Chance) -> Array:
    """Luma from rounded colours differs by a level here and there, which must not matter."""
    if chance.happens(0.5):
        return pixels
    return pixels + chance.uniform(0.7, 1.6) * (chance.random(pixels.shape, np.float32) - 0.5)
