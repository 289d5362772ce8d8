"""What happens to the light on its way to the sensor: blur, and whatever gets in the way."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from evenblur.arrays import Array, Floats
from evenblur.training.simulation import defects, tissue
from evenblur.training.simulation.chance import Chance, Shape
from evenblur.training.simulation.defects import gaussian_blur

MAP_SIDE = 32  # cells along each side of a map of σ
WIDEST_KERNEL = 4  # pixels of σ; more blur is added to a reduced copy, which is faster
# How often each kind of blur occurs.
KINDS = {
    "gaussian": 0.42,
    "disc": 0.2,
    "streak": 0.13,
    "shake": 0.14,
    "double": 0.05,
    "zoom": 0.06,
}


class Blurred(NamedTuple):
    pixels: Array
    sigmas: Floats  # a map of the blur along the blurrier direction, in pixels
    moved: bool


def blur(pixels: Array, sigma: float, chance: Chance, kind: str | None = None) -> Blurred:
    """Blur a grey or RGB picture in one of the `KINDS` of ways."""
    kind = kind or chance.weighted(KINDS)
    sigmas = np.full((MAP_SIDE, MAP_SIDE), sigma, np.float32)
    if sigma < (0.7 if kind == "disc" else 1.2):
        return Blurred(gaussian_blur(pixels, sigma), sigmas, False)
    if kind == "zoom":
        return _zoom_and_twist(pixels, sigma, chance)
    angle = chance.normal(0, 0.1) if chance.happens(0.3) else chance.uniform(0, math.pi)
    if kind == "double" and sigma < max(pixels.shape) / 45:
        return Blurred(_double(pixels, sigma, angle, chance), sigmas, True)
    if kind in ("gaussian", "double"):
        return Blurred(soften(pixels, sigma), sigmas, False)
    size = pixels.shape[1::-1]
    # A streak keeps the detail across it, so it may be reduced only when it is very long.
    factor = math.ceil(sigma / (WIDEST_KERNEL if kind == "disc" else 3 * WIDEST_KERNEL))
    small = _reduced(pixels, factor)
    if kind == "disc":
        small = defects.disc_blur(small, 2 * sigma / factor)
    elif kind == "streak":
        small = defects.motion_blur(small, sigma / factor * math.sqrt(12), angle)
    else:
        small = defects.shake_blur(small, sigma / factor, chance)
    return Blurred(cv2.resize(small, size, interpolation=cv2.INTER_CUBIC), sigmas, kind != "disc")


def blur_light(pixels: Floats, sigma: float, chance: Chance) -> Blurred:
    """A lens spreads light and not grey levels, so highlights become discs or streaks: bokeh."""
    light = np.square(pixels.clip(0))
    light[pixels > 245] *= chance.scale(1, 8)
    blurred = blur(light, sigma, chance)
    return blurred._replace(pixels=np.sqrt(blurred.pixels.clip(0)))


def soften(pixels: Array, sigma: float) -> Array:
    """Gaussian blur, in a time that doesn't grow with σ."""
    factor = math.ceil(sigma / WIDEST_KERNEL)
    if factor <= 1:
        return gaussian_blur(pixels, sigma)
    small = gaussian_blur(_reduced(pixels, factor), sigma / factor)
    return cv2.resize(small, pixels.shape[1::-1], interpolation=cv2.INTER_CUBIC)


