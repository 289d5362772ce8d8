"""Files of every format that we read, made from RGB pixels. `SAMPLES` names them all."""

import io
import struct
import zlib
from fractions import Fraction
from functools import partial

import av
import cv2
import imagecodecs
import numpy as np
import tifffile
from PIL import Image
from pydicom import Dataset, FileMetaDataset, dcmwrite, uid
from pydicom.encaps import encapsulate

from tests.pictures import encoded, grey

PATIENT_NAME = "Zebulon^Quixote"
PATIENT_ID = "PID-7741903"
DEVICE_MODEL = "Scope 9000"
VIDEO_SYNTAXES = {"mpeg2video": uid.MPEG2MPML, "libx264": uid.MPEG4HP41, "libx265": uid.HEVCMP51}
CODEC_OPTIONS = {
    "libx264": {"crf": "14", "preset": "veryfast"},
    "libx265": {"crf": "14", "preset": "ultrafast", "x265-params": "log-level=none:pools=none"},
}
HIGH_QUALITY = {"qmin": "2", "qmax": "2"}


def deepened(pixels, depth):
    return np.rint(pixels * ((2**depth - 1) / 255)).astype(np.uint16)


def with_alpha(pixels, alpha=255):
    return np.dstack([pixels, np.broadcast_to(alpha, pixels.shape[:2]).astype(pixels.dtype)])


def pillow(pixels, format, mode=None, *, more=(), orientation=None, **options):
    """`more` are further frames."""
    first, *rest = (_converted(Image.fromarray(each), mode) for each in (pixels, *more))
    if orientation:
        options["exif"] = exif = Image.Exif()
        exif[274] = orientation
    if rest:
        options |= {"save_all": True, "append_images": rest}
    file = io.BytesIO()
    first.save(file, format, **options)
    return file.getvalue()


def _converted(image, mode):
    return image.quantize() if mode == "P" else image.convert(mode or image.mode)


def png_chunk(name, body):
    return struct.pack(">I", len(body)) + name + body + struct.pack(">I", zlib.crc32(name + body))


def png_with_sbit(samples, depth):
    data = encoded(samples)
    return (
        data[:33] + png_chunk(b"sBIT", bytes([depth] * np.atleast_3d(samples).shape[2])) + data[33:]
    )


def bmp_bit_fields(pixels):
    """Red, green and blue where few writers put them."""
    words = (pixels[::-1].astype("<u4") << np.array([24, 4, 16], "<u4")).sum(axis=2, dtype="<u4")
    header = struct.pack("<IiiHHII16x", 40, *pixels.shape[1::-1], 1, 32, 3, words.nbytes)
    masks = struct.pack("<3I", 0xFF << 24, 0xFF << 4, 0xFF << 16)
    return struct.pack("<2sI4xI", b"BM", 66 + words.nbytes, 66) + header + masks + words.tobytes()


def tiff(*pages, **options):
    file = io.BytesIO()
    with tifffile.TiffWriter(file) as writer:
        for page in pages:
            writer.write(page, metadata=None, **options)
    return file.getvalue()


def video(
    frames,
    container="mp4",
    codec="libx264",
    *,
    rate=25,
    pixel_format="yuv420p",
    colour_space=None,
    full_range=False,
    rotation=0,
    mirrored=False,
    pixel_shape=None,
    **options,
):
    """`frames` is any iterable of RGB pictures; `options` go to the encoder."""
    file = io.BytesIO()
    with av.open(file, "w", format=container) as output:
        stream = None
        for number, pixels in enumerate(frames):
            picture = av.VideoFrame.from_ndarray(pixels, "rgb24").reformat(
                format=pixel_format,
                dst_colorspace=colour_space,
                dst_color_range="JPEG" if full_range else "MPEG",
                threads=1,
            )
            if stream is None:
                options = CODEC_OPTIONS.get(codec, HIGH_QUALITY) | options
                stream = _add_stream(output, codec, rate, picture, options)
                if rotation or mirrored:
                    stream.set_display_rotation(rotation, hflip=mirrored)
                if pixel_shape:
                    stream.codec_context.sample_aspect_ratio = pixel_shape
            picture.pts, picture.time_base = number, 1 / Fraction(rate)
            output.mux(stream.encode(picture))
        output.mux(stream.encode())
    return file.getvalue()


