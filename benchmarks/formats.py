"""Every frame of every file in data/formats, against another decoder than evenblur's.

`python -m benchmarks.formats` needs ImageMagick, ffmpeg and `pip install python-gdcm`.
Differences are in grey levels of 255, at the file's full precision.
"""

import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import av
import cv2
import gdcm
import numpy as np
import pydicom

from evenblur.arrays import Array
from evenblur.errors import EvenblurError
from evenblur.files import open_path
from evenblur.media.frame import Frame

DEPENDENT = av.stream.Disposition.dependent
FOLDER = Path("data/formats")
# Decoders may upsample chroma and round as they like; a misread is off by far more.
MEAN_TOLERANCE = 1.5
# What Debian's ImageMagick can't read, or reads without composing the frames.
FOR_FFMPEG = {"ball.png", "testorig12.jpg"}
# Files that the other decoder misreads, and their twins, which hold the same pixels.
TWINS = {
    "rgb32.bmp": "rgb24.bmp",
    "rgb32bf.bmp": "rgb24.bmp",
    "emri_small_jpeg_2k_lossless.dcm": "emri_small.dcm",
}
# 16 bits that hold fewer, and the factor that makes their white 1.
UNDECLARED = {"16bit.cropped.tif": 65535 / 1023}
# DICOM whose window and values take fewer bits than BitsStored, and how many.
WINDOWED = {"MR2_J2KI.dcm": 10, "examples_overlay.dcm": 11}


def converted(path: Path) -> list[Array]:
    """Upright RGBA from 0 to 1, by way of 16-bit TIFF or PNG."""
    with tempfile.TemporaryDirectory() as folder:
        if path.name in FOR_FFMPEG:
            command = ["ffmpeg", "-i", path, "-fps_mode", "passthrough", "-pix_fmt", "rgba64be"]
            command.append(f"{folder}/%04d.png")
        else:
            command = ["convert", path, "-auto-orient"]
            command += ["-coalesce"] if path.suffix in (".gif", ".webp") else []
            # A PNG's gamma is advice to a display, not part of its samples.
            command += ["-set" if path.suffix == ".png" else "-colorspace"]
            command += ["colorspace", "sRGB"] if path.suffix == ".png" else ["sRGB"]
            command += ["-strip", "+adjoin", f"PNG64:{folder}/%04d.png"]
        subprocess.run(command, check=True, capture_output=True)
        files = sorted(Path(folder).iterdir())
        return [cv2.imread(file, cv2.IMREAD_UNCHANGED)[..., [2, 1, 0, 3]] / 65535 for file in files]


def by_ffmpeg(path: Path) -> list[Array]:
    """HEIC and AVIF, where ImageMagick would use our library. The primary picture is first."""
    with av.open(path) as container:
        streams = [each for each in container.streams.video if not each.disposition & DEPENDENT]
        pictures = {packet.stream: packet for packet in container.demux(streams) if packet.size}
        streams.sort(key=lambda each: not each.disposition & av.stream.Disposition.default)
        frames = [[*pictures[each].decode(), *each.decode()][0] for each in streams]
    values = [_rgb(frame) for frame in frames]
    return [np.dstack([values[0], values[1][..., 0]])] if "RGBA" in path.name else values


def _rgb(frame: av.VideoFrame) -> Array:
    if not frame.format.name.startswith("gray"):
        return frame.to_ndarray(format="gbrp16le") / 65535
    values = frame.to_ndarray(format="gray16le")[..., None] / 257
    return np.clip((values - 16) / 219, 0, 1) if frame.color_range == 1 else values / 255


