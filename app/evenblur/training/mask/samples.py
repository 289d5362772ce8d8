"""Described regions with their true labels, ready for a classifier."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from evenblur.arrays import Array, Flags, Floats
from evenblur.blur.area import AreaFinder
from evenblur.errors import DataSetError, TooSmallError
from evenblur.parallel import parallel_map
from evenblur.progress import track
from evenblur.regions.descriptors import table
from evenblur.regions.pipeline import Pipeline
from evenblur.regions.scene import Network
from evenblur.training.mask.dataset import Pair

NEARLY_ALL = 0.9  # the blurry share from which a region is labelled blurry
REDUNDANT = 0.9  # the correlation from which one column only repeats another


@dataclass(frozen=True)
class Samples:
    """Each array has one entry, or row, a region."""

    names: list[str]  # of the columns of `values`
    values: Floats
    blurry_share: Array
    area: Array  # the region's share of its picture
    picture: Array  # an index into the pairs

    @property
    def blurry(self) -> Flags:
        return self.blurry_share >= NEARLY_ALL

    def __getitem__(self, rows: Array) -> "Samples":
        parts = (self.values, self.blurry_share, self.area, self.picture)
        return Samples(self.names, *(part[rows] for part in parts))

    def __len__(self) -> int:
        return len(self.values)

    def columns(self, names: Sequence[str]) -> Floats:
        return self.values[:, [self.names.index(name) for name in names]]

    def draw(self, count: int, seed: int) -> "Samples":
        """At most `count` regions. Large ones are likelier, as they weigh more in a mask."""
        random = np.random.default_rng(seed)
        chances = self.area / self.area.sum()
        return self[random.choice(len(self), min(count, len(self)), replace=False, p=chances)]


def collect(
    pairs: Sequence[Pair], pipeline: Pipeline, find_area: AreaFinder, network: Network | None = None
) -> Samples:
    def sample(index: int) -> Samples:
        frame, blurry = pairs[index].read()
        area = find_area(frame)
        try:
            regions, columns = pipeline.run(frame, area, network)
        except TooSmallError as error:
            raise DataSetError(f"{pairs[index].image}: {error}") from error
        regions = regions.within(area.field)
        truth = cv2.resize(
            blurry.view(np.uint8), regions.size, interpolation=cv2.INTER_NEAREST_EXACT
        )
        shares = regions.areas / regions.labels.size
        values, pictures = table(columns, list(columns)), np.full(regions.count, index)
        return Samples(list(columns), values, regions.means(truth), shares, pictures)[shares > 0]

    each = list(track(parallel_map(sample, range(len(pairs))), "Describing regions", len(pairs)))
    parts = zip(
        *((one.values, one.blurry_share, one.area, one.picture) for one in each), strict=True
    )
    return Samples(each[0].names, *map(np.concatenate, parts))


def most_correlated(samples: Samples, names: Sequence[str], count: int) -> list[str]:
    """The columns most correlated with the class, less those that only repeat a better one."""
    values = np.column_stack([samples.columns(names), samples.blurry])
    with np.errstate(invalid="ignore", divide="ignore"):  # a constant column correlates with none
        correlations = np.nan_to_num(np.abs(np.corrcoef(values.T)))
    chosen: list[int] = []
    for column in np.argsort(-correlations[-1, :-1], kind="stable"):
        if len(chosen) < count and (correlations[column, chosen] < REDUNDANT).all():
            chosen.append(column)
    return [names[column] for column in chosen]
