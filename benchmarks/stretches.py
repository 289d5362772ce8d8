"""How well a real video's stretches cover its retakes: `python -m benchmarks.stretches [CLIP]`.

The clip is one of `scopes/test`, some of whose frames are graded.
"""

import csv
import sys

from benchmarks.scopes import TEST, Figures, library
from evenblur.files import open_path
from evenblur.operations.frames import Summary, score_frames
from evenblur.operations.options import FramesOptions


def coverage(clip: str = "clips/colonoscopy.mp4") -> Figures:
    """The share of each label's frames that lie in a stretch, and that are unusable themselves."""
    with open_path(TEST / clip) as media:
        *lines, summary = score_frames(media, library(), FramesOptions(measures=("sigma",)))
    assert isinstance(summary, Summary)
    spans = [range(each.first_frame, each.last_frame + 1) for each in summary.stretches]
    rows = csv.DictReader((TEST / "grades.csv").read_text().splitlines())
    labels = {int(row["frame"]): row["label"] for row in rows if row["file"] == clip}
    figures: Figures = {"stretches": len(spans)}
    for label in ("retake", "keep"):
        frames = [frame for frame in labels if labels[frame] == label]
        figures[f"{label}s"] = len(frames)
        if frames:
            covered = sum(any(frame in span for span in spans) for frame in frames)
            unusable = sum(not lines[frame].usable for frame in frames)
            figures[f"{label}s in a stretch"] = covered / len(frames)
            figures[f"{label}s unusable by themselves"] = unusable / len(frames)
    return figures


if __name__ == "__main__":
    for figure, value in coverage(*sys.argv[1:]).items():
        print(f"{figure}: {value:.3g}")
