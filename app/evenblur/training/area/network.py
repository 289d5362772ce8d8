"""A small U-Net, from a picture's small copy to the planes of its layout."""

from itertools import pairwise

import torch
from torch import Tensor, nn

from evenblur.training.network.encoder import convolution, enlarge

PLANE_COUNT = 4
WIDTHS = (32, 32, 48, 64)  # channels on the way down, at strides 4, 8, 16 and 32
UP_WIDTHS = (16, 32, 48, 64)  # and on the way up


class LayoutUNet(nn.Module):
    """Gives each plane's log-odds, and the log-odds that the plane holds anything at all."""

    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Sequential(
            nn.Conv2d(2, WIDTHS[0], 6, 4, 1, bias=False), nn.BatchNorm2d(WIDTHS[0]), nn.ReLU()
        )
        self.down = nn.ModuleList(
            nn.Sequential(convolution(finer, width, 3, stride=2), convolution(width, width, 3))
            for finer, width in pairwise(WIDTHS)
        )
        deepest = WIDTHS[-1]
        self.context = nn.ModuleList(convolution(deepest, deepest, 3) for _ in range(3))
        self.summary = nn.Sequential(
            nn.Linear(2 * deepest, deepest), nn.ReLU(), nn.Linear(deepest, deepest)
        )
        self.narrow = nn.ModuleList(
            convolution(width, finer, linear=True) for finer, width in pairwise(UP_WIDTHS)
        )
        self.skip = convolution(WIDTHS[0], UP_WIDTHS[0], linear=True)
        self.up = nn.ModuleList(convolution(width, width, 3) for width in UP_WIDTHS[:-1])
        self.head = nn.Conv2d(UP_WIDTHS[0], 4 * PLANE_COUNT, 1)
        self.gates = nn.Sequential(
            nn.Linear(2 * deepest + UP_WIDTHS[0], deepest),
            nn.ReLU(),
            nn.Linear(deepest, PLANE_COUNT),
        )
        nn.init.constant_(self.head.bias, -3)

    def forward(self, small: Tensor) -> tuple[Tensor, Tensor]:
        levels = [self.stem((small.float() - 110) / 48)]
        for stage in self.down:
            levels.append(stage(levels[-1]))
        features = levels.pop()
        features = features + self.context[0](features)
        features = features + self.summary(_pooled(features))[..., None, None]
        for layer in self.context[1:]:
            features = features + layer(features)
        overall, levels[0] = _pooled(features), self.skip(levels[0])
        for level in reversed(range(len(levels))):
            features = self.up[level](enlarge(self.narrow[level](features)) + levels[level])
        gates = self.gates(torch.cat([overall, features.amax((2, 3))], 1))
        return nn.functional.pixel_shuffle(self.head(features), 2), gates


class ServedLayout(nn.Module):
    """Gives planes of 0 to 255. One that probably holds nothing is empty, so photos stay whole."""

    def __init__(self, network: LayoutUNet) -> None:
        super().__init__()
        self.network = network

    def forward(self, small: Tensor) -> Tensor:
        odds, gates = self.network(small)
        return (odds.sigmoid() * (255.9 * (gates > 0))[..., None, None]).to(torch.uint8)


def _pooled(features: Tensor) -> Tensor:
    return torch.cat([features.mean((2, 3)), features.amax((2, 3))], 1)
