"""The overview network: a pretrained encoder that judges a whole field of view."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from evenblur.blur.sigma.assessment import FAULTS, MAP_CELLS, STEEPNESS, tile_facts
from evenblur.blur.sigma.estimate import estimate_tiles
from evenblur.blur.sigma.overview import DETAIL_CHANNELS, FACTS
from evenblur.defaults import MAX_BLUR
from evenblur.progress import track
from evenblur.store.onnx_model import OnnxModel
from evenblur.training.network.encoder import CHANNELS, Encoder, convolution, enlarge
from evenblur.training.network.export import export
from evenblur.training.network.fit import Batch, cross_entropy, fit, known_mean, stacked
from evenblur.training.sigma.examples import OverviewExample
from evenblur.training.sigma.grader import Grader, grader_features
from evenblur.training.simulation.chance import Chance

BATCH = 64
RATE, DECAY = 2e-3, 0.1
DROPOUT = 0.2  # of the encoder's channels
WIDTH, SUMMARY = 64, 128  # channels of the map's features, and values that describe a picture
LEAST_DEVIATION = 16  # grey levels; a fainter picture's contrast is not raised in full
GRADER_SHARE, MOST_CORRECTION = 0.5, 0.35  # its say in log `blur`, and the most that it may add
SOFT_GROUND_SIGMA = 3  # pixels
# Most pictures are evenly blurred, which would teach the map to say nothing. So a picture whose
# log σ departs by this much in places is shown more often.
CLEAR_DEPARTURE, UNEVEN_REPEATS = 0.5, 2
MOST_BLUR = 8  # against the field; beyond it, little is left to tell how much there is
LEAST_BLUR = 0.3  # against the field; the overview is too small to show less
FACT_MEANS = (110, 35, 0, 0, 0.06, -0.06, 2, 2)
FACT_SPREADS = (50, 20, 0.6, 0.6, 0.08, 0.05, 0.7, 0.7)

Outputs = tuple[Tensor, ...]


class Describer(nn.Module):
    """The pretrained encoder, which stays as it is: 500 real frames can't improve on ImageNet."""

    def __init__(self) -> None:
        super().__init__()
        self.encoder = Encoder().eval()

    def forward(self, luma: Tensor, facts: Tensor) -> tuple[Tensor, Tensor]:
        mean, deviation = facts[:, :1, None, None], facts[:, 1:2, None, None]
        features = self.encoder.stem((luma.float() - mean) * (1.3 / (deviation + LEAST_DEVIATION)))
        for stage in self.encoder.blocks[:3]:
            features = stage(features)
        return features, self.encoder.blocks[3](features)


