"""The grader: a ridge regression from an overview to the grades of real frames.

σ alone doesn't decide whether a frame is worth keeping. Bold detail stays legible under a blur that
wipes out faint detail. Only real frames can teach that, and they are too few for more than this.
"""

from collections.abc import Sequence

import torch
from sklearn.linear_model import Ridge
from torch import Tensor, nn

from evenblur.blur.curvature import DIRECTIONS
from evenblur.blur.sigma.overview import OCTAVES
from evenblur.training.network.encoder import CHANNELS

ENCODER_FEATURES = 2 * (CHANNELS[2] + CHANNELS[3])
FEATURES = ENCODER_FEATURES + OCTAVES + 1
ENCODER_GAIN = 0.12  # the encoder's many features are held back more than the few others
RIDGE = 0.02  # for each example
BLANK_LOG_BLUR = 1.4  # stands for the σ of tiles that hold no evidence


class Grader(nn.Module):
    """Gives log `blur` as a grade would put it."""

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(FEATURES))
        self.register_buffer("gain", torch.ones(FEATURES))
        self.linear = nn.Linear(FEATURES, 1)

    def forward(self, features: Tensor) -> Tensor:
        return self.linear(self.scaled(features))

    def scaled(self, features: Tensor) -> Tensor:
        return (features - self.centre) * self.gain

    @torch.no_grad()
    def fit(self, features: Tensor, log_blurs: Sequence[float]) -> None:
        self.centre, self.gain = features.mean(0), 1 / (features.std(0) + 1e-3)
        self.gain[:ENCODER_FEATURES] *= ENCODER_GAIN
        ridge = Ridge(RIDGE * len(features)).fit(self.scaled(features).numpy(), log_blurs)
        self.linear.weight[0], self.linear.bias[0] = (
            torch.tensor(ridge.coef_),
            float(ridge.intercept_),
        )


def grader_features(middle: Tensor, coarse: Tensor, detail: Tensor, tiles: Tensor) -> Tensor:
    """The encoder's means and deviations; the field's detail and brightness; and the tiles' σ."""
    pooled = []
    for stage in middle.float(), coarse.float():
        mean = stage.mean((2, 3))
        pooled += [mean, ((stage * stage).mean((2, 3)) - mean * mean).relu().sqrt()]
    # The finest octave is left out, since it depends on the size at which a frame was recorded.
    sums = detail[:, DIRECTIONS:].float().mean((2, 3))
    means = 255 * sums[:, :-1] / (sums[:, -1:] + 1)
    octaves = means[:, :-1].unflatten(1, (-1, DIRECTIONS)).mean(2)
    of_tiles = tiles[:, 1:2] + (1 - tiles[:, :1]) * BLANK_LOG_BLUR
    return torch.cat([*pooled, octaves, (means[:, -1:] + 8).log(), of_tiles], 1)
