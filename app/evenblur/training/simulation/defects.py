"""Simulated faults of lenses, sensors and encoders.

Each takes a grey or RGB picture on a 0–255 scale, uint8 or float32, and returns the same shape and
type. Chain them on float32 to avoid rounding in between.
"""

import math
from typing import Any

import cv2
import numpy as np

from evenblur.arrays import Array, Bytes, Floats

PATH_STEPS = 256  # points along a camera's path
DISC_OVERSAMPLING = 8  # samples a pixel side, for a smooth rim


def to_bytes(pixels: Array) -> Bytes:
    """Round and clip to 8 bits."""
    if pixels.dtype == np.uint8:
        return pixels
    return np.rint(pixels).clip(0, 255).astype(np.uint8)


def gaussian_blur(pixels: Array, sigma: float) -> Array:
    if sigma <= 0:
        return pixels
    side = 2 * math.ceil(3.5 * sigma) + 1
    return cv2.GaussianBlur(pixels, (side, side), sigma)


def disc_blur(pixels: Array, radius: float) -> Array:
    """Defocus. A disc spreads as far as a Gaussian of σ = `radius` / 2."""
    return convolve(pixels, disc_kernel(radius))


def motion_blur(pixels: Array, length: float, angle: float) -> Array:
    """A straight streak, `angle` in radians. Along it, σ = `length` / √12."""
    return convolve(pixels, motion_kernel(length, angle))


def shake_blur(pixels: Array, sigma: float, random: np.random.Generator) -> Array:
    """A curved streak of uneven speed, which spreads by `sigma` along its blurrier direction."""
    return convolve(pixels, shake_kernel(sigma, random))


def convolve(pixels: Array, kernel: Floats) -> Array:
    return cv2.filter2D(pixels, -1, kernel)


def disc_kernel(radius: float) -> Floats:
    side = 2 * math.ceil(radius) + 1
    offsets = (np.arange(side * DISC_OVERSAMPLING) + 0.5) / DISC_OVERSAMPLING - side / 2
    inside = np.hypot(offsets, offsets[:, None]) <= max(radius, 1 / DISC_OVERSAMPLING)
    kernel = cv2.resize(inside.astype(np.float32), (side, side), interpolation=cv2.INTER_AREA)
    return kernel / kernel.sum()


def motion_kernel(length: float, angle: float) -> Floats:
    along = np.linspace(-length / 2, length / 2, PATH_STEPS)
    return _trace(np.outer(along, [math.sin(angle), math.cos(angle)]))


def shake_kernel(sigma: float, random: np.random.Generator) -> Floats:
    velocity = random.normal(size=(PATH_STEPS, 2)).cumsum(axis=0)
    velocity -= random.uniform() * velocity.mean(axis=0)  # a hand tends to come back
    path = velocity.cumsum(axis=0)
    path -= path.mean(axis=0)
    return _trace(path * sigma / math.sqrt(np.linalg.eigvalsh(np.cov(path.T))[-1]))


def _trace(path: Array) -> Floats:
    """The kernel that a point of light leaves on its way through (row, column) positions."""
    reach = math.ceil(np.abs(path).max())
    distances = np.abs(path[:, :, None] - np.arange(-reach, reach + 1))
    shares = np.maximum(1 - distances, 0)
    return (shares[:, 0].T @ shares[:, 1] / len(path)).astype(np.float32)


def add_noise(pixels: Array, deviation: float, random: np.random.Generator) -> Array:
    """White Gaussian noise, `deviation` in grey levels."""
    return _like(pixels, pixels + deviation * random.standard_normal(pixels.shape, np.float32))


def sharpen(pixels: Array, amount: float, sigma: float) -> Array:
    """An unsharp mask, as cameras and video processors apply."""
    return cv2.addWeighted(pixels, 1 + amount, gaussian_blur(pixels, sigma), -amount, 0)


def interlace(pixels: Array, right: float, down: float = 0) -> Array:
    """Take the odd rows from a moment later, when the scene has moved by so many pixels."""
    move = np.array([[1, 0, right], [0, 1, down]], np.float32)
    size = pixels.shape[1::-1]
    combed = cv2.warpAffine(
        pixels, move, size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT
    )
    combed[::2] = pixels[::2]
    return combed


def compress_jpeg(pixels: Array, quality: int) -> Array:
    # OpenCV orders channels blue first, and luma weighs them differently.
    flip = np.s_[..., ::-1] if pixels.ndim == 3 else np.s_[...]
    _, encoded = cv2.imencode(".jpg", to_bytes(pixels)[flip], [cv2.IMWRITE_JPEG_QUALITY, quality])
    return np.ascontiguousarray(cv2.imdecode(encoded, cv2.IMREAD_UNCHANGED)[flip], pixels.dtype)


def compress_video(pixels: Array, quantizer: int) -> Array:
    """A grey picture as an H.264 key frame. `quantizer` runs from 0, lossless, to 51."""
    import av

    height, width = pixels.shape
    even = np.pad(to_bytes(pixels), ((0, height % 2), (0, width % 2)), "edge")
    encoder = av.VideoCodecContext.create("libx264", "w")
    encoder.height, encoder.width = even.shape
    encoder.pix_fmt, encoder.thread_count = "gray", 1
    encoder.options = {"qp": str(quantizer), "preset": "superfast"}
    packets = encoder.encode(av.VideoFrame.from_ndarray(even, "gray")) + encoder.encode(None)
    decoder = av.VideoCodecContext.create("h264", "r")
    decoder.thread_count = 1
    (frame,) = (frame for packet in (*packets, None) for frame in decoder.decode(packet))
    luma: Any = frame.planes[0]  # a buffer, which PyAV's stubs don't say
    plane = np.frombuffer(luma, np.uint8).reshape(frame.height, -1)
    return plane[:height, :width].astype(pixels.dtype)


def _like(original: Array, result: Array) -> Array:
    return to_bytes(result) if original.dtype == np.uint8 else result.astype(original.dtype)
