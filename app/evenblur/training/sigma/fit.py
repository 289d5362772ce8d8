"""Fitting the σ network to examples."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from evenblur.arrays import Floats
from evenblur.progress import track
from evenblur.training.sigma.examples import Example
from evenblur.training.sigma.network import Batch, Weights, gradients, initial_weights

BATCH = 128  # pictures
RATE = 3e-3  # at its peak
DECAY = 0.1
WARM_UP = 0.03  # of the steps
MOMENTA = (0.9, 0.99)  # Adam's
RIDGE = 0.003  # added to the standardized variances, so that whitening lifts no mere noise


def stack(examples: Sequence[Example]) -> Batch:
    return Batch(
        np.concatenate([example.features for example in examples]),
        np.array([len(example.features) for example in examples]),
        np.array([example.log_sigma for example in examples], np.float32),
        np.concatenate([example.tile_log_sigmas for example in examples]),
        np.concatenate([example.tile_evidence for example in examples]),
    )


def fit(examples: Sequence[Example], epochs: int, random: np.random.Generator) -> Weights:
    """Adam with decoupled weight decay, on whitened features. The result takes them raw."""
    centre, whitening = _whiten(stack(examples[:5000]).features)
    examples = [replace(each, features=(each.features - centre) @ whitening) for each in examples]
    weights = initial_weights(len(centre), random)
    means, squares = ({name: 0 * layer for name, layer in weights.items()} for _ in range(2))
    batches = math.ceil(len(examples) / BATCH)
    for epoch in track(range(epochs), "Training"):
        for index, chosen in enumerate(np.array_split(random.permutation(len(examples)), batches)):
            progress = (epoch + (index + 1) / batches) / epochs
            rate = RATE * min(progress / WARM_UP, 1 - progress)
            for name, slope in gradients(weights, stack([examples[at] for at in chosen])).items():
                means[name] += (1 - MOMENTA[0]) * (slope - means[name])
                squares[name] += (1 - MOMENTA[1]) * (slope**2 + 1e-16 - squares[name])
                weights[name] -= rate * (
                    means[name] / np.sqrt(squares[name]) + DECAY * weights[name]
                )
    matrix = whitening @ weights["hidden"][:-1]
    return weights | {"hidden": np.vstack([matrix, weights["hidden"][-1] - centre @ matrix])}


def _whiten(features: Floats) -> tuple[Floats, Floats]:
    """Blur shows in small differences between energies that mostly rise and fall together."""
    centre, spread = features.mean(axis=0, dtype=np.float64), features.std(axis=0) + 1e-3
    variances, axes = np.linalg.eigh(np.cov(((features - centre) / spread).T))
    whitening = axes / np.sqrt(variances + RIDGE) / spread[:, None]
    return centre.astype(np.float32), whitening.astype(np.float32)
