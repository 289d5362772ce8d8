import math

import numpy as np
import pytest

from evenblur.archive.result import Result, judge_video
from evenblur.operations.frames import RECORD
from evenblur.operations.options import FramesOptions

# A frame's blur, the least `max_blur` that it passes, and its reasons if blurry and otherwise.
CLEAR = (0.8, 0.8, "defocus", "")
DEFOCUS = (3.0, 3.0, "defocus", "")
SMOKE = (0.5, math.inf, "obscured", "obscured")
FLAT = (math.nan, math.inf, "flat", "flat")


@pytest.mark.parametrize(
    ("frames", "shown", "verdict", "reason"),
    [
        ([CLEAR] * 8 + [DEFOCUS] * 7 + [SMOKE] * 5, DEFOCUS, "blurry", "defocus"),
        ([CLEAR] * 8 + [DEFOCUS] * 5 + [SMOKE] * 7, SMOKE, "sharp", "obscured"),
        ([CLEAR] * 5 + [SMOKE] * 5, CLEAR, "sharp", None),
        ([CLEAR] * 2 + [FLAT] * 3, FLAT, "undetermined", "flat"),
    ],
)
def test_a_videos_verdict_reason_and_shown_frame_agree(frames, shown, verdict, reason):
    records = np.array([(index, index, *frame, 0) for index, frame in enumerate(frames)], RECORD)
    observed = Result("scored", frames=len(frames), frame_records=records.tobytes())
    video = judge_video(observed, FramesOptions(max_blur=1.7))
    assert (video.verdict, video.reason, frames[video.median_frame]) == (verdict, reason, shown)
    assert video.blur == (None if shown is FLAT else shown[0])
