"""Random pieces of the pictures that people have masked."""

from collections.abc import Sequence

import cv2
import numpy as np

from evenblur.blur.area.grid import outline
from evenblur.regions.scaling import Size
from evenblur.training.network import looks
from evenblur.training.network.sources import Labelled
from evenblur.training.simulation.chance import Chance

SMALL_SIDE = 200  # pixels; a smaller copy stands for a picture that is small itself
CLOSEST = 0.6  # the least share of a picture's width that a piece is meant to show


def any_piece(
    pictures: Sequence[Labelled], size: Size, chance: Chance, *, close: bool = False
) -> Labelled:
    """Recoloured, and of about the shape of `size`. Unless `close`, most are nearly the whole."""
    pixels, blurry = chance.pick(pictures)
    if (pixels.shape[0] > pixels.shape[1]) != (size[1] > size[0]) and chance.happens(0.6):
        pixels, blurry = cv2.transpose(pixels), cv2.transpose(blurry)
    room = np.array(pixels.shape[1::-1])
    zoom = min((room / size).min(), 2 if min(size) < SMALL_SIDE else 4)
    zoom *= CLOSEST if close else 1 - (1 - CLOSEST) * chance.random() ** 2
    width, height = np.minimum(np.int32(zoom * chance.uniform(0.87, 1.2, 2) * size), room)
    left, top = chance.integers(room - (width, height) + 1)
    window = np.s_[top : top + height, left : left + width]
    pixels, blurry = pixels[window], blurry[window]
    for axis, probability in ((1, 0.5), (0, 0.08)):
        if chance.happens(probability):
            pixels, blurry = cv2.flip(pixels, axis), cv2.flip(blurry, axis)
    if chance.happens(0.25):
        pixels = cv2.transform(pixels, chance.permutation(np.eye(3)))
    return Labelled(looks.recolour(pixels, chance), np.ascontiguousarray(blurry))


def lone_subject(pictures: Sequence[Labelled], size: Size, chance: Chance) -> Labelled:
    """Of three pieces, the one whose sharp part keeps clearest of the sides."""
    pieces = (any_piece(pictures, size, chance) for _ in range(3))
    return max(pieces, key=lambda piece: outline(piece.blurry).mean())


def sharpest_piece(pictures: Sequence[Labelled], size: Size, chance: Chance) -> Labelled:
    """Of a dozen close pieces, the one with the least blur."""
    pieces = (any_piece(pictures, size, chance, close=True) for _ in range(12))
    return min(pieces, key=lambda piece: cv2.mean(piece.blurry)[0])
