"""From FFmpeg's frames to ours."""

from collections.abc import Callable

import av
import cv2
import numpy as np
from av.sidedata.sidedata import SideDataContainer
from av.video.reformatter import Interpolation

from evenblur.arrays import Array, Bytes
from evenblur.media.frame import Frame, LazyFrame
from evenblur.media.hdr import HLG, PQ, tone_map, tone_map_luma
from evenblur.media.levels import BLACK, CHROMA_SPAN, LUMA_SPAN, NEUTRAL, rescale, to_frame
from evenblur.media.media import decoding
from evenblur.media.orientation import UPRIGHT, matrix_orientation, upright, upright_size

FULL_RANGE = 2  # FFmpeg's AVCOL_RANGE_JPEG; video that declares no range is limited
# Rec. 601 luma is another standard's luma plus this much Cb and Cr. The keys are FFmpeg's
# AVCOL_SPC values: Rec. 709, SMPTE 240M and Rec. 2020.
TINTS = {1: (0.10158, 0.19608), 7: (0.08586, 0.18985), 9: (0.11789, 0.10577)}
ACCURATE = Interpolation.BILINEAR | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT


def convert(picture: av.VideoFrame, width: int) -> Frame:
    """`width` makes the pixels square. Rows stay as they are, so that fields stay apart."""
    orientation = _orientation(picture)
    depth = min(max(picture.format.components[0].bits, 8), 16)
    if not (picture.format.name.startswith("yuv") and len(picture.planes) == 3):
        pixels = _stretch(_pixels(picture, depth), width, depth)
        return to_frame(pixels, depth=depth, orientation=orientation)

    def take(layer: Callable[[av.VideoFrame, int], Array]) -> Array:
        with decoding("video", width * picture.height):
            return upright(_stretch(layer(picture, depth), width, depth), orientation)

    size = upright_size(width, picture.height, orientation)
    return LazyFrame(*size, lambda: take(_luma), lambda: take(_pixels), depth=depth)


def _orientation(picture: av.VideoFrame) -> int:
    # `picture.side_data` would form a cycle, which keeps the pixels until the collector runs.
    matrix = SideDataContainer(picture).get("DISPLAYMATRIX")  # type: ignore[call-arg]
    return UPRIGHT if matrix is None else matrix_orientation(bytes(matrix))


def _stretch(pixels: Array, width: int, depth: int) -> Array:
    if width == pixels.shape[1]:
        return pixels
    pixels = cv2.resize(pixels, (width, len(pixels)), interpolation=cv2.INTER_CUBIC)
    return pixels if pixels.dtype == np.uint8 else np.minimum(pixels, 2**depth - 1, out=pixels)


def _pixels(picture: av.VideoFrame, depth: int) -> Array:
    grey = picture.format.name.startswith("gray")
    # Planar, because FFmpeg's accurate conversion to packed 16-bit RGB gives wrong colours.
    format = (("rgb24", "gbrp16le"), ("gray", "gray16le"))[grey][depth > 8]
    samples = picture.reformat(format=format, interpolation=ACCURATE, threads=1).to_ndarray()
    pixels = rescale(samples, 16, depth) if depth > 8 else np.array(samples)
    return tone_map(pixels, depth, picture.color_trc) if picture.color_trc in (HLG, PQ) else pixels


def _luma(picture: av.VideoFrame, depth: int) -> Bytes:
    """Rec. 601 luma from 0 to 255, as a still of the same scene would have."""
    luma = _coded_luma(picture, depth)
    return tone_map_luma(luma, picture.color_trc) if picture.color_trc in (HLG, PQ) else luma


def _coded_luma(picture: av.VideoFrame, depth: int) -> Bytes:
    kind = np.uint8 if depth == 8 else np.uint16
    luma, blue, red = (
        np.asarray(plane).view(kind).reshape(plane.height, -1)[:, : plane.width]
        for plane in picture.planes
    )
    step = 2 ** (depth - 8)
    if picture.color_range == FULL_RANGE:
        gain = chroma_gain = 255 / (2**depth - 1)
        offset = 0.0
    else:
        gain, chroma_gain = 255 / (LUMA_SPAN * step), 255 / (CHROMA_SPAN * step)
        offset = -BLACK * step * gain
    if picture.colorspace not in TINTS:
        return cv2.addWeighted(luma, gain, luma, 0, offset, dtype=cv2.CV_8U)
    # The tint is at most a third of the chroma's range, so it is tripled to keep its precision.
    from_blue, from_red = (3 * share for share in TINTS[picture.colorspace])
    neutral = NEUTRAL * step
    tint = cv2.addWeighted(blue, from_blue, red, from_red, neutral * (1 - from_blue - from_red))
    tint = cv2.resize(tint, luma.shape[::-1], interpolation=cv2.INTER_LINEAR)
    offset -= neutral * chroma_gain / 3
    return cv2.addWeighted(luma, gain, tint, chroma_gain / 3, offset, dtype=cv2.CV_8U)
