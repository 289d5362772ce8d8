"""The blur network: a pretrained encoder, a branch for fine detail, attention and a pyramid."""

from itertools import pairwise

import torch
from torch import Tensor, nn

from evenblur.regions.network import DETAIL_CHANNELS
from evenblur.training.network.encoder import CHANNELS, Encoder, convolution, enlarge

IMAGENET_MEAN = (123.7, 116.3, 103.5)  # grey levels
IMAGENET_SPREAD = (58.4, 57.1, 57.4)
DETAIL_WIDTHS = (24, 32, 32, 32)  # channels of the detail branch, from fine to coarse
WIDTHS = (16, 48, 64, 96)  # channels of the pyramid, from fine to coarse
SIGMA_WIDTH = 48  # channels
HEADS = 4
DROPOUT = 0.1  # of the encoder's channels


def _separable(inputs: int, outputs: int, size: int = 3, stride: int = 1) -> nn.Module:
    spatial = convolution(inputs, inputs, size, stride=stride, groups=inputs, linear=True)
    return nn.Sequential(spatial, convolution(inputs, outputs))


class Context(nn.Module):
    """Self-attention. A plain part holds no evidence, so it must ask the rest of the picture."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.neighbours = convolution(width, width, 5, groups=width, linear=True)
        self.norm = nn.LayerNorm(width)
        self.ask = nn.Linear(width, 3 * width)
        self.answer = nn.Linear(width, width)
        self.digest = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.ReLU(), nn.Linear(2 * width, width)
        )

    def forward(self, features: Tensor) -> Tensor:
        cells = (features + self.neighbours(features)).permute(0, 2, 3, 1)
        asked = self.ask(self.norm(cells)).flatten(1, 2).unflatten(2, (3, HEADS, -1))
        query, key, value = asked.permute(2, 0, 3, 1, 4)
        attention = (query @ key.mT * query.shape[-1] ** -0.5).softmax(-1)
        cells = cells + self.answer((attention @ value).transpose(1, 2).reshape(cells.shape))
        return (cells + self.digest(cells)).permute(0, 3, 1, 2)


class BlurNetwork(nn.Module):
    """Maps a batch of `NetworkInput` to two planes: the log-odds of blur, and log σ."""

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("mean", torch.tensor(IMAGENET_MEAN).view(1, 3, 1, 1))
        self.register_buffer("gain", 1 / torch.tensor(IMAGENET_SPREAD).view(1, 3, 1, 1))
        self.encoder = Encoder()
        self.detail_norm = nn.BatchNorm2d(DETAIL_CHANNELS)
        self.details = nn.ModuleList(
            convolution(*widths, 3, stride=2) for widths in pairwise(DETAIL_WIDTHS)
        )
        self.details.insert(0, convolution(DETAIL_CHANNELS, DETAIL_WIDTHS[0]))
        inputs = map(sum, zip(CHANNELS, DETAIL_WIDTHS, strict=True))
        self.sides = nn.ModuleList(map(convolution, inputs, WIDTHS))
        self.dropout = nn.Dropout2d(DROPOUT)
        self.context = nn.Sequential(Context(WIDTHS[-1]), Context(WIDTHS[-1]))
        self.merges = nn.ModuleList(
            _separable(width, finer, 3 if width <= WIDTHS[1] else 5)
            for width, finer in zip(WIDTHS, (WIDTHS[0], *WIDTHS), strict=False)
        )
        self.head = nn.Conv2d(WIDTHS[0], 1, 1)
        self.coarse_head = nn.Conv2d(WIDTHS[1], 1, 1)
        # σ has layers of its own: on the mask's, it leaps where sharp turns to blurry.
        self.sigma_head = nn.Sequential(
            convolution(WIDTHS[2] + CHANNELS[2] + DETAIL_WIDTHS[2], SIGMA_WIDTH),
            _separable(SIGMA_WIDTH, SIGMA_WIDTH, 5),
            nn.Conv2d(SIGMA_WIDTH, 1, 1),
        )

    def forward(self, colours: Tensor, detail: Tensor) -> Tensor:
        scaled = (colours.permute(0, 3, 1, 2).float() - self.mean) * self.gain
        seen, detail, levels = self.encoder.stem(scaled), self.detail_norm(detail), []
        for stage, detail_stage in zip(self.encoder.blocks, self.details, strict=True):
            seen, detail = stage(seen), detail_stage(detail)
            levels.append(torch.cat([self.dropout(seen), detail], 1))

        features = enlarge(self.merges[3](self.context(self.sides[3](levels[3]))))
        log_sigma = enlarge(self.sigma_head(torch.cat([features, levels[2]], 1)), 4)
        features = enlarge(self.merges[2](features + self.sides[2](levels[2])))
        # The finer levels only correct the coarse answer, which speeds up learning.
        coarse = enlarge(self.coarse_head(features))
        features = enlarge(self.merges[1](features + self.sides[1](levels[1])))
        odds = coarse + self.head(self.merges[0](features + self.sides[0](levels[0])))
        return torch.cat([odds, log_sigma], 1)
