"""What light, a lens and a camera do to a scene, each by a random amount."""

import math

import cv2
import numpy as np

from evenblur.arrays import Bytes
from evenblur.training.simulation import defects
from evenblur.training.simulation.chance import Chance

LUMA = np.array([0.299, 0.587, 0.114])


def defocus(pixels: Bytes, sigma: float, chance: Chance) -> Bytes:
    if sigma < 5 and chance.happens(0.4):
        return defects.disc_blur(pixels, 2 * sigma)
    return defects.gaussian_blur(pixels, sigma)


def smear(pixels: Bytes, sigma: float, chance: Chance) -> Bytes:
    """Motion, which is level more often than not."""
    if chance.happens(0.25):
        return defects.shake_blur(pixels, sigma, chance)
    angle = chance.normal(0, 0.1) if chance.happens(0.5) else chance.uniform(0, math.pi)
    return defects.motion_blur(pixels, sigma * math.sqrt(12), angle)


def blur(pixels: Bytes, sigma: float, chance: Chance) -> Bytes:
    return (smear if chance.happens(0.25) else defocus)(pixels, sigma, chance)


def recolour(pixels: Bytes, chance: Chance, strength: float = 1) -> Bytes:
    """Change exposure, contrast, white balance and saturation; now and then make it grey."""
    saturation = 0 if chance.happens(0.12) else 1 + strength * chance.uniform(-0.35, 0.25)
    mix = saturation * np.eye(3) + (1 - saturation) * LUMA
    exposure = chance.uniform(-0.4, 0.2) + saturation * chance.normal(0, 0.07, (3, 1))
    lift = np.full((3, 1), strength * chance.uniform(-10, 20))
    curve = 255 * np.linspace(0, 1, 256) ** chance.scale(0.75, 1.33)
    pixels = cv2.LUT(pixels, defects.to_bytes(curve)) if chance.happens(0.5) else pixels
    return cv2.transform(pixels, np.hstack([np.exp(strength * exposure) * mix, lift]))


def soften_contrast(pixels: Bytes, chance: Chance) -> Bytes:
    """Fade the texture but keep it crisp, as on smooth tissue that is in focus."""
    size = pixels.shape[1::-1]
    small = cv2.resize(pixels, (size[0] // 8, size[1] // 8), interpolation=cv2.INTER_AREA)
    shading = cv2.resize(defects.gaussian_blur(small, chance.uniform(1, 3)), size)
    kept = chance.scale(0.12, 0.9)
    return cv2.addWeighted(pixels, kept, shading, 1 - kept, 0)


def tint(pixels: Bytes, chance: Chance) -> Bytes:
    """Give any photo the colours of mucosa."""
    colour = np.array([[1], [chance.uniform(0.45, 0.75)], [chance.uniform(0.3, 0.7)]])
    mix = colour * LUMA * chance.uniform(0.5, 0.9)
    return cv2.transform(pixels, np.hstack([mix, colour * chance.uniform(40, 100)]))


def shade(pixels: Bytes, chance: Chance) -> Bytes:
    """Uneven light, with dark hollows."""
    light = defects.to_bytes(185 + 55 * chance.swell(pixels.shape[:2], max(pixels.shape)))
    return cv2.multiply(pixels, cv2.cvtColor(light, cv2.COLOR_GRAY2RGB), scale=1 / 210)


def degrade(pixels: Bytes, probability: float, chance: Chance) -> Bytes:
    """Grain and JPEG."""
    if chance.happens(0.6 * probability):
        grain = np.empty(pixels.shape[:2], np.int16)
        cv2.setRNGSeed(chance.whole(0, 2**31 - 1))  # OpenCV's noise is several times faster
        cv2.randn(grain, 0, chance.scale(0.7, 5))
        pixels = cv2.add(pixels, cv2.merge([grain] * 3), dtype=cv2.CV_8U)
    if chance.happens(probability):
        pixels = defects.compress_jpeg(pixels, int(100 - chance.scale(4, 55)))
    return pixels
