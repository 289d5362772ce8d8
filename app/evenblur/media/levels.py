"""From a decoder's samples, of any type and bit depth, to a frame."""

import cv2
import numpy as np

from evenblur.arrays import Array
from evenblur.media.frame import Frame
from evenblur.media.orientation import UPRIGHT, upright

UNDECLARED_DEPTHS = (10, 12, 16)
BLACK, LUMA_SPAN, CHROMA_SPAN, NEUTRAL = 16, 219, 224, 128  # of limited range, at 8 bits
# Floats declare no white, so it is guessed from the brightest value. Each pair is a usual white and
# the most that may go with it: resampling overshoots a little, and HDR goes a few stops beyond 1.
FLOAT_WHITES = ((1, 16), (255, 300), (1023, 1023), (4095, 4095), (65535, np.inf))
# With a greater share below zero, floats are signed data, not overshoot or colour out of gamut.
SIGNED_SHARE = 0.25


def to_frame(
    samples: Array,
    *,
    depth: int | None = None,
    orientation: int = UPRIGHT,
    inverted: bool = False,
) -> Frame:
    """`samples` is grey, grey and alpha, RGB or RGBA, with the channels last.

    `depth` is the one that the file declares, if any. `inverted` says that 0 is white.
    """
    pixels, alpha = _split(samples)
    pixels, depth = _levels(pixels, depth)
    if inverted:
        pixels = 2**depth - 1 - pixels
    if alpha is not None:
        alpha = upright(_alpha_levels(alpha, depth).astype(pixels.dtype, copy=False), orientation)
    return Frame(upright(pixels, orientation), alpha=alpha, depth=depth)


def to_samples(frame: Frame) -> Array:
    """The reverse of `to_frame`. They fill 8 or 16 bits, as viewers show 10 in 16 as black."""
    samples = frame.pixels if frame.alpha is None else cv2.merge([frame.pixels, frame.alpha])
    return np.ascontiguousarray(rescale(samples, frame.depth, 8 * samples.itemsize))


def least_depth(pixels: Array) -> int:
    """The depth of 16-bit samples that declare none."""
    peak = int(pixels.max())
    return next(depth for depth in UNDECLARED_DEPTHS if peak < 2**depth)


def rescale(samples: Array, depth: int, new_depth: int) -> Array:
    """The same brightness at another bit depth."""
    if depth == new_depth:
        return samples
    factor = (2**new_depth - 1) / (2**depth - 1)
    kind = cv2.CV_8U if new_depth == 8 else cv2.CV_16U
    return cv2.addWeighted(samples, factor, samples, 0, 0, dtype=kind).reshape(samples.shape)


def cmyk_to_rgb(inks: Array) -> Array:
    """Without a colour profile, since blur doesn't depend on one."""
    light = ~inks
    black = cv2.cvtColor(np.ascontiguousarray(light[..., 3]), cv2.COLOR_GRAY2RGB)
    colours = np.ascontiguousarray(light[..., :3])
    return cv2.multiply(colours, black, scale=1 / np.iinfo(inks.dtype).max)


def ycbcr_to_rgb(samples: Array, depth: int, *, limited: bool = False) -> Array:
    """By Rec. 601. `limited` is the range of video, where black is 16 and white 235."""
    step = 2 ** (depth - 8)
    matrix = np.array([[1, 0, 1.402], [1, -0.344136, -0.714136], [1, 1.772, 0]])
    zero = step * np.array([BLACK * limited, NEUTRAL, NEUTRAL])
    if limited:
        matrix *= 255 / np.array([LUMA_SPAN, CHROMA_SPAN, CHROMA_SPAN])
    rgb = cv2.transform(samples, np.column_stack([matrix, -matrix @ zero]))
    return np.minimum(rgb, 2**depth - 1, out=rgb)


def palette_to_bytes(colours: Array) -> Array:
    """A palette's 16 bits a channel nearly always hold 8, either high or low."""
    return (colours >> 8 if colours.max() > 255 else colours).astype(np.uint8)


def _split(samples: Array) -> tuple[Array, Array | None]:
    if samples.ndim == 2:
        return samples, None
    channels = samples.shape[2]
    pixels = samples[..., :3] if channels >= 3 else samples[..., 0]
    return pixels, samples[..., -1] if channels in (2, 4) else None


def _levels(pixels: Array, depth: int | None) -> tuple[Array, int]:
    """uint8 of depth 8, or uint16 of depth 9 to 16."""
    if pixels.dtype == bool:
        pixels, depth = pixels.astype(np.uint8), 1
    elif pixels.dtype.kind == "f" or pixels.dtype.itemsize > 2:
        return _quantize(pixels), 16
    elif pixels.dtype.kind == "i":
        # Signed samples (CT, MR) have no fixed black or white, whatever their width.
        unsigned = np.dtype(f"u{pixels.dtype.itemsize}")
        pixels = pixels.astype(unsigned) + unsigned.type(-min(int(pixels.min()), 0))
        depth = min(depth or 16, least_depth(pixels))
    if pixels.dtype.itemsize == 1:
        depth = min(depth or 8, 8)
    else:
        pixels = pixels.astype(np.uint16, copy=False)
        # A declared depth that the values exceed is wrong.
        if depth is None or (depth < 16 and int(pixels.max()) >= 2**depth):
            depth = least_depth(pixels)
    if depth > 8:
        return pixels, depth
    return rescale(pixels, depth, 8).astype(np.uint8, copy=False), 8


def _quantize(pixels: Array) -> Array:
    """Floats and 32-bit integers as 16 bits."""
    with np.errstate(all="ignore"):
        values = np.nan_to_num(pixels.astype(np.float32), copy=False, posinf=0, neginf=0)
        if np.mean(values < 0) > SIGNED_SHARE:
            values = cv2.normalize(values, None, 0, 1, cv2.NORM_MINMAX)
        peak = float(values.max())
        white = next(white for white, brightest in FLOAT_WHITES if peak <= brightest)
        values *= 65535 / max(white, peak)
        return np.rint(values.clip(0, 65535, out=values), out=values).astype(np.uint16)


def _alpha_levels(alpha: Array, depth: int) -> Array:
    """Alpha on the colour's scale. Beside 10 or 12 bits of colour it often fills all 16."""
    alpha, alpha_depth = _levels(alpha, depth)
    return rescale(alpha, alpha_depth, depth)
