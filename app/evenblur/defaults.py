"""Choices and defaults that HTTP and the command line share. Imports nothing slow."""

from typing import Final, Literal

Kind = Literal["area", "sigma", "texture", "mask", "profile"]
AreaMode = Literal["auto", "full"]
MeasureName = Literal["sigma", "marziliano", "crete", "contrast", "laplacian"]
Method = Literal["iterative", "exact"]
ImageFormat = Literal["png", "tiff", "jpeg"]
RegionChoice = Literal["all", "sharp"]
DescriptorName = Literal["multiscale", "mrlbp", "elbp", "mfs", "ecm", "lpq"]
Fault = Literal["obscured", "no-scene", "dark", "overexposed"]  # spoils a picture, however sharp
MaskOutput = Literal["mask", "probability", "overlay", "blackout", "valid", "regions"]

AREA: Final = "auto"
FORMAT: Final = "png"
PROFILE: Final = "medium"
AREA_MODEL: Final = "default"
SIGMA_MODEL: Final = "default"
TEXTURE_MODEL: Final = "materials"
DESCRIPTOR: Final = "multiscale"
REGION: Final = "all"
MASK_MODEL: Final = "default"
VIEWING_DIAGONAL: Final = 1500  # pixels; a larger photo is judged as if reduced to this
FIELD_DIAGONAL: Final = 640  # pixels; a scope's field of view is judged as if resized to this
MAX_BLUR: Final = 1.7  # pixels
MIN_SHARP_FRACTION: Final = 0.5
MIN_CONFIDENCE: Final = 0.5
BEST_FRAMES: Final = 5
MIN_GAP: Final = 1.0  # seconds
