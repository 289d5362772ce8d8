import math

import numpy as np
import pytest

from evenblur.training.simulation import defects
from tests.overlays import photo
from tests.pictures import scene

RANDOM = np.random.default_rng(0)


@pytest.mark.parametrize(
    "blur",
    [
        lambda point: defects.gaussian_blur(point, 3),
        lambda point: defects.disc_blur(point, 6),
        lambda point: defects.motion_blur(point, 3 * math.sqrt(12), 0.7),
        lambda point: defects.shake_blur(point, 3, RANDOM),
    ],
)
def test_each_blur_spreads_a_point_as_far_as_it_says(blur):
    point = np.zeros((61, 61), np.float32)
    point[30, 30] = 1
    spread = blur(point).clip(0).ravel()
    covariance = np.cov(np.indices(point.shape).reshape(2, -1), aweights=spread, ddof=0)
    assert spread.sum() == pytest.approx(1, abs=1e-3)
    assert np.linalg.eigvalsh(covariance)[-1] ** 0.5 == pytest.approx(3, rel=0.03)


@pytest.mark.parametrize("kind", [np.uint8, np.float32])
def test_recording_keeps_the_type_and_nearly_the_picture(kind):
    colour, luma = scene(61, 83).astype(kind), photo()[:61, :83].astype(kind)
    for before, after in (
        (colour, defects.compress_jpeg(colour, 95)),
        (colour, defects.add_noise(colour, 3, RANDOM)),
        (luma, defects.compress_video(luma, 20)),
    ):
        assert after.dtype == kind
        assert 0 < abs(after.astype(float) - before).mean() < 5