def _reduced(pixels: Array, factor: int) -> Array:
    size = [max(side // factor, 2) for side in pixels.shape[1::-1]]
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)


def _double(pixels: Array, sigma: float, angle: float, chance: Chance) -> Array:
    """Two exposures, 2σ apart."""
    move = 2 * sigma * np.array([math.cos(angle), math.sin(angle)])
    share = chance.uniform(0.38, 0.5)
    ghost = _warped(pixels, np.column_stack([np.eye(2), move.round()]))
    return gaussian_blur(cv2.addWeighted(pixels, 1 - share, ghost, share, 0), chance.pick([0, 0.7]))


def _zoom_and_twist(pixels: Array, sigma: float, chance: Chance) -> Blurred:
    """The scope is pushed or turned, so the streaks grow with the distance from one point."""
    height, width = pixels.shape[:2]
    left, top = (chance.uniform(0.2, 0.8) * side for side in (width, height))
    rows, columns = ((np.arange(MAP_SIDE) + 0.5) * side / MAP_SIDE for side in (height, width))
    radii = np.hypot(rows[:, None] - top, columns - left)
    sweep, mix = math.sqrt(12) * sigma / np.median(radii), chance.uniform(0, math.pi)
    for _ in range(min(math.ceil(math.log2(4 * sigma)), 5)):
        sweep /= 2
        turn, zoom = math.degrees(sweep * math.sin(mix)), math.exp(sweep * math.cos(mix))
        moved = _warped(pixels, cv2.getRotationMatrix2D((left, top), turn, zoom))
        pixels = cv2.addWeighted(pixels, 0.5, moved, 0.5, 0)
    sigmas = np.hypot(sigma * radii / np.median(radii), 0.6)
    return Blurred(pixels, sigmas.astype(np.float32), True)


def _warped(pixels: Array, matrix: Array) -> Array:
    return cv2.warpAffine(pixels, matrix, pixels.shape[1::-1], borderMode=cv2.BORDER_REFLECT)


def part(shape: Shape, chance: Chance) -> Floats:
    """1 in a random part of the picture: an ellipse, a box, a side, a shaft or blobs."""
    plane = np.zeros(shape, np.uint8)
    size = np.array(shape[::-1])
    centre, axes = chance.uniform(0.2, 0.8, 2) * size, chance.uniform(0.16, 0.48, 2) * size
    angle = chance.pick([chance.uniform(0, 2 * math.pi), chance.whole(0, 3) * math.pi / 2])
    along = np.array([math.cos(angle), math.sin(angle)]) * 2 * max(shape)
    match chance.whole(0, 5):
        case 0:
            cv2.rectangle(plane, np.int32(centre - axes), np.int32(centre + axes), 1, -1)
        case 1:
            corners = [centre - along, centre + along, centre + along[::-1] * (-1, 1)]
            cv2.fillConvexPoly(plane, np.array(corners, np.int32), 1)
        case 2:
            cv2.line(plane, np.int32(centre), np.int32(centre + along), 1, round(axes.min()))
        case 3:
            plane[chance.smooth_noise(shape, max(shape) / chance.uniform(1, 3.5)) > 0] = 1
        case _:
            cv2.ellipse(plane, np.int32(centre), np.int32(axes), math.degrees(angle), 0, 360, 1, -1)
    return plane.astype(np.float32)


def smoke(pixels: Floats, density: float, chance: Chance) -> Floats:
    """A bright, uneven veil. `density` is about the share of the scene's contrast that it takes."""
    shape, side = pixels.shape, max(pixels.shape)
    wisps = chance.smooth_noise(shape, side / chance.uniform(1.5, 4))
    wisps += chance.uniform(0, 0.4) * chance.smooth_noise(shape, side / chance.uniform(6, 14))
    clear = np.exp(math.log(1 - density) * np.exp(chance.uniform(0.15, 0.5) * wisps))
    veil = min(cv2.mean(pixels)[0] * chance.uniform(1, 1.4) + chance.uniform(10, 50), 225)
    return veil + clear * (pixels - veil)


def fluid(pixels: Floats, cover: float, chance: Chance) -> Floats:
    """Water, foam or murk over the share `cover` of the lens. Its bubbles may be crisp."""
    shape, side = pixels.shape, max(pixels.shape)
    edge = chance.smooth_noise(shape, side / chance.uniform(1, 3))
    opacity = (0.5 + 4 * (float(np.quantile(edge[::8, ::8], cover)) + 0.1 - edge)).clip(0, 1)
    murk = soften(pixels, side * chance.scale(0.012, 0.08)) * chance.uniform(0.5, 1.15)
    things = np.full(shape, 128, np.uint8)
    size, bubbles = side * chance.scale(0.015, 0.13), chance.happens(0.55)
    for _ in range(round(chance.scale(3, 40 if bubbles else 150))):
        place, radius = chance.point(shape), size * chance.scale(0.4, 1.5)
        if bubbles:
            start, thickness = chance.uniform(0, 360), max(round(radius / 7), 1)
            for turn, level in (0, chance.whole(20, 100)), (180, chance.whole(90, 230)):
                arc = start + turn, 0, chance.uniform(100, 220)
                cv2.ellipse(things, place, [round(radius)] * 2, *arc, level, thickness)
        else:
            corners = place + chance.normal(0, min(radius / 5, side / 80), (5, 2))
            cv2.fillPoly(things, [corners.astype(np.int32)], chance.whole(70, 255))
    murk *= soften(things.astype(np.float32), side * chance.scale(0.0015, 0.015)) / 128
    return pixels + opacity * (murk - pixels)


def wall(pixels: Floats, chance: Chance) -> Floats:
    """The lens against the wall: light scattered through tissue, with at most a fold or a glint."""
    shape, side = pixels.shape, max(pixels.shape)
    light = tissue.shading(shape, chance)
    if chance.happens(0.5):
        light *= soften(tissue.lumen(shape, chance), side * chance.scale(0.008, 0.04))
    glow = soften(pixels, side * chance.scale(0.03, 0.15)) * light
    if chance.happens(0.5):
        shine = tissue.glints(shape, chance) * (chance.smooth_noise(shape, side / 2) > 0.6)
        glow += chance.scale(0.7, 3) * soften(
            shine.astype(np.float32), side * chance.scale(0.003, 0.02)
        )
    return glow


def dust(pixels: Array, chance: Chance) -> Array:
    """Specks on the sensor or the eyepiece, which are crisp whatever the focus."""
    specks = np.zeros(pixels.shape, np.uint8)
    size = chance.scale(1, 4)
    for _ in range(round(chance.scale(4, 90))):
        radius = round(size * chance.uniform(0.5, 1.3))
        cv2.circle(specks, chance.point(specks.shape), radius, chance.whole(120, 255), -1)
    return pixels * (1 - gaussian_blur(specks, chance.pick([0, 0.7])) / np.float32(270))


def honeycomb(pixels: Array, pitch: float, chance: Chance) -> Array:
    """The pattern of a fibre bundle whose cores are `pitch` pixels apart."""
    rows, columns = (np.arange(side, dtype=np.float32) for side in pixels.shape)
    start, frequency = chance.pick([0, chance.uniform(0, 1)]), 4 * math.pi / math.sqrt(3) / pitch
    waves = sum(
        np.cos(
            rows[:, None] * (frequency * math.cos(turn)) + columns * (frequency * math.sin(turn))
        )
        for turn in (start, start + math.pi / 3, start + 2 * math.pi / 3)
    )
    cores = np.clip((waves + chance.uniform(0.7, 1.5)) * chance.scale(0.3, 2), 0, 1)
    return pixels * (1 - chance.uniform(0.2, 0.75) * (1 - cores))
