"""A picture inside a TIFF or DICOM file has a size of its own, by which its decoder allocates."""

import io

from evenblur.media import jpeg
from evenblur.media.media import damaged

SLACK = 2  # writers pad an embedded picture to whole blocks


def check_embedded(data: bytes, declared_pixels: int, format: str) -> None:
    """Refuse, from its header alone, a picture much larger than its wrapper says."""
    if data.startswith(b"\xff\xd8"):
        header = jpeg.read_header(io.BytesIO(data))
        width, height = header.width, header.height
    else:
        from PIL import Image

        width, height = Image.open(io.BytesIO(data), formats=["JPEG2000", "PNG", "WEBP"]).size
    if width * height > SLACK * declared_pixels:
        raise damaged(format, "contradicts its own size")
