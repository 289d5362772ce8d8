"""What a sensor, a video processor and an encoder do to a picture."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from evenblur.arrays import Array, Bytes, Floats
from evenblur.training.simulation import defects
from evenblur.training.simulation.chance import Chance, Shape
from evenblur.training.simulation.defects import to_bytes

OWN_SIGMA = 0.4  # pixels that even a sharp picture has, which enlarging it magnifies
# Ways to enlarge: how often each occurs, and the variance that it adds in the sensor's pixels.
ENLARGERS = {
    cv2.INTER_CUBIC: (0.5, 0),
    cv2.INTER_LINEAR: (0.32, 1 / 6),
    cv2.INTER_NEAREST: (0.18, 1 / 6),
}
MIN_QUALITY_BY_DETAIL = 80  # JPEG quality times grey levels of detail


def sensor_noise(pixels: Floats, deviation: float, chance: Chance) -> Floats:
    """Noise that may follow the brightness, and be alike in neighbours or along rows."""
    noise = chance.white_noise(pixels.shape)
    if chance.happens(0.45):
        across, down = chance.uniform(0.4, 1.1), chance.uniform(0.4, 0.9)
        streaky = chance.happens(0.3)
        noise = cv2.GaussianBlur(noise, (0, 0), across * (1 + streaky), None, down / (1 + streaky))
        noise /= noise[::5, ::5].std() + 1e-3
    if chance.happens(0.4):
        noise = noise * np.sqrt(pixels.clip(8) / max(cv2.mean(pixels)[0], 20))
    return pixels + deviation * noise


def real_grain(shape: Shape, grains: Sequence[Array], chance: Chance) -> Floats:
    """Grain that a real video processor made, with a deviation of about 1."""
    scale = 1 if chance.happens(0.6) else chance.scale(0.5, 2)
    size = [math.ceil(side / scale) for side in shape]
    grain = cv2.flip(chance.piece(chance.pick(grains), size), chance.whole(-1, 1))
    return cv2.resize(grain, shape[::-1], interpolation=cv2.INTER_CUBIC)


def process(pixels: Floats, shape: Shape, hard: bool, chance: Chance) -> tuple[Floats, float]:
    """Denoise, sharpen and enlarge to `shape`. Also gives the variance of the blur that this adds.

    A scope's processor is `hard`: it does all of these more often and more strongly.
    """
    if chance.happens(0.12 if hard else 0.03):
        pixels = cv2.addWeighted(pixels, 0.4, cv2.medianBlur(pixels, 3), 0.6, 0)
    if chance.happens(0.4 if hard else 0.06):
        amount = chance.scale(0.3, 2.5 if hard else 1.2)
        pixels = defects.sharpen(pixels, amount, chance.uniform(0.6, 1.6))
    if chance.happens(0.05 if hard else 0):
        pixels = pixels[::2].repeat(2, axis=0)[: len(pixels)]  # one field, doubled
    if pixels.shape == shape:
        return pixels, 0
    if chance.happens(0.2):
        pixels = defects.compress_jpeg(pixels, chance.whole(55, 95))
    method = chance.weighted({name: often for name, (often, _) in ENLARGERS.items()})
    variance = (shape[0] / len(pixels)) ** 2 * (OWN_SIGMA**2 + ENLARGERS[method][1]) - OWN_SIGMA**2
    pixels = cv2.resize(pixels, shape[::-1], interpolation=method)
    if chance.happens(0.3 if hard else 0):
        pixels = defects.sharpen(pixels, chance.scale(0.3, 1.5), chance.uniform(0.8, 2))
    return pixels, variance


def encode(luma: Bytes, detail: float, chance: Chance) -> Bytes:
    """Compress, but not so hard that a sharp scene with so much `detail` would look blurred."""
    if min(luma.shape) >= 16 and luma.size < 500_000 and chance.happens(0.08):
        luma = defects.compress_video(luma, chance.whole(18, min(26 + 2 * detail, 38)))
    if chance.happens(0.6):
        quality = chance.whole(55, 96) if chance.happens(0.88) else chance.whole(5, 55)
        luma = defects.compress_jpeg(
            luma, max(quality, round(min(MIN_QUALITY_BY_DETAIL / detail, 70)))
        )
    if chance.happens(0.25):
        # Luma from rounded colours differs by a level here and there, which must not matter.
        luma = to_bytes(luma + chance.uniform(0.2, 0.5) * chance.white_noise(luma.shape))
    return luma


def record_colour(rgb: Bytes, often: float, grains: Sequence[Array], chance: Chance) -> Bytes:
    """The same noise, grain, sharpening and JPEG for a colour picture, each about so `often`."""
    if chance.happens(0.7 * often):
        deviation = chance.scale(0.7, 5) if chance.happens(0.7) else chance.uniform(5, 20)
        if grains and chance.happens(0.35):
            noise = deviation / 2 * real_grain(rgb.shape[:2], grains, chance)
        else:
            luma = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY).astype(np.float32)
            noise = sensor_noise(luma, deviation, chance) - luma
        rgb = cv2.add(rgb, cv2.merge([noise.astype(np.int16)] * 3), dtype=cv2.CV_8U)
    if chance.happens(0.2 * often):
        rgb = defects.sharpen(rgb, chance.scale(0.3, 1.3), chance.uniform(0.6, 1.6))
    if chance.happens(often):
        rgb = defects.compress_jpeg(rgb, int(100 - chance.scale(4, 55)))
    return rgb
