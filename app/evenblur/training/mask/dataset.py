"""Folders of pictures and their masks: `DIR/images/` and `DIR/masks/`, white where blurry."""

import zlib
from dataclasses import dataclass
from pathlib import Path

from evenblur.arrays import Flags
from evenblur.errors import DataSetError
from evenblur.files import find_pictures, read_frame
from evenblur.media.frame import Frame


@dataclass(frozen=True)
class Pair:
    image: Path
    mask: Path
    group: str  # the picture's first folder, or else its name; validation never splits a group

    def read(self) -> tuple[Frame, Flags]:
        """The picture, and where it is blurry. A mask may hold 0 and 255, or 0 and 1."""
        frame, mask = read_frame(self.image), read_frame(self.mask)
        if (mask.width, mask.height) != (frame.width, frame.height):
            raise DataSetError(
                f"{self.mask} is {mask.width}×{mask.height}, but its picture is "
                f"{frame.width}×{frame.height}. Give them one size."
            )
        return frame, (mask.luma == 1 if mask.luma.max() == 1 else mask.luma > 127)

    def fingerprint(self) -> str:
        return f"{zlib.crc32(self.image.read_bytes()):08x}"


def find_pairs(folder: Path) -> list[Pair]:
    """Each picture with the mask of the same name, whatever their suffixes."""
    images, masks = folder / "images", folder / "masks"
    if not (images.is_dir() and masks.is_dir()):
        raise DataSetError(f"{folder} must hold the folders images/ and masks/.")
    by_name = {path.relative_to(masks).with_suffix(""): path for path in find_pictures(masks)}
    pairs = []
    for path in find_pictures(images):
        name = path.relative_to(images).with_suffix("")
        if name not in by_name:
            raise DataSetError(f"{path} has no mask. Add one such as {masks / name}.png.")
        pairs.append(Pair(path, by_name[name], name.parts[0]))
    if not pairs:
        raise DataSetError(f"There are no pictures in {images}.")
    return pairs
