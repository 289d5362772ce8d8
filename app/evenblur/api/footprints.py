"""How much memory each operation takes at its peak; `benchmarks/memory.py` checks these."""

from dataclasses import dataclass

from evenblur.media.reader import Media

# Bytes a pixel for decoders that hold several RGBA canvases.
_CANVASES = {"WebP": 12, "GIF": 12}


@dataclass(frozen=True)
class Footprint:
    """`copies` of the decoded picture, and `extra` bytes for each pixel."""

    copies: float
    extra: float

    def of(self, media: Media) -> int:
        each = self.copies * media.bytes_per_pixel + self.extra + _CANVASES.get(media.format, 0)
        return int(media.width * media.height * each)


SCORE = Footprint(3, 3)
PICTURE = Footprint(4, 2)
MASK = Footprint(4, 3)
EQUALIZE = Footprint(4, 3)
TEXTURE = Footprint(5, 0.5)
# A video decoder also keeps up to 16 reference frames, at 1.5 bytes a pixel.
FRAMES = Footprint(3, 27)
