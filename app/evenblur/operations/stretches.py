"""Dividing a video into usable and unusable stretches, without regard to flickers."""

from collections.abc import Sequence
from itertools import accumulate, groupby

# A glint, a twitch or a poor key frame passes in less, and a viewer loses nothing by it.
FLICKER = 0.5  # seconds
TOLERANCE = 1e-4  # seconds, for times that are rounded


def find_stretches(unusable: Sequence[bool], durations: Sequence[float]) -> list[list[int]]:
    """The positions of the unusable frames in each unusable stretch. `durations` are in seconds.

    This is the division that puts the least time on the wrong side, when each boundary also costs
    half a `FLICKER`. So a shorter run neither makes a stretch nor splits one, a longer run keeps
    its exact ends, and where good and bad frames alternate the majority decides.
    """
    boundary = FLICKER / 2
    votes = (time if bad else -time for bad, time in zip(unusable, durations, strict=True))
    # Viterbi's algorithm, for two states. A lead is how much cheaper it is to call a frame
    # unusable, given the frames up to it. Only a lead that pays for a boundary is decisive.
    leads = list(accumulate(votes, lambda lead, vote: max(-boundary, min(lead, boundary)) + vote))
    inside = [lead > 0 for lead in leads]
    for place in reversed(range(len(leads) - 1)):
        if abs(leads[place]) < boundary - TOLERANCE:
            inside[place] = inside[place + 1]
    runs = (run for is_inside, run in groupby(range(len(leads)), inside.__getitem__) if is_inside)
    return [[place for place in run if unusable[place]] for run in runs]
