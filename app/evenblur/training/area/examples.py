"""Screens, and the true layout of each."""

import math
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from evenblur.arrays import Bytes
from evenblur.blur.area.layout import MIN_SIDE, small_copy
from evenblur.blur.scaling import resize
from evenblur.training.simulation import content
from evenblur.training.simulation.camera import encode
from evenblur.training.simulation.chance import Chance, Shape
from evenblur.training.simulation.content import Content
from evenblur.training.simulation.defects import gaussian_blur, to_bytes
from evenblur.training.simulation.optics import part, soften
from evenblur.training.simulation.patterns import page, shapes, weave
from evenblur.training.simulation.screen import Field, Screen
from evenblur.training.simulation.shots import SCENES, Shot, draw_frame, draw_shot
from evenblur.training.simulation.sources import Sources

REAL_SHARE, DOCUMENT_SHARE, STUDIO_SHARE = 0.16, 0.045, 0.07
BLOWN = 249  # the grey level from which tissue is lost in the light
GLINT_LEVEL, GLINT_RISE = 195, 60  # the least grey level of a speck, and its rise over its ground
DARK_SHARE, DARK_RANGE = 0.08, (5, 12)  # of the bright level; grey levels that bound that limit


class ScreenExample(NamedTuple):
    small: Bytes
    planes: Bytes  # those of a `Layout`


def draw_example(sources: Sources, chance: Chance) -> ScreenExample:
    shot = _draw_screen(sources, chance)
    screen, small = shot.screen, small_copy(shot.screen.luma)
    size = small.shape[1] // 2, small.shape[0] // 2
    outside, text, *unreadable = (
        resize(plane, size) for plane in (screen.outside, screen.text, *_unreadable(shot))
    )
    planes = (cv2.multiply(plane, ~outside, scale=1 / 255) for plane in (text, *unreadable))
    return ScreenExample(small, np.stack([outside, *planes]))


def _draw_screen(sources: Sources, chance: Chance) -> Shot:
    if chance.happens(DOCUMENT_SHARE):
        return _document(chance)
    if chance.happens(STUDIO_SHARE):
        return _studio(sources, chance)
    while True:
        real = sources.frames and chance.happens(REAL_SHARE)
        shot = (
            draw_frame(sources, chance) if real else draw_shot(sources, chance, None, AREA_SCENES)
        )
        if shot.outlined and min(shot.screen.luma.shape) >= MIN_SIDE:
            return shot


def _with_patch(sources: Sources, shape: Shape, chance: Chance) -> Content:
    """Tissue with a black hollow, which is no border, or a white lesion, which is no glint."""
    seen = chance.pick([content.real_tissue, content.mucosa])(sources, shape, chance)
    centre = [round(side * chance.uniform(0.3, 0.7)) for side in shape[::-1]]
    axes = [round(min(shape) * chance.uniform(0.1, 0.4)) for _ in range(2)]
    cover = cv2.ellipse(
        np.zeros(shape, np.float32), centre, axes, chance.uniform(0, 180), 0, 360, 1, -1
    )
    pixels = seen.pixels.clip(0, 255)
    patch = pixels * chance.uniform(0, 0.03) + chance.uniform(0, 4)
    if chance.happens(0.4):
        patch = chance.uniform(200, 232) + (pixels - cv2.blur(pixels, (31, 31))).clip(-14, 14)
    cover = gaussian_blur(cover, chance.pick([0, chance.scale(1, 8)]))
    return replace(seen, pixels=pixels + cover * (patch - pixels))


AREA_SCENES = SCENES | {_with_patch: 0.07}


def _document(chance: Chance) -> Shot:
    """A page or a chart, perhaps on a scanner's bed. Its ink is the picture, and no overlay."""
    shape = chance.whole(200, 700), chance.whole(200, 700)
    field = Field.letterbox(shape, chance) if chance.happens(0.55) else Field.whole(shape)
    scene = to_bytes(chance.pick([page, page, page, weave, shapes])(field.shape, chance))
    if chance.happens(0.3):
        scene = cv2.normalize(scene, None, 0, 255, cv2.NORM_MINMAX)
    scene = gaussian_blur(scene, chance.pick([0, 0, chance.scale(0.5, 6)]))
    return _showing(scene, field, chance)


def _studio(sources: Sources, chance: Chance) -> Shot:
    """A photo whose ground is pure black or white. Its outline is a subject's, and no border."""
    shape = chance.whole(300, 512), chance.whole(300, 640)
    pixels = content.photo(sources, shape, chance).pixels
    if chance.happens(0.5):
        soft = soften(pixels, chance.scale(2, 9))
        pixels = soft + soften(part(shape, chance), 3) * (pixels - soft)
    to_white = chance.happens(0.25)
    pixels = 255 - pixels if to_white else pixels
    if chance.happens(0.5):
        rows, columns = (np.linspace(-1, 1, side, dtype=np.float32) for side in shape)
        bumps = (chance.smooth_noise(shape, period) * period / 400 for period in (170, 60, 20))
        relief = sum(bumps, -np.hypot(rows[:, None] - chance.uniform(0, 0.7), columns))
        subject = relief > np.quantile(relief[::8, ::8], chance.uniform(0.2, 0.75))
        pixels = pixels * soften(subject.astype(np.float32), chance.scale(0.5, 8))
    else:
        shadow = np.quantile(pixels[::8, ::8], chance.uniform(0.2, 0.65))
        pixels = (pixels - shadow).clip(0) * min(
            chance.uniform(150, 255) / (pixels.max() - shadow + 1), 3
        )
    scene = to_bytes(pixels + chance.pick([0, 0, chance.uniform(0, 20)]))
    return _showing(~scene if to_white else scene, Field.whole(shape), chance)


def _showing(scene: Bytes, field: Field, chance: Chance) -> Shot:
    screen = Screen.showing(scene, field, chance)
    return Shot(
        screen=replace(screen, luma=encode(screen.luma, 8, chance)),
        field=field,
        scene=scene.astype(np.float32),
        sigma=math.nan,
        sigmas=np.empty(0, np.float32),
        scope=False,
    )


def _unreadable(shot: Shot) -> Bytes:
    """The glints and the dark parts. A photo has neither, but for glints that were added."""
    scene = to_bytes(shot.scene)
    glints = dark = np.zeros_like(scene)
    if shot.scope or (shot.scope is None and shot.screen.outside[0, 0]):
        side = max(scene.shape) // 40 | 1
        rise = cv2.morphologyEx(scene, cv2.MORPH_TOPHAT, np.ones((side, side), np.uint8))
        specks = cv2.inRange(rise, GLINT_RISE, 255) & cv2.inRange(scene, GLINT_LEVEL, 255)
        glints = specks | cv2.inRange(scene, BLOWN, 255)
        limit = np.clip(DARK_SHARE * np.quantile(scene[::4, ::4], 0.95), *DARK_RANGE)
        dark = cv2.inRange(cv2.blur(scene, (7, 7)), 0, limit)
    if shot.shine is not None:
        glints = glints | cv2.inRange(shot.shine, 70, 255)
    planes = np.zeros((2, *shot.screen.luma.shape), np.uint8)
    for plane, found in zip(planes, (cv2.dilate(glints, None), dark), strict=True):
        plane[shot.field.window] = cv2.resize(found, shot.field.shape[::-1])
    return planes