def _add_stream(output, codec, rate, picture, options):
    stream = output.add_stream(codec, rate, {name: str(value) for name, value in options.items()})
    encoder = stream.codec_context
    encoder.width, encoder.height = picture.width, picture.height
    encoder.pix_fmt, encoder.color_range = picture.format.name, picture.color_range
    encoder.thread_count = 1
    if picture.colorspace:
        encoder.colorspace = picture.colorspace
    return stream


def index_first(mp4):
    """An MP4 as it is saved for streaming, which can be played though its end is missing."""
    boxes, start = {}, 0
    while start < len(mp4):
        size, name = struct.unpack_from(">I4s", mp4, start)
        boxes[name] = bytearray(mp4[start : start + size])
        start += size
    index = boxes.pop(b"moov")
    table = index.index(b"stco") + 8
    offsets = np.frombuffer(index, ">u4", int.from_bytes(index[table : table + 4]), table + 4)
    offsets += len(index)
    return b"".join([boxes.pop(b"ftyp"), index, *boxes.values()])


def dicom(pixels, syntax=uid.ExplicitVRLittleEndian, *, data=None, preamble=True, **elements):
    """A VL Endoscopic Image that describes `pixels`, and holds them or else `data`.

    `elements` add to the data set or override it. UIDs are new unless they are given.
    """
    bits = 8 * pixels.itemsize
    dataset = Dataset()
    dataset.update(
        {
            "SOPClassUID": uid.VLEndoscopicImageStorage,
            "SOPInstanceUID": uid.generate_uid(),
            "SeriesInstanceUID": uid.generate_uid(),
            "StudyInstanceUID": uid.generate_uid(),
            "StudyDate": "20240131",
            "Modality": "ES",
            "ManufacturerModelName": DEVICE_MODEL,
            "PatientName": PATIENT_NAME,
            "PatientID": PATIENT_ID,
            "Rows": pixels.shape[0],
            "Columns": pixels.shape[1],
            "SamplesPerPixel": 3 if pixels.ndim == 3 else 1,
            "PhotometricInterpretation": "RGB" if pixels.ndim == 3 else "MONOCHROME2",
            "BitsAllocated": bits,
            "BitsStored": bits,
            "HighBit": elements.get("BitsStored", bits) - 1,
            "PixelRepresentation": int(pixels.dtype.kind == "i"),
            **({"PlanarConfiguration": 0} if pixels.ndim == 3 else {}),
            **elements,
        }
    )
    dataset.add_new("PixelData", "OW" if bits > 8 else "OB", data or pixels.tobytes())
    dataset.file_meta = FileMetaDataset()
    dataset.file_meta.TransferSyntaxUID = syntax
    file = io.BytesIO()
    dcmwrite(file, dataset, enforce_file_format=True)
    return file.getvalue()[0 if preamble else 132 :]


def dicom_compressed(frames, syntax, compress, *, fragments=1, **elements):
    data = encapsulate([compress(each) for each in frames], fragments, has_bot=False)
    return dicom(frames[0], syntax, data=data, NumberOfFrames=len(frames), **elements)


def dicom_still(pixels, **elements):
    """What endoscopes store: baseline JPEG."""
    elements = {"PhotometricInterpretation": "YBR_FULL_422", **elements}
    compress = partial(pillow, format="JPEG", quality=95, subsampling="4:2:2")
    return dicom_compressed([pixels], uid.JPEGBaseline8Bit, compress, **elements)


def dicom_video(frames, codec="libx264", container="mpegts", *, fragments=1, **elements):
    """A Video Endoscopic Image at 25 frames a second."""
    elements = {
        "SOPClassUID": uid.VideoEndoscopicImageStorage,
        "PhotometricInterpretation": "YBR_PARTIAL_420",
        "NumberOfFrames": len(frames),
        "FrameTime": 40,
        "CineRate": 25,
        **elements,
    }
    data = encapsulate([video(frames, container, codec)], fragments, has_bot=False)
    return dicom(frames[0], VIDEO_SYNTAXES[codec], data=data, **elements)


