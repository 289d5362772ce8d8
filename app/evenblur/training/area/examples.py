"""Screens, and the true layout of each."""

from typing import NamedTuple

import cv2
import numpy as np

from evenblur.arrays import Bytes
from evenblur.blur.area import MIN_SIDE
from evenblur.blur.area.layout import small_copy
from evenblur.blur.scaling import resize
from evenblur.training.simulation.chance import Chance
from evenblur.training.simulation.defects import to_bytes
from evenblur.training.simulation.shots import Shot, draw_frame, draw_shot
from evenblur.training.simulation.sources import Sources

REAL_SHARE = 0.16
BLOWN = 249  # the grey level from which tissue is lost in the light
GLINT_LEVEL, GLINT_RISE = 190, 55  # the least grey level of a speck, and its rise over its ground
DARK_SHARE, DARK_RANGE = 0.08, (5, 12)  # of the bright level; grey levels that bound that limit


class ScreenExample(NamedTuple):
    small: Bytes
    planes: Bytes  # those of a `Layout`


def draw_example(sources: Sources, chance: Chance) -> ScreenExample:
    while True:
        real = sources.frames and chance.happens(REAL_SHARE)
        shot = (draw_frame if real else draw_shot)(sources, chance)
        if shot.outlined and min(shot.screen.luma.shape) >= MIN_SIDE:
            break
    screen, small = shot.screen, small_copy(shot.screen.luma)
    size = small.shape[1] // 2, small.shape[0] // 2
    outside, text, *unreadable = (
        resize(plane, size) for plane in (screen.outside, screen.text, *_unreadable(shot))
    )
    planes = (cv2.multiply(plane, ~outside, scale=1 / 255) for plane in (text, *unreadable))
    return ScreenExample(small, np.stack([outside, *planes]))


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
