"""Choosing a video's sharpest frames, spread out in time."""

from bisect import bisect, insort
from collections.abc import Iterable
from typing import NamedTuple

# Times are rounded, so frames exactly `min_gap` apart may seem a little closer.
TIME_TOLERANCE = 1e-5  # seconds
FIRST_PRUNING = 256  # candidates


class Candidate(NamedTuple):
    """A usable frame. Candidates sort sharpest first, and the earlier of equals first."""

    blur: float
    frame: int
    time: float | None


def pick_best(candidates: Iterable[Candidate], count: int, min_gap: float) -> list[Candidate]:
    """The sharpest, then the sharpest `min_gap` seconds or more from it, and so on.

    Frames with no time, such as a TIFF's pages, need no gap.
    """
    picked: list[Candidate] = []
    times: list[float] = []
    for candidate in sorted(candidates):
        if len(picked) == count:
            break
        if (time := candidate.time) is not None:
            place = bisect(times, time)
            neighbours = times[max(place - 1, 0) : place + 1]
            if any(abs(time - other) < min_gap - TIME_TOLERANCE for other in neighbours):
                continue
            insort(times, time)
        picked.append(candidate)
    return picked


class Shortlist:
    """Gives what `pick_best` would of all the frames, while it keeps only those in the running."""

    def __init__(self, count: int, min_gap: float) -> None:
        self._count, self._min_gap = count, min_gap
        self._candidates: list[Candidate] = []
        self._room = FIRST_PRUNING

    def add(self, candidate: Candidate) -> None:
        self._candidates.append(candidate)
        if len(self._candidates) > self._room:
            self._prune()

    def best(self) -> list[Candidate]:
        return pick_best(self._candidates, self._count, self._min_gap)

    def _prune(self) -> None:
        # A pick rules out at most two frames of a spaced set. So with twice as many spaced frames
        # as are wanted, nothing blurrier than all of them can be picked, whatever comes later.
        enough = 2 * self._count + 1
        spaced = pick_best(self._candidates, enough, self._min_gap)
        if len(spaced) == enough:
            self._candidates = [each for each in self._candidates if each <= spaced[-1]]
        self._room = max(FIRST_PRUNING, 2 * len(self._candidates))
