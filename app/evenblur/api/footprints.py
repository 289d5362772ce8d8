"""How much memory each operation takes at its peak; `benchmarks/memory.py` checks these."""

from dataclasses import dataclass

from evenblur.media.reader import Media


@dataclass(frozen=True)
class Footprint:
    """`copies` of the decoded picture, and `extra` bytes for each pixel."""

    copies: float
    extra: float

    def of(self, media: Media) -> int:
        each = self.copies * media.bytes_per_pixel + self.extra + media.decoder_bytes_per_pixel
        return int(media.width * media.height * each)


SCORE = Footprint(3, 3)
PICTURE = Footprint(4, 2)
MASK = Footprint(4, 3)
EQUALIZE = Footprint(4, 3)
TEXTURE = Footprint(5, 0.5)
# What a sequence keeps while it waits for its next turn: the decoder, and the last frame.
BETWEEN_TURNS = Footprint(1, 0)
