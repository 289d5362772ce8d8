"""The ways of preparing a picture for a descriptor that the experiments compare."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from evenblur.arrays import Bytes, Floats
from evenblur.blur.area import Area
from evenblur.blur.equalizer.filtering import smooth
from evenblur.blur.equalizer.kernels import taps_for
from evenblur.blur.equalizer.search import Target, search
from evenblur.blur.measures import measure
from evenblur.media.frame import Frame
from evenblur.operations.equalize import apply_profile
from evenblur.store.library import Library
from evenblur.texture.descriptors import PAPER_DESCRIPTORS
from evenblur.training.experiments.equalization.measures import PAPER_MEASURES
from evenblur.training.simulation.defects import gaussian_blur

Vectors = dict[str, Floats]  # by descriptor


def describe(luma: Bytes) -> Vectors:
    frame = Frame(luma)
    return {name: descriptor(frame, None) for name, descriptor in PAPER_DESCRIPTORS.items()}


class BlurSeries:
    """A picture after each number of passes of the paper's kernel, cached for all thresholds."""

    def __init__(self, luma: Bytes) -> None:
        def after(passes: float) -> Bytes:
            return smooth(luma, taps_for(passes, "iterative")) if passes else luma

        self.luma = luma
        self.measures = cache(lambda passes: measure(Area(after(passes)), PAPER_MEASURES))
        self.features = cache(lambda passes: describe(after(passes)))

    def passes_to(self, target: Target) -> float:
        """What `/v1/equalize` applies with `area=full`."""
        before = self.measures(0)[target.measure]
        if before is None or target.is_met(before):
            return 0
        return search(lambda passes: self.measures(passes)[target.measure], before, target) or 0


@dataclass(frozen=True, eq=False)
class Preparation:
    """`family` is a measure, `none` or `ideal`; `setting` is a quantile or a σ within it."""

    family: str
    setting: float
    train_on: Callable[[BlurSeries], Vectors]
    test_on: Callable[[BlurSeries], Vectors]
    applies: Callable[[str, float], bool]  # to a kind of blur and its level


def unequalized() -> Preparation:
    return Preparation("none", 0, _as_is, _as_is, lambda blur, level: True)


def ideal(sigma: float) -> Preparation:
    """Equalization that knows the true σ: training pictures get the test pictures' blur."""
    return Preparation(
        "ideal",
        sigma,
        lambda series: describe(gaussian_blur(series.luma, sigma)),
        _as_is,
        lambda blur, level: (blur, level) == ("gaussian", sigma),
    )


def paper(target: Target, quantile: float) -> Preparation:
    """The paper tries mean and median filters with contrast alone."""

    def equalized(series: BlurSeries) -> Vectors:
        return series.features(series.passes_to(target))

    def applies(blur: str, level: float) -> bool:
        return blur == "gaussian" or target.measure == "contrast"

    return Preparation(target.measure, quantile, equalized, equalized, applies)


def shipped_profile(name: str, library: Library) -> Preparation:
    profile = library.profile(name).recipe.model_copy(update={"area": "full"})

    def equalized(series: BlurSeries) -> Vectors:
        result = apply_profile(Frame(series.luma), profile, library)
        return describe(result.frame.luma) if result.added_sigma else _as_is(series)

    return Preparation(profile.measure, profile.threshold, equalized, equalized, lambda *_: True)


def _as_is(series: BlurSeries) -> Vectors:
    return series.features(0)
