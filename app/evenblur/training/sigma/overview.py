"""The overview network: a pretrained encoder that judges a whole field of view."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from evenblur.blur.curvature import DIRECTIONS
from evenblur.blur.sigma.assessment import FAULTS, STEEPNESS, tile_facts
from evenblur.blur.sigma.estimate import estimate_tiles
from evenblur.blur.sigma.overview import DETAIL_CHANNELS, FACTS, OCTAVES
from evenblur.defaults import MAX_BLUR
from evenblur.store.onnx_model import OnnxModel
from evenblur.training.network.encoder import CHANNELS, Encoder, convolution, enlarge
from evenblur.training.network.export import export
from evenblur.training.network.fit import Batch, cross_entropy, fit, known_mean, stacked
from evenblur.training.sigma.examples import OverviewExample
from evenblur.training.simulation.chance import Chance

BATCH = 32
RATE, ENCODER_RATE = 2.5e-3, 5e-4
WIDTH, SUMMARY = 64, 128  # channels of the map's features, and values that describe a picture
LEAST_DEVIATION = 16  # grey levels; a fainter picture's contrast is not raised in full
LEAST_BLUR = 0.3  # against the field; the overview is too small to show less
FACT_MEANS = (110, 35, 0, 0, 0.06, -0.06, 2, 2)
FACT_SPREADS = (50, 20, 0.6, 0.6, 0.08, 0.05, 0.7, 0.7)

Outputs = tuple[Tensor, Tensor, Tensor, Tensor, Tensor]


class OverviewNet(nn.Module):
    """Gives the answers of an `OverviewNetwork`, with log-odds for the probabilities."""

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("fact_means", torch.tensor(FACT_MEANS))
        self.register_buffer("fact_spreads", torch.tensor(FACT_SPREADS))
        self.encoder = Encoder()
        self.detail = nn.Sequential(
            nn.BatchNorm2d(DETAIL_CHANNELS),
            convolution(DETAIL_CHANNELS, 32),
            convolution(32, 32, 3, stride=2),
            convolution(32, 32, 3),
        )
        # It starts at zero, so that the encoder first sees what it was pretrained on.
        self.into_encoder = nn.Conv2d(32, CHANNELS[1], 1, bias=False)
        nn.init.zeros_(self.into_encoder.weight)
        self.coarser_detail = convolution(32, 32, 3, stride=2)
        self.merge = convolution(32 + CHANNELS[2] + CHANNELS[3], 2 * WIDTH)
        self.summarize = nn.Sequential(
            nn.Linear(4 * WIDTH + CHANNELS[3] + FACTS, SUMMARY), nn.ReLU(), nn.Dropout(0.05)
        )
        self.answer = nn.Linear(SUMMARY, 5 + len(FAULTS))
        self.weigh = nn.Sequential(nn.Linear(SUMMARY + 5, 48), nn.ReLU(), nn.Linear(48, 1))
        self.into_map = nn.Linear(SUMMARY, 32)
        self.narrow = convolution(2 * WIDTH, 32, linear=True)
        self.map = nn.Sequential(nn.ReLU(), convolution(32, 32, 3), nn.Conv2d(32, 2, 1))

    def forward(self, luma: Tensor, detail: Tensor, facts: Tensor, tiles: Tensor) -> Outputs:
        mean, deviation = facts[:, :1, None, None], facts[:, 1:2, None, None]
        stages = self.encoder.blocks
        seen = self.encoder.stem((luma.float() - mean) * (1.3 / (deviation + LEAST_DEVIATION)))
        fine = self.detail(detail.float())
        middle = stages[2](stages[1](stages[0](seen)) + self.into_encoder(fine))
        coarse = stages[3](middle)
        cells = self.merge(torch.cat([self.coarser_detail(fine), middle, enlarge(coarse)], 1))
        pooled = [cells.mean((2, 3)), cells.amax((2, 3)) / 3, coarse.mean((2, 3))]
        scaled = (facts - self.fact_means) / self.fact_spreads
        summary = self.summarize(torch.cat([*pooled, scaled], 1))
        maps = self.map(self.narrow(cells) + self.into_map(summary)[..., None, None])
        with torch.autocast("cpu", enabled=False):
            log_blur, kinds, faults = self.answer(summary.float()).split([1, 3, 1 + len(FAULTS)], 1)
            log_sigma = self._fuse(summary.float(), log_blur, tiles)
        return torch.cat([log_sigma, log_blur], 1), kinds, faults, maps.float(), summary

    def _fuse(self, summary: Tensor, log_blur: Tensor, tiles: Tensor) -> Tensor:
        """Tiles are exact about fine blur, but grain and double images deceive them."""
        has_evidence, of_tiles = tiles[:, :1], tiles[:, 1:2]
        gap = has_evidence * (of_tiles - log_blur.detach())
        heard = torch.cat([summary, tiles.clamp(min=-2.5), gap.clamp(-2, 2)], 1)
        trust = self.weigh(heard).sigmoid()
        return log_blur.detach() + trust * gap


class ServedOverview(nn.Module):
    def __init__(self, network: OverviewNet) -> None:
        super().__init__()
        self.network = network

    def forward(self, luma: Tensor, detail: Tensor, facts: Tensor, tiles: Tensor) -> Outputs:
        logs, kinds, faults, maps, summary = self.network(luma, detail, facts, tiles)
        maps = torch.cat([maps[:, :1], maps[:, 1:].sigmoid()], 1)
        return logs, kinds.sigmoid(), faults.softmax(1), maps, summary


def train_overview(
    examples: Sequence[OverviewExample], tile_weights: bytes, epochs: int, seed: int
) -> bytes:
    tile_network = OnnxModel(tile_weights).run
    heard = [
        tile_facts(estimate_tiles(each.of_tiles.tiles, tile_network), each.scale)
        for each in examples
    ]

    def draw(chance: Chance) -> Batch:
        chosen = chance.integers(len(examples), size=BATCH)
        rows = (_columns(examples[index]) for index in chosen)
        luma, detail, facts, *targets, maps = map(stacked, zip(*rows, strict=True))
        luma, detail, maps = _mirrored(luma[:, None], detail, maps, chance)
        detail = detail.contiguous(memory_format=torch.channels_last)
        return [luma, detail, facts, stacked([heard[index] for index in chosen])], (*targets, maps)

    torch.manual_seed(seed)
    network = OverviewNet()
    network.encoder.load_pretrained()
    steps = epochs * len(examples) // BATCH + 1
    fit(network, draw, _loss, steps=steps, seed=seed, rate=RATE, encoder_rate=ENCODER_RATE)
    return export(
        ServedOverview(network), [part[:1].contiguous() for part in draw(Chance(seed))[0]]
    )


def _columns(example: OverviewExample) -> tuple[np.ndarray, ...]:
    tiles = example.of_tiles
    blur = np.array([tiles.log_sigma + math.log(example.scale), tiles.doubt], np.float32)
    return *example.overview, blur, example.kinds, example.faults, example.maps


def _mirrored(luma: Tensor, detail: Tensor, maps: Tensor, chance: Chance) -> Sequence[Tensor]:
    axes = [axis for axis in (-1, -2) if chance.happens(0.5)]
    channels = np.arange(DETAIL_CHANNELS)
    if len(axes) == 1:  # The two diagonals trade places.
        channels[: OCTAVES * DIRECTIONS] ^= channels[: OCTAVES * DIRECTIONS] >> 1 & 1
    return luma.flip(axes), detail[:, channels].flip(axes), maps.flip(axes)


def _loss(answers: Outputs, targets: Sequence[Tensor]) -> dict[str, Tensor]:
    logs, kinds, faults, maps, _ = answers
    blurs, true_kinds, true_faults, true_maps = targets
    (log_sigma, log_blur), (truth, doubt) = logs.T, blurs.T
    known, truth = truth.isfinite(), truth.nan_to_num()
    is_photo = true_kinds[:, 0] == 0

    def miss(error: Tensor) -> Tensor:
        """Within the label's doubt, an error costs little."""
        size = (error**2 + 0.02**2).sqrt()
        return (0.25 * size + 0.75 * (size - doubt).relu()) / (1 + 2 * (doubt - 0.25).relu())

    floored = torch.logaddexp(4 * truth, torch.tensor(4 * math.log(LEAST_BLUR))) / 4
    line = math.log(MAX_BLUR)
    retake = ((truth - line) * 2 * STEEPNESS / (1 + 8 * (doubt - 0.2).relu())).sigmoid()
    departures, evidence = true_maps.unbind(1)
    departure_error = (maps[:, 0] - departures.nan_to_num()).abs()
    return {
        "blur": 3 * known_mean(miss(log_blur - floored), known * (1 - 0.5 * is_photo)),
        "retake": cross_entropy(
            STEEPNESS * (log_blur - line), retake.where(known & ~is_photo, math.nan)
        ),
        "sigma": known_mean(miss(log_sigma - truth), known),
        "kinds": 1.5 * cross_entropy(kinds, true_kinds),
        "faults": nn.functional.cross_entropy(faults, true_faults),
        "map": 2 * known_mean(departure_error, departures.isfinite() * (evidence + 0.1)),
        "evidence": cross_entropy(maps[:, 1], evidence) / 2,
    }
