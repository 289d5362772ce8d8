from dataclasses import replace

import numpy as np
import pytest
from evenblur.training.sigma.network import Batch, forward, gradients, initial_weights, to_onnx

from evenblur.store.onnx_model import OnnxModel
from evenblur.training.sigma import network

RANDOM = np.random.default_rng(0)
WEIGHTS = initial_weights(6, RANDOM)
BATCH = Batch(
    features=RANDOM.normal(size=(9, 6)),
    counts=np.array([4, 1, 4]),
    log_sigmas=np.array([0.5, np.nan, -1]),
    tile_log_sigmas=np.array([0, 1, np.nan, 2, 0, 1, np.nan, -1, 0.5]),
    tile_evidence=np.array([1, 0, 1, 1, 0, 1, 1, 0, 1.0]),
)


def loss(weights):
    def each(outputs, targets, evidence):
        log_sigma, log_error, odds = outputs.T
        error = np.hypot(log_sigma - targets, network.SMOOTHING)
        laplace = np.nan_to_num(error * np.exp(-log_error) + network.TYPICAL_ERROR * log_error)
        return laplace + network.EVIDENCE_LOSS * (np.logaddexp(0, odds) - odds * evidence)

    values = forward(weights, BATCH)
    tiles = each(values["tile_outputs"], BATCH.tile_log_sigmas, BATCH.tile_evidence)
    pictures = each(values["picture_outputs"], BATCH.log_sigmas, np.array([1, 0, 1]))
    return (pictures + network.TILE_LOSS * BATCH.pool(tiles) / BATCH.counts).mean()


@pytest.mark.parametrize("layer", network.LAYERS)
def test_gradients_match_finite_differences(layer):
    step = 1e-6 * RANDOM.normal(size=WEIGHTS[layer].shape)
    up, down = (loss(WEIGHTS | {layer: WEIGHTS[layer] + sign * step}) for sign in (1, -1))
    assert (gradients(WEIGHTS, BATCH)[layer] * step).sum() == pytest.approx(
        (up - down) / 2, rel=1e-3
    )


def test_the_stored_graph_judges_the_picture_and_each_tile_alone():
    alone = replace(BATCH, counts=np.ones(9, int))
    expected = np.vstack(
        [
            forward(WEIGHTS, BATCH)["picture_outputs"][:1],
            forward(WEIGHTS, alone)["picture_outputs"][:4],
        ]
    )
    graph = OnnxModel(to_onnx(WEIGHTS))
    sigmas, errors, evidence = graph.run(BATCH.features[:4].astype(np.float32))
    np.testing.assert_allclose(np.log(errors / network.TYPICAL_ERROR), expected[:, 1], atol=1e-5)
    np.testing.assert_allclose(np.log(sigmas), expected[:, 0], atol=1e-5)
    np.testing.assert_allclose(evidence, 1 / (1 + np.exp(-expected[:, 2])), atol=1e-5)
