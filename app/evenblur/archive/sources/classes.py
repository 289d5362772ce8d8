"""The kinds of DICOM instance that are fetched from an archive by default."""

from evenblur.archive.item import OTHER_CLASS, ItemProblem, skipped

VL_ENDOSCOPIC = "1.2.840.10008.5.1.4.1.1.77.1.1"
VIDEO_ENDOSCOPIC = f"{VL_ENDOSCOPIC}.1"
VL_PHOTOGRAPHIC = "1.2.840.10008.5.1.4.1.1.77.1.4"
VIDEO_PHOTOGRAPHIC = f"{VL_PHOTOGRAPHIC}.1"
SECONDARY_CAPTURE = "1.2.840.10008.5.1.4.1.1.7"
MULTI_FRAME_CAPTURES = {f"{SECONDARY_CAPTURE}.{kind}" for kind in (1, 2, 3, 4)}

MOVING = {VIDEO_ENDOSCOPIC, VIDEO_PHOTOGRAPHIC, *MULTI_FRAME_CAPTURES}
WANTED = {VL_ENDOSCOPIC, VIDEO_ENDOSCOPIC, SECONDARY_CAPTURE, *MULTI_FRAME_CAPTURES}
# Some endoscopes store these, and so does any camera. The modality tells them apart.
PHOTOGRAPHIC = {VL_PHOTOGRAPHIC, VIDEO_PHOTOGRAPHIC}
ENDOSCOPY = "ES"


def screen_class(sop_class: str | None, modality: str | None) -> ItemProblem | None:
    """An instance is fetched if the archive doesn't state enough to rule it out."""
    if not sop_class or sop_class in WANTED:
        return None
    if sop_class in PHOTOGRAPHIC and (modality or ENDOSCOPY) == ENDOSCOPY:
        return None
    detail = f"Its class, {sop_class[:64]}, is not endoscopic. Use --all-classes to score it."
    return skipped(OTHER_CLASS, detail)
