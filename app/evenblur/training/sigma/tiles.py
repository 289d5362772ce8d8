"""The tile network: each tile is encoded, and attention pools the tiles of a picture."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from evenblur.training.network.export import export
from evenblur.training.network.fit import Batch, cross_entropy, fit, known_mean, stacked
from evenblur.training.sigma.examples import TileExample
from evenblur.training.simulation.chance import Chance

HIDDEN, CODE, HEADS = 192, 96, 6  # each head pools its own share of a tile's code
BATCH, TILES_SHOWN = 256, 10  # pictures, and tiles of each
RATE, DECAY = 2e-3, 0.03
RIDGE = 0.003  # added to the standardized variances, so that whitening lifts no mere noise
TYPICAL_ERROR = 0.25  # in log σ; an output of 0 expects this
SMOOTHING = 0.02  # an error in log σ below which the loss is quadratic


class TileNetwork(nn.Module):
    """Gives log σ, the log of its expected error, and the log-odds of any evidence.

    The first row is the picture's, and each other one a tile's, taken as a picture of its own.
    """

    def __init__(self, sample: Tensor) -> None:
        super().__init__()
        # Blur shows in small differences between energies that mostly rise and fall together.
        centre, spread = sample.mean(0), sample.std(0) + 1e-3
        variances, axes = torch.linalg.eigh(torch.cov(((sample - centre) / spread).T))
        self.register_buffer("centre", centre)
        self.register_buffer("whitening", axes / (variances + RIDGE).sqrt() / spread[:, None])
        self.encode = nn.Sequential(
            nn.Linear(len(centre), HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, CODE), nn.ReLU()
        )
        self.attention = nn.Linear(CODE, HEADS)
        self.answer = nn.Sequential(nn.Linear(CODE, CODE), nn.ReLU(), nn.Linear(CODE, 3))

    def forward(self, features: Tensor) -> Tensor:
        codes = self.encode((features - self.centre) @ self.whitening)
        shares = self.attention(codes).softmax(-2)[..., None]
        pooled = (codes.unflatten(-1, (HEADS, -1)) * shares).sum(-3, keepdim=True).flatten(-2)
        return self.answer(torch.cat([pooled, codes], -2))


class ServedTiles(nn.Module):
    def __init__(self, network: TileNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        log_sigma, log_error, odds = self.network(features).unbind(-1)
        return log_sigma.exp(), TYPICAL_ERROR * log_error.exp(), odds.sigmoid()


def train_tiles(examples: Sequence[TileExample], epochs: int, seed: int) -> bytes:
    examples = [each for each in examples if len(each.tiles.features)]
    counts = np.array([len(each.tiles.features) for each in examples])
    starts = counts.cumsum() - counts
    features = torch.from_numpy(np.concatenate([each.tiles.features for each in examples]))
    of_tiles = torch.from_numpy(np.concatenate([each.tile_log_sigmas for each in examples]))
    of_pictures = stacked([(each.log_sigma, each.doubt) for each in examples]).float()

    def draw(chance: Chance) -> Batch:
        chosen = chance.integers(len(examples), size=BATCH)
        # Even steps through a picture's tiles repeat each alike where it has too few.
        places = (np.arange(TILES_SHOWN) + chance.random((BATCH, 1))) / TILES_SHOWN
        shown = torch.from_numpy(starts[chosen, None] + (places * counts[chosen, None]).astype(int))
        return [features[shown]], (*of_pictures[chosen].T, of_tiles[shown])

    torch.manual_seed(seed)
    network = TileNetwork(features[:: len(features) // 50_000 + 1])
    steps = epochs * len(examples) // BATCH + 1
    fit(network, draw, _loss, steps=steps, seed=seed, rate=RATE, decay=DECAY, bfloat16=False)
    free = {0: torch.export.Dim("tiles", min=1)}
    return export(ServedTiles(network), [features[:TILES_SHOWN].clone()], [free])


def _loss(output: Tensor, targets: Sequence[Tensor]) -> dict[str, Tensor]:
    log_sigma, doubt, tile_log_sigmas = targets
    evidence = log_sigma.isfinite().float()[:, None].expand(output.shape[:2])
    return {
        "picture": _surprise(output[:, 0], log_sigma, doubt),
        "tiles": _surprise(output[:, 1:], tile_log_sigmas, doubt[:, None]),
        "evidence": cross_entropy(output[..., 2], evidence) / 8
        + cross_entropy(output[:, 0, 2], evidence[:, 0]) / 2,
    }


def _surprise(output: Tensor, log_sigma: Tensor, doubt: Tensor) -> Tensor:
    """Laplace's likelihood, so that hopeless scenes don't blunt the rest."""
    error = (
        (output[..., 0] - log_sigma.nan_to_num()) ** 2 + SMOOTHING**2 + (doubt / 2) ** 2
    ).sqrt()
    log_error = output[..., 1].clamp(-2.5, 4)
    return known_mean(error * (-log_error).exp() + TYPICAL_ERROR * log_error, log_sigma.isfinite())