def dicom_ycbcr(pixels, *, halved=False):
    samples = cv2.cvtColor(pixels, cv2.COLOR_RGB2YCrCb)[..., [0, 2, 1]]
    if not halved:
        return dicom(samples, PhotometricInterpretation="YBR_FULL")
    pairs = samples.reshape(-1, 6)[:, [0, 3, 1, 2]]
    return dicom(samples, data=pairs.tobytes(), PhotometricInterpretation="YBR_FULL_422")


def dicom_palette(pixels):
    image = Image.fromarray(pixels).quantize()
    palette = np.resize(np.array(image.getpalette(), "<u2") * 257, (256, 3))
    tables = {}
    for colour, table in zip(("Red", "Green", "Blue"), palette.T, strict=True):
        tables[f"{colour}PaletteColorLookupTableDescriptor"] = [256, 0, 16]
        tables[f"{colour}PaletteColorLookupTableData"] = table.tobytes()
    return dicom(np.array(image), PhotometricInterpretation="PALETTE COLOR", **tables)


def run_lengths(pixels):
    """DICOM's RLE: a table of offsets, then each byte plane, packed."""
    planes = np.atleast_3d(pixels).astype(pixels.dtype.newbyteorder(">")).view(np.uint8)
    segments = [imagecodecs.packbits_encode(each.tobytes()) for each in np.moveaxis(planes, 2, 0)]
    segments = [segment + b"\0" * (len(segment) % 2) for segment in segments]
    offsets = np.cumsum([64, *map(len, segments[:-1])])
    return struct.pack(f"<{len(offsets) + 1}I", len(offsets), *offsets).ljust(64, b"\0") + b"".join(
        segments
    )


def heic(pixels, depth=8):
    """pi-heif only decodes, so this wraps one frame of x265's in the fewest boxes that will do."""
    pixel_format = "yuv420p10le" if depth > 8 else "yuv420p"
    mp4 = video(
        [pixels], codec="libx265", pixel_format=pixel_format, full_range=True, tune="zerolatency"
    )

    def box(name, *parts):
        return struct.pack(">I4s", 8 + sum(map(len, parts)), name) + b"".join(parts)

    def copied(name):
        start = mp4.rindex(name) - 4
        return mp4[start : start + int.from_bytes(mp4[start : start + 4])]

    def head(data_start):
        size = box(b"ispe", struct.pack(">4xII", pixels.shape[1], pixels.shape[0]))
        links = box(b"ipma", struct.pack(">4xIHBBB", 1, 1, 2, 0x81, 2))
        return box(b"ftyp", b"heic\0\0\0\0mif1heic") + box(
            b"meta",
            bytes(4),
            box(b"hdlr", struct.pack("8x4s13x", b"pict")),
            box(b"pitm", struct.pack(">4xH", 1)),
            box(b"iloc", struct.pack(">4xBxHH2xHII", 0x44, 1, 1, 1, data_start, len(data) - 8)),
            box(b"iinf", struct.pack(">4xH", 1), box(b"infe", b"\2\0\0\0\0\1\0\0hvc1\0")),
            box(b"iprp", box(b"ipco", copied(b"hvcC"), size), links),
        )

    data = copied(b"mdat")
    return head(len(head(0)) + 8) + data


def _clip(pixels):
    """The picture, and then the same, drifting."""
    return [np.roll(pixels, 2 * step, axis=1) for step in range(6)]


def _lossless_jpeg(pixels):
    spaces = {"colorspace": "RGB", "outcolorspace": "RGB"} if pixels.ndim == 3 else {}
    return imagecodecs.jpeg8_encode(
        pixels, lossless=True, bitspersample=8 * pixels.itemsize, **spaces
    )


def _jpeg_12_bits(pixels):
    return imagecodecs.jpeg8_encode(pixels, 97, bitspersample=12)


_jpeg_2000 = partial(imagecodecs.jpeg2k_encode, codecformat="J2K")