class Judge(nn.Module):
    """Gives the first four answers of an `OverviewNetwork`, with log-odds for the probabilities."""

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("fact_means", torch.tensor(FACT_MEANS))
        self.register_buffer("fact_spreads", torch.tensor(FACT_SPREADS))
        self.detail = nn.Sequential(
            convolution(DETAIL_CHANNELS, 48),
            convolution(48, 48, 3, stride=2),
            convolution(48, 48),
            convolution(48, WIDTH, 3, stride=2, linear=True),
        )
        self.middle = nn.Sequential(
            nn.Dropout2d(DROPOUT), convolution(CHANNELS[2], WIDTH, linear=True)
        )
        self.coarse = nn.Sequential(
            nn.Dropout2d(DROPOUT), convolution(CHANNELS[3], WIDTH, linear=True)
        )
        self.facts = nn.Linear(FACTS, WIDTH)
        self.merge = nn.Sequential(
            nn.ReLU(), convolution(WIDTH, WIDTH, 3), convolution(WIDTH, 2 * WIDTH)
        )
        self.summarize = nn.Sequential(
            nn.Linear(4 * WIDTH + FACTS, SUMMARY), nn.LayerNorm(SUMMARY), nn.GELU()
        )
        self.answer = nn.Linear(SUMMARY, 5 + len(FAULTS))
        self.weigh = nn.Sequential(nn.Linear(SUMMARY + 5, 48), nn.ReLU(), nn.Linear(48, 1))
        self.into_map = nn.Linear(SUMMARY, WIDTH)
        self.narrow = convolution(2 * WIDTH, WIDTH, linear=True)
        self.map = nn.Sequential(nn.ReLU(), convolution(WIDTH, 32, 3), nn.Conv2d(32, 2, 1))

    def forward(
        self, middle: Tensor, coarse: Tensor, detail: Tensor, facts: Tensor, tiles: Tensor
    ) -> Outputs:
        facts = (facts - self.fact_means) / self.fact_spreads
        described = (self.middle(middle) + enlarge(self.coarse(coarse))) / 2
        cells = (
            self.detail(detail.float() / 32 - 2.5) + described + self.facts(facts)[..., None, None]
        )
        cells = self.merge(cells)
        summary = self.summarize(
            torch.cat([3 * cells.mean((2, 3)), cells.amax((2, 3)) / 3, facts], 1)
        )
        maps = self.map(self.narrow(cells) + self.into_map(summary)[..., None, None])
        with torch.autocast("cpu", enabled=False):
            log_blur, kinds, faults = self.answer(summary.float()).split([1, 3, 1 + len(FAULTS)], 1)
            log_sigma = self._fuse(summary.float(), log_blur, tiles)
        return torch.cat([log_sigma, log_blur], 1), kinds, faults, maps.float()

    def _fuse(self, summary: Tensor, log_blur: Tensor, tiles: Tensor) -> Tensor:
        """Tiles are exact about fine blur, but grain and double images deceive them."""
        has_evidence, of_tiles = tiles[:, :1], tiles[:, 1:2]
        gap = has_evidence * (of_tiles - log_blur.detach())
        heard = torch.cat([summary, tiles.clamp(min=-2.5), gap.clamp(-2, 2)], 1)
        trust = self.weigh(heard).sigmoid()
        return log_blur.detach() + trust * gap


class ServedOverview(nn.Module):
    def __init__(self, describer: Describer, judge: Judge, grader: Grader) -> None:
        super().__init__()
        self.describer, self.judge, self.grader = describer, judge, grader

    def forward(self, luma: Tensor, detail: Tensor, facts: Tensor, tiles: Tensor) -> Outputs:
        middle, coarse = self.describer(luma, facts)
        logs, kinds, faults, maps = self.judge(middle, coarse, detail, facts, tiles)
        features = grader_features(middle, coarse, detail, tiles)
        # The grader has seen no honeycomb or dust, so it may correct σ but not overturn it.
        log_blur = logs.mean(1, keepdim=True)
        correction = GRADER_SHARE * (self.grader(features) - log_blur)
        logs = torch.cat(
            [logs[:, :1], log_blur + correction.clamp(-MOST_CORRECTION, MOST_CORRECTION)], 1
        )
        maps = torch.cat([maps[:, :1], maps[:, 1:].sigmoid()], 1)
        return logs, kinds.sigmoid(), faults.softmax(1), maps, self.grader.scaled(features)


def train_overview(
    examples: Sequence[OverviewExample],
    graded: Sequence[OverviewExample],
    tile_weights: bytes,
    epochs: int,
    seed: int,
) -> bytes:
    torch.manual_seed(seed)
    describer, judge, grader = Describer(), Judge(), Grader()
    describer.encoder.load_pretrained()
    *described, heard = _describe(describer, tile_weights, examples)

    is_uneven = [(abs(_columns(each)[-1][0]) > CLEAR_DEPARTURE).mean() > 0.1 for each in examples]
    pool = np.repeat(np.arange(len(examples)), np.where(is_uneven, UNEVEN_REPEATS, 1))

    def draw(chance: Chance) -> Batch:
        chosen = chance.choice(pool, BATCH)
        rows = (_columns(examples[index]) for index in chosen)
        detail, facts, *targets = map(stacked, zip(*rows, strict=True))
        planes = *(part[chosen].float() for part in described), detail
        planes = tuple(part.contiguous(memory_format=torch.channels_last) for part in planes)
        return [*planes, facts, heard[chosen]], targets

    fit(
        judge,
        draw,
        _loss,
        steps=epochs * len(examples) // BATCH + 1,
        seed=seed,
        rate=RATE,
        decay=DECAY,
    )
    middle, coarse, heard = _describe(describer, tile_weights, graded)
    details, _, blurs, *_ = map(stacked, zip(*map(_columns, graded), strict=True))
    grader.fit(grader_features(middle, coarse, details, heard), blurs[:, 0].tolist())
    luma, detail, facts = (torch.from_numpy(part)[None] for part in examples[0].overview)
    served = ServedOverview(describer, judge, grader)
    return export(served, [luma[None], detail, facts, heard[:1].clone()])


