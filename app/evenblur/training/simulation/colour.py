"""Changes of colour and light, for networks that see RGB."""

import cv2
import numpy as np

from evenblur.arrays import Bytes
from evenblur.training.simulation import defects
from evenblur.training.simulation.chance import Chance

LUMA = np.array([0.299, 0.587, 0.114])


def recolour(pixels: Bytes, chance: Chance, strength: float = 1) -> Bytes:
    """Change exposure, contrast, white balance and saturation; now and then make it grey."""
    saturation = 0 if chance.happens(0.12) else 1 + strength * chance.uniform(-0.35, 0.25)
    mix = saturation * np.eye(3) + (1 - saturation) * LUMA
    exposure = chance.uniform(-0.4, 0.2) + saturation * chance.normal(0, 0.07, (3, 1))
    lift = np.full((3, 1), strength * chance.uniform(-10, 20))
    curve = 255 * np.linspace(0, 1, 256) ** chance.scale(0.75, 1.33)
    pixels = cv2.LUT(pixels, defects.to_bytes(curve)) if chance.happens(0.5) else pixels
    return cv2.transform(pixels, np.hstack([np.exp(strength * exposure) * mix, lift]))


def tint(luma: Bytes, chance: Chance) -> Bytes:
    """Give a grey picture the colours of mucosa, under white or narrow-band light."""
    colour = np.array([1, chance.uniform(0.35, 0.85), chance.uniform(0.25, 0.8)])
    colour = chance.uniform(0.6, 1, 3) if chance.happens(0.15) else colour
    # Each channel gets a curve of its own, so that black and white stay as they are.
    curves = 255 * np.linspace(0, 1, 256)[:, None] ** (colour @ LUMA / colour)
    return cv2.LUT(cv2.cvtColor(luma, cv2.COLOR_GRAY2RGB), defects.to_bytes(curves[:, None]))


def shade(pixels: Bytes, chance: Chance) -> Bytes:
    """Uneven light, with dark hollows."""
    light = defects.to_bytes(185 + 55 * chance.smooth_noise(pixels.shape[:2], max(pixels.shape)))
    return cv2.multiply(pixels, cv2.cvtColor(light, cv2.COLOR_GRAY2RGB), scale=1 / 210)


def blend(behind: Bytes, front: Bytes, opacity: Bytes) -> Bytes:
    share = opacity * np.float32(1 / 255)
    return cv2.blendLinear(front, behind, share, 1 - share)
