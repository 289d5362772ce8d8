import itertools

import numpy as np
import pytest
from scipy import stats

from evenblur.blur.curvature import curvature_energy
from evenblur.regions.descriptors import describe, frequencies
from evenblur.regions.descriptors.moments import central_moments
from evenblur.regions.descriptors.runs import run_statistics
from tests import pictures
from tests.regions.scenes import scene_of, stripes

PAPER = ("moments", "runs", "diffusion", "fourier")


def described(pixels, families):
    return describe(scene_of(pixels), stripes(pixels, 2), families, context=False)


def test_the_paper_has_about_eighty_values():
    assert len(described(pictures.scene(32, 32), PAPER)) == 85


@pytest.mark.parametrize(
    ("name", "with_blur"),
    [
        ("moments.variance.change5", "rises"),
        ("runs.short.0", "falls"),
        ("runs.long.most", "rises"),
        ("runs.long.90.change9", "falls"),
        ("diffusion.mean", "falls"),
        ("fourier.deviation", "falls"),
        ("wavelets.least1", "falls"),
        ("wavelets.most3.fall", "rises"),
    ],
)
def test_values_move_the_right_way(name, with_blur):
    grain = np.random.default_rng(0).integers(40, size=(96, 64, 3), dtype=np.uint8)
    textured = pictures.scene(96, 64) + grain
    pixels = np.hstack([textured, pictures.blurred(textured, 4)])
    sharp, blurry = described(pixels, [name.split(".")[0]])[name]
    assert (blurry > sharp) == (with_blur == "rises")


@pytest.mark.parametrize("level", [0, 128, 255])
def test_a_flat_picture_has_finite_values(level):
    columns = described(np.full((16, 16, 3), level, np.uint8), [*PAPER, "wavelets"])
    assert np.isfinite(list(columns.values())).all()


def test_moments_match_scipy():
    regions = stripes(pictures.scene(40, 60), 3)
    for region, moments in enumerate(central_moments(regions, regions.luma).T):
        values = regions.luma[regions.labels == region].astype(float)
        np.testing.assert_allclose(moments, [values.mean(), *stats.moment(values, [2, 3, 4])])


def test_run_lengths_match_the_plain_version():
    colours = np.random.default_rng(0).choice(3, (20, 30), p=(0.7, 0.2, 0.1)).astype(np.int32)
    regions = stripes(pictures.scene(20, 30), 2)
    found = run_statistics(regions, colours, 4)
    for region, part in enumerate(np.hsplit(colours, 2)):
        diagonals = ([side.diagonal(at) for at in range(-19, 15)] for side in (part, part[::-1]))
        expected = []
        for lines in (part, part.T, *diagonals):
            runs = [(key, len(list(run))) for line in lines for key, run in itertools.groupby(line)]
            keys, lengths = np.array(runs).T
            sums = (np.sum(1 / lengths**2), np.sum(lengths**2), np.sum(np.bincount(keys) ** 2))
            expected.append(np.divide(sums, len(runs)))
        for name, values in zip(
            ("short", "long", "inhomogeneity"), np.transpose(expected), strict=True
        ):
            ours = [found[f"{name}.{direction}"][region] for direction in (0, 90, "least", "most")]
            np.testing.assert_allclose(ours, [*values[:2], values.min(), values.max()], rtol=1e-5)
        assert found["colours"][region] == 3


def test_diffusion_matches_the_plain_version():
    rgb = pictures.scene(24, 32)
    values = rgb.astype(float)
    for _ in range(frequencies.DIFFUSION_STEPS):
        padded = np.pad(values, ((1, 1), (1, 1), (0, 0)), "edge")
        for row, column in np.ndindex(rgb.shape[:2]):
            near = padded[row : row + 3, column : column + 3]
            gradient = np.array([near[2, 1] - near[0, 1], near[1, 2] - near[1, 0]]) / 2
            mixed = (near[2, 2] - near[2, 0] - near[0, 2] + near[0, 0]) / 4
            hessian = np.array([[[1, -2, 1] @ near[:, 1], mixed], [mixed, [1, -2, 1] @ near[1]]])
            (least, most), directions = np.linalg.eigh(gradient @ gradient.T)
            along = np.einsum("i,j,ijc", directions[:, 0], directions[:, 0], hessian)
            rate = frequencies.DIFFUSION_RATE / (1 + (most - least) / frequencies.EDGE_CONTRAST**2)
            values[row, column] += rate * along
    # Where the colour doesn't change, any direction is that of least change.
    assert np.quantile(np.abs(frequencies.diffuse(rgb) - values), 0.8) < 0.01


@pytest.mark.parametrize(
    ("frequency", "gain"), [(0.02, 0), (frequencies.CUT_OFF, 0.5), (0.45, 0.96)]
)
def test_the_high_pass_keeps_high_frequencies(frequency, gain):
    wave = np.tile(np.cos(2 * np.pi * frequency * np.arange(200, dtype=np.float32)), (20, 1))
    assert frequencies.high_pass(wave).std() / wave.std() == pytest.approx(gain, abs=0.03)


def test_context_weighs_neighbours_by_their_border():
    regions = stripes(pictures.scene(8, 12), 3)
    regions.labels[:2, 8:] = 1
    around = regions.around(np.array([[1], [10], [100]], np.float32))
    np.testing.assert_allclose(around[:, 0], [10, (8 * 1 + 10 * 100) / 18, 10], rtol=1e-6)


def test_the_detail_that_the_network_sees_matches_the_plain_version():
    luma = pictures.grey(pictures.scene(42, 62))
    energy = np.empty((4, 4, 5), np.float32)
    curvature_energy(luma, energy)
    for found, step in zip(energy, [(0, 1), (1, 0), (1, 1), (1, -1)], strict=True):
        before, after = (np.roll(luma, sign * np.array(step), (0, 1)) for sign in (1, -1))
        curvature = (before.astype(float) + after - 2.0 * luma)[1:-1, 1:-1]
        np.testing.assert_allclose(
            found, (curvature**2).reshape(4, 10, 5, 12).mean((1, 3)), rtol=1e-5
        )