def by_gdcm(path: Path) -> list[Array]:
    """Grey or RGB from 0 to 1, by the rules in docs/formats.md."""
    reader = gdcm.ImageReader()
    reader.SetFileName(str(path))
    reader.Read()
    image = reader.GetImage()
    colours = str(image.GetPhotometricInterpretation()).strip()
    if colours == "PALETTE COLOR":
        look_up = gdcm.ImageApplyLookupTable()
        look_up.SetInput(image)
        look_up.Apply()
        image = look_up.GetOutput()
    layout = image.GetPixelFormat()
    bits, channels = layout.GetBitsAllocated(), layout.GetSamplesPerPixel()
    data = image.GetBuffer().encode(errors="surrogateescape")
    if bits == 1:
        values = np.unpackbits(np.frombuffer(data, np.uint8), bitorder="little")
    else:
        values = np.frombuffer(data, f"{'ui'[layout.GetPixelRepresentation() == 1]}{bits // 8}")
    shape = image.GetRows(), image.GetColumns()
    if image.GetPlanarConfiguration():
        frames = np.moveaxis(values.reshape(-1, channels, *shape), 1, -1)
    else:
        frames = values.reshape(-1, *shape, channels)
    depth = pydicom.dcmread(path, force=True).BitsStored  # GDCM gives the codec's
    return [_scaled(frame, WINDOWED.get(path.name, depth), colours) for frame in frames]


def _scaled(frame: Array, depth: int, colours: str) -> Array:
    if frame.dtype.kind == "i":
        frame = (frame.astype(int) + 2 ** (depth - 1)) % 2**depth - 2 ** (depth - 1)
        frame -= min(frame.min(), 0)
        depth = min(depth, next(least for least in (10, 12, 16) if frame.max() < 2**least))
    if colours.startswith("YBR_FULL"):
        frame = cv2.cvtColor(frame[..., [0, 2, 1]], cv2.COLOR_YCrCb2RGB)
    values = frame / (2**depth - 1)
    return 1 - values if colours == "MONOCHROME1" else values


def float_dicom(path: Path) -> list[Array]:
    """GDCM reads no float pixels. They are the file's last element, and lie within 0 to 1."""
    data = path.read_bytes()
    values = np.frombuffer(data, "<f4", offset=data.rindex(b"\xe0\x7f\x08\x00") + 12)
    side = int(np.sqrt(values.size))
    return [values.reshape(side, side, 1)]


def reference(path: Path) -> list[Array]:
    path = path.with_name(TWINS.get(path.name, path.name))
    # FFmpeg doesn't put a grid of tiles together.
    if path.suffix in (".avif", ".heif", ".heic") and path.name != "arrow.heic":
        return by_ffmpeg(path)
    if path.suffix != ".dcm":
        return [np.minimum(each * UNDECLARED.get(path.name, 1), 1) for each in converted(path)]
    return float_dicom(path) if "float" in path.name else by_gdcm(path)


def difference(frame: Frame, expected: Array) -> float:
    """The mean difference in what shows, or in alpha, whichever is greater."""
    if expected.shape[:2] != (frame.height, frame.width):
        return np.inf
    white = 2**frame.depth - 1
    opacity = expected[..., 3:] if expected.shape[2] == 4 else 1
    alpha = 1 if frame.alpha is None else np.atleast_3d(frame.alpha) / white
    colour = np.abs(np.atleast_3d(frame.pixels) / white - expected[..., :3]) * opacity
    weights = [0.299, 0.587, 0.114] if expected.shape[2] > 1 else [1]
    luma = np.abs(frame.luma / 255 - expected[..., :3] @ weights)[..., None] * opacity
    # Luma is rounded to 8 bits, and the reference isn't.
    return 255 * max(colour.mean(), luma.mean() - 0.5 / 255, np.abs(alpha - opacity).mean())


def main() -> int:
    results = defaultdict(list)
    for path in sorted(FOLDER.glob("*/*.*")):
        if path.suffix == ".txt":
            continue
        try:
            with open_path(path) as media:
                frames = [frame for _, _, frame in media.frames()]
        except EvenblurError as error:
            print(f"{path}: {error.status}, {error}")
            continue
        expected = reference(path)
        worst = max(map(difference, frames, expected))
        if worst > MEAN_TOLERANCE or len(frames) != len(expected):
            print(f"{path}: off by {worst:.2f}, {len(frames)} frames against {len(expected)}")
            worst = np.inf
        results[path.parent.name].append(worst)
    for name, found in results.items():
        agree = [each for each in found if each <= MEAN_TOLERANCE]
        print(
            f"{name:17} {len(agree):3} of {len(found):3} agree, worst {max(agree, default=0):.2f}"
        )
    return any(np.inf in found for found in results.values())


if __name__ == "__main__":
    sys.exit(main())
