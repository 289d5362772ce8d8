"""Finding how much blur brings a measure to its threshold, in few tries.

Measures follow roughly a power of the total blur, so the search draws straight lines between tries
on log-log axes.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

from evenblur.blur.equalizer.kernels import PASS_VARIANCE
from evenblur.blur.measures import FALL_WITH_BLUR
from evenblur.defaults import MeasureName, Method

TOLERANCE = 0.03  # of the threshold
AIM = 0.025  # of the threshold; still within the tolerance once a reply rounds the figure
MAX_ADDED_SIGMA = 32  # pixels
MAX_PASSES = int(MAX_ADDED_SIGMA**2 / PASS_VARIANCE)
FIRST_PASSES = 2
GROWTH = math.log(6)  # the longest stride past all earlier tries
FINEST = 0.01  # the least distance between tries that is worth halving
LEAST_MEASURE = 1e-6  # stands for 0, which has no logarithm

Tries = dict[float, float]  # passes, in rising order: gap


@dataclass(frozen=True)
class Target:
    measure: MeasureName
    threshold: float
    method: Method

    def gap(self, value: float | None) -> float:
        """How far past the threshold a value is, as a log ratio: negative while it is sharper."""
        if value is None:
            return -math.inf
        ratio = math.log(max(value, LEAST_MEASURE) / self.threshold)
        return -ratio if self.measure in FALL_WITH_BLUR else ratio

    def lands(self, value: float | None, tolerance: float = TOLERANCE) -> bool:
        if self.method == "iterative" or value is None:
            return False
        return abs(value - self.threshold) <= tolerance * self.threshold

    def is_met(self, value: float | None) -> bool:
        return self.gap(value) >= 0 or self.lands(value)


def search(
    measure_after: Callable[[float], float | None], before: float, target: Target
) -> float | None:
    """The passes that meet a target which `before` misses, or None if the measure stalls short.

    `iterative` gets the first whole number at the threshold. `exact` stops within the tolerance,
    or if the measure jumps over that band, just past the jump.
    """
    values: dict[float, float | None] = {0: before}
    passes: float | None = _by_variance(0, before, target) or FIRST_PASSES
    while passes is not None:
        value = values[passes] = measure_after(passes)
        if target.lands(value, AIM):
            return passes
        tries = {tried: target.gap(values[tried]) for tried in sorted(values)}
        second = _by_variance(passes, value, target) if len(values) == 2 else None
        passes = second or _next(tries, whole=target.method == "iterative")
    met = [tried for tried in tries if target.is_met(values[tried])]
    landed = [tried for tried in met if target.lands(values[tried])]
    return min(landed, key=lambda tried: abs(tries[tried])) if landed else min(met, default=None)


def _by_variance(passes: float, value: float | None, target: Target) -> float | None:
    """Variances add, so a σ that falls short says how much is missing. Other measures don't."""
    if target.measure != "sigma" or value is None or value >= target.threshold:
        return None
    further = passes + (target.threshold - value) * (target.threshold + value) / PASS_VARIANCE
    if further > MAX_PASSES:
        return None
    return math.ceil(further) if target.method == "iterative" else further


def _next(tries: Tries, *, whole: bool) -> float | None:
    """What to try next, or None when no try would tell more."""
    passes, gaps = list(tries), list(tries.values())
    if max(gaps) >= 0:
        return _close_in(tries, whole)
    still_rising = max(gaps[-2:]) > max(gaps[:-2], default=-math.inf)  # one dip may be noise
    if still_rising and passes[-1] < MAX_PASSES:
        return _stride_on(tries, whole)
    return _seek_peak(tries, whole)


def _close_in(tries: Tries, whole: bool) -> float | None:
    low, high = next((low, high) for low, high in pairwise(tries) if tries[high] >= 0)
    # Staying clear of both ends bounds the tries where the line is a poor guide.
    return _between(low, high, min(max(_crossing(tries, low, high), 0.05), 0.95), whole)


def _stride_on(tries: Tries, whole: bool) -> float:
    *_, previous, last = tries
    stride = GROWTH
    if tries[last] > tries[previous]:
        remaining = _distance(previous, last) * (_crossing(tries, previous, last) - 1)
        stride = min(max(remaining, FINEST), GROWTH)
    further = min((1 + last) * math.exp(stride) - 1, MAX_PASSES)
    return math.ceil(further) if whole else further


def _seek_peak(tries: Tries, whole: bool) -> float | None:
    """The measure has turned back. Its peak lies beside the best try, and may be high enough."""
    best = max(tries, key=tries.__getitem__)
    spans = [span for span in pairwise(tries) if best in span]
    drop = max(abs(tries[high] - tries[low]) for low, high in spans)
    if tries[best] + drop < 0:
        return None
    spans.sort(key=lambda span: -_distance(*span))
    return next(filter(None, (_between(low, high, 0.5, whole) for low, high in spans)), None)


def _distance(low: float, high: float) -> float:
    return math.log((1 + high) / (1 + low))


def _crossing(tries: Tries, low: float, high: float) -> float:
    """Where the line through two tries meets the threshold: 0 at `low`, 1 at `high`."""
    rise = tries[high] - tries[low]
    return -tries[low] / rise if 0 < rise < math.inf else 0.5


def _between(low: float, high: float, share: float, whole: bool) -> float | None:
    passes = (1 + low) * math.exp(share * _distance(low, high)) - 1
    if whole:
        return min(max(math.ceil(passes), low + 1), high - 1) if high - low > 1 else None
    return passes if _distance(low, high) > FINEST else None