# Each takes RGB pixels of even size, and gives a file whose first frame shows them.
LOSSLESS = {
    "png": encoded,
    "png-grey": lambda pixels: encoded(grey(pixels)),
    "png-alpha": lambda pixels: encoded(with_alpha(pixels)),
    "png-16": lambda pixels: encoded(deepened(pixels, 16)),
    "png-12-in-16": lambda pixels: encoded(deepened(pixels, 12)),
    "png-10-in-16": lambda pixels: encoded(with_alpha(deepened(pixels, 10), 65535)),
    "png-sbit": lambda pixels: png_with_sbit(deepened(pixels, 16), 10),
    "png-sbit-unstretched": lambda pixels: png_with_sbit(deepened(pixels, 14), 14),
    "png-animated": lambda pixels: pillow(pixels, "PNG", more=_clip(pixels)[1:3]),
    "tiff": tiff,
    "tiff-lzw": lambda pixels: tiff(pixels, compression="lzw", predictor=True),
    "tiff-packbits": lambda pixels: tiff(pixels, compression="packbits"),
    "tiff-tiled": lambda pixels: tiff(pixels, compression="zlib", tile=(32, 32)),
    "tiff-planar": lambda pixels: tiff(np.moveaxis(pixels, 2, 0), photometric="rgb"),
    "tiff-16-big-endian": lambda pixels: pillow(deepened(grey(pixels), 16).astype(">u2"), "TIFF"),
    "tiff-12-in-16": lambda pixels: tiff(deepened(pixels, 12)),
    "tiff-float": lambda pixels: tiff(pixels / np.float32(255), photometric="rgb"),
    "tiff-float-255": lambda pixels: tiff(grey(pixels).astype(np.float64)),
    "tiff-white-is-zero": lambda pixels: tiff(~grey(pixels), photometric="miniswhite"),
    "tiff-cmyk": lambda pixels: pillow(pixels, "TIFF", "CMYK"),
    "tiff-alpha": lambda pixels: encoded(with_alpha(pixels), ".tiff"),
    "tiff-pages": lambda pixels: tiff(*_clip(pixels)[:3]),
    "bmp": lambda pixels: pillow(pixels, "BMP"),
    "bmp-bit-fields": bmp_bit_fields,
    "webp-lossless": lambda pixels: pillow(pixels, "WEBP", lossless=True),
    "dicom": dicom,
    "dicom-implicit": lambda pixels: dicom(pixels, uid.ImplicitVRLittleEndian),
    "dicom-no-preamble": lambda pixels: dicom(pixels, preamble=False),
    "dicom-deflated": lambda pixels: dicom(pixels, uid.DeflatedExplicitVRLittleEndian),
    "dicom-planar": lambda pixels: dicom(
        pixels, data=np.moveaxis(pixels, 2, 0).tobytes(), PlanarConfiguration=1
    ),
    "dicom-ybr": dicom_ycbcr,
    "dicom-ybr-422": partial(dicom_ycbcr, halved=True),
    "dicom-monochrome1": lambda pixels: dicom(
        deepened(~grey(pixels), 12), BitsStored=12, PhotometricInterpretation="MONOCHROME1"
    ),
    "dicom-big-endian": lambda pixels: dicom(
        deepened(grey(pixels), 10).astype(">u2"), uid.ExplicitVRBigEndian, BitsStored=10
    ),
    "dicom-frames": lambda pixels: dicom(
        pixels, data=np.stack(_clip(pixels)[:3]).tobytes(), NumberOfFrames=3, FrameTime=40
    ),
    "dicom-rle": lambda pixels: dicom_compressed([pixels], uid.RLELossless, run_lengths),
    "dicom-rle-16": lambda pixels: dicom_compressed(
        [deepened(pixels, 16)], uid.RLELossless, run_lengths
    ),
    "dicom-jpeg-lossless": lambda pixels: dicom_compressed(
        [pixels], uid.JPEGLosslessSV1, _lossless_jpeg
    ),
    "dicom-jpeg-ls": lambda pixels: dicom_compressed(
        _clip(pixels)[:2], uid.JPEGLSLossless, imagecodecs.jpegls_encode, fragments=3
    ),
    "dicom-jpeg-2000": lambda pixels: dicom_compressed(
        [pixels], uid.JPEG2000Lossless, _jpeg_2000, PhotometricInterpretation="YBR_RCT"
    ),
}
LOSSY = {
    "jpeg": lambda pixels: pillow(pixels, "JPEG", quality=95),
    "jpeg-grey": lambda pixels: pillow(pixels, "JPEG", "L", quality=95),
    "jpeg-progressive": lambda pixels: pillow(pixels, "JPEG", quality=95, progressive=True),
    "jpeg-cmyk": lambda pixels: pillow(pixels, "JPEG", "CMYK", quality=95),
    "jpeg-rgb": lambda pixels: pillow(pixels, "JPEG", quality=95, keep_rgb=True),
    "jpeg-turned": lambda pixels: pillow(np.rot90(pixels), "JPEG", quality=95, orientation=6),
    "jpeg-12": lambda pixels: _jpeg_12_bits(deepened(pixels, 12)),
    "png-palette": lambda pixels: pillow(pixels, "PNG", "P"),
    "tiff-jpeg": lambda pixels: tiff(pixels, compression="jpeg", compressionargs={"level": 95}),
    "tiff-palette": lambda pixels: pillow(pixels, "TIFF", "P"),
    "tiff-lab": lambda pixels: pillow(pixels, "TIFF", "LAB"),
    "gif": lambda pixels: pillow(pixels, "GIF", more=_clip(pixels)[1:3]),
    "webp": lambda pixels: pillow(pixels, "WEBP", quality=95),
    "avif": lambda pixels: pillow(pixels, "AVIF", quality=95, speed=10),
    "avif-10": lambda pixels: imagecodecs.avif_encode(
        deepened(pixels, 10), 95, speed=10, bitspersample=10
    ),
    "heic": heic,
    "heic-10": partial(heic, depth=10),
    "dicom-palette": dicom_palette,
    "dicom-jpeg": dicom_still,
    "dicom-jpeg-12": lambda pixels: dicom_compressed(
        [deepened(grey(pixels), 12)], uid.JPEGExtended12Bit, _jpeg_12_bits, BitsStored=12
    ),
}
VIDEOS = {
    "mp4": lambda pixels: video(_clip(pixels)),
    "mp4-index-first": lambda pixels: index_first(video(_clip(pixels))),
    "mp4-rec709": lambda pixels: video(_clip(pixels), colour_space="ITU709"),
    "mp4-full-range": lambda pixels: video(_clip(pixels), full_range=True),
    "mp4-interlaced": lambda pixels: video(_clip(pixels), flags="+ildct+ilme"),
    "mp4-turned": lambda pixels: video(
        [np.rot90(each).copy() for each in _clip(pixels)], rotation=-90
    ),
    "mov-hevc-10": lambda pixels: video(
        _clip(pixels), "mov", "libx265", pixel_format="yuv420p10le", colour_space="ITU709"
    ),
    "avi-mjpeg": lambda pixels: video(_clip(pixels), "avi", "mjpeg", full_range=True),
    "avi-mpeg4": lambda pixels: video(_clip(pixels), "avi", "mpeg4", bf=2),
    "avi-raw": lambda pixels: video(_clip(pixels), "avi", "rawvideo", pixel_format="yuyv422"),
    "mkv": lambda pixels: video(_clip(pixels), "matroska"),
    "ts": lambda pixels: video(_clip(pixels), "mpegts"),
    "ts-mpeg2": lambda pixels: video(_clip(pixels), "mpegts", "mpeg2video", bf=2),
    "dicom-mpeg2": lambda pixels: dicom_video(_clip(pixels), "mpeg2video", "mpeg2video"),
    "dicom-mpeg2-program": lambda pixels: dicom_video(_clip(pixels), "mpeg2video", "vob"),
    "dicom-h264": lambda pixels: dicom_video(_clip(pixels), fragments=3),
    "dicom-h264-bare": lambda pixels: dicom_video(_clip(pixels), container="h264"),
    "dicom-hevc": lambda pixels: dicom_video(_clip(pixels), "libx265", "mp4"),
}
SAMPLES = LOSSLESS | LOSSY | VIDEOS