@torch.no_grad()
def _describe(
    describer: Describer, tile_weights: bytes, examples: Sequence[OverviewExample]
) -> list[Tensor]:
    """The encoder's features of each example, and its `tile_facts`. They are computed only once."""
    describer.to(memory_format=torch.channels_last)
    sides = MAP_CELLS, MAP_CELLS // 2
    shapes = zip(CHANNELS[2:], sides, sides, strict=True)
    described = [torch.empty(len(examples), *shape, dtype=torch.float16) for shape in shapes]
    for start in track(range(0, len(examples), 16), "Describing"):
        chunk = (each.overview for each in examples[start : start + 16])
        luma, _, facts = map(stacked, zip(*chunk, strict=True))
        for whole, part in zip(described, describer(luma[:, None], facts), strict=True):
            whole[start : start + 16] = part
    network = OnnxModel(tile_weights).run
    heard = [
        tile_facts(estimate_tiles(each.of_tiles.tiles, network), each.scale) for each in examples
    ]
    return [*described, stacked(heard)]


def _columns(example: OverviewExample) -> tuple[np.ndarray, ...]:
    tiles, (_, detail, facts) = example.of_tiles, example.overview
    blur = np.array([tiles.log_sigma + math.log(example.scale), tiles.doubt], np.float32)
    maps = example.maps.copy()
    if example.kinds[0] == 0 and tiles.log_sigma < 0:
        # What a sharp photo's map of focus leaves out is its real soft background.
        maps[0, np.isnan(maps[0]) & (maps[1] > 0.5)] = math.log(SOFT_GROUND_SIGMA) - tiles.log_sigma
    return detail, facts, blur, example.kinds, example.faults, maps


def _loss(answers: Outputs, targets: Sequence[Tensor]) -> dict[str, Tensor]:
    logs, kinds, faults, maps = answers
    blurs, true_kinds, true_faults, true_maps = targets
    (log_sigma, log_blur), (truth, doubt) = logs.T, blurs.T
    known, truth = truth.isfinite(), truth.nan_to_num()
    is_photo = true_kinds[:, 0] == 0

    def miss(found: Tensor, true: Tensor) -> Tensor:
        """Within the label's doubt, or past the most blur that shows, an error costs little."""
        error = _damped(found) - _damped(true)
        size = (error**2 + 0.02**2).sqrt()
        return (0.25 * size + 0.75 * (size - doubt).relu()) / (1 + 2 * (doubt - 0.25).relu())

    floored = torch.logaddexp(4 * truth, torch.tensor(4 * math.log(LEAST_BLUR))) / 4
    line = math.log(MAX_BLUR)
    retake = ((truth - line) * 2 * STEEPNESS / (1 + 8 * (doubt - 0.2).relu())).sigmoid()
    departures, evidence = true_maps.unbind(1)
    departure_error = (maps[:, 0] - departures.nan_to_num().clamp(-2, 2.2)).abs()
    counted = (
        departures.isfinite() * (evidence + 0.1) * (1 + 1.5 * (departures.abs() > CLEAR_DEPARTURE))
    )
    return {
        "blur": 3 * known_mean(miss(log_blur, floored), known * (1 - 0.5 * is_photo)),
        "retake": cross_entropy(
            STEEPNESS * (log_blur - line), retake.where(known & ~is_photo, math.nan)
        ),
        "sigma": 2 * known_mean(miss(log_sigma, truth), known),
        "kinds": 1.5 * cross_entropy(kinds, true_kinds),
        "faults": nn.functional.cross_entropy(faults, true_faults),
        "map": 4 * known_mean(departure_error, counted),
        "evidence": cross_entropy(maps[:, 1], evidence) / 2,
    }


def _damped(log_blur: Tensor) -> Tensor:
    return log_blur - 0.6 * (log_blur - math.log(MOST_BLUR)).relu()
