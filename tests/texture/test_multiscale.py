import cv2
import numpy as np
import pytest
from scipy import ndimage

from evenblur.media.frame import Frame
from evenblur.texture.multiscale import multiscale
from tests.pictures import grey, scene

# Odd at every level, so that the pyramid of a turned picture samples the same places.
PICTURE = scene(129, 97)


def smooth(plane, taps, sigma):
    return cv2.GaussianBlur(plane, (taps, taps), sigma)


def plain_shapes(plane, scale):
    def apply(stencil):
        return ndimage.correlate(plane, np.array(stencil, float))[1:-1, 1:-1]

    across = np.outer([1, 4, 1], [-1, 0, 1]) / 12
    slope = scale * (apply(across) + 1j * apply(across.T))
    laplacian = scale**2 * apply([[1, 4, 1], [4, -20, 4], [1, 4, 1]]) / 12
    straight = apply([[0, -1, 0], [1, 0, 1], [0, -1, 0]]) / 2
    saddle = scale**2 * (straight + 1j * apply([[1, 0, -1], [0, 0, 0], [-1, 0, 1]]) / 4)
    turned = saddle * np.exp(-2j * np.angle(slope)) * (abs(slope) > 1e-6)
    return slope, saddle, [abs(slope), laplacian, abs(saddle), turned.real, abs(turned.imag)]


def agreement(fine, coarse):
    return np.cos(np.angle(fine) - np.angle(coarse)) * np.sqrt(abs(fine * coarse))


def box_sums(plane, side):
    plane = np.pad(plane, 1)
    for axis in 0, 1:
        plane = np.add.reduceat(plane, range(0, plane.shape[axis], side), axis)
    return plane


def plain_level(plane, brightness):
    coarse = smooth(plane, 7, 1.1)
    slope, saddle, shapes = plain_shapes(plane, 1)
    coarse_slope, coarse_saddle, coarse_shapes = plain_shapes(coarse, 2)
    spot = (coarse - smooth(coarse, 13, 2.5))[1:-1, 1:-1]
    agreements = agreement(slope, coarse_slope), agreement(saddle, coarse_saddle)
    maps = np.reshape([*shapes, *coarse_shapes, *agreements, spot], (13, -1))

    magnitude, root = abs(maps).mean(1) + 0.01, np.sqrt((maps**2).mean(1)) + 0.01
    strengths = [magnitude.mean() / brightness, *magnitude / magnitude.mean(), *root / magnitude]
    skews = np.arcsinh((maps**3).mean(1) / root**3)[[1, 3, 6, 8, 12]]

    energy = np.linalg.norm(maps, axis=0)
    even = 2 * maps / (energy + energy.mean() + 0.01)
    spread = even.std(1) + 1e-3
    correlations = (np.cov(even, bias=True) / np.outer(spread, spread))[np.triu_indices(13, 1)]

    coherence = [
        abs(box_sums(abs(slope) * np.exp(1j * harmonic * np.angle(slope)), side)).sum()
        / (slope.size * magnitude[0])
        for harmonic in (2, 4)
        for side in (2, 4, 8, 16, 1000)
    ]
    share = energy.reshape(slope.shape) / (energy.mean() + 0.01)
    patchiness = []
    for side in 2, 4, 8, 16:
        counts = box_sums(np.ones(slope.shape), side)
        means = box_sums(share, side) / np.maximum(counts, 1)
        patchiness.append(np.average((means - share.mean()) ** 2, weights=counts) ** 0.25)
    parts = np.log(strengths), skews, even.mean(1), np.log(spread), correlations
    return np.hstack([*parts, np.sqrt(coherence), patchiness])


def plain_luma_statistics(luma):
    plane, brightness = luma.astype(float), luma.mean() + 4
    across, down = plane[1:-1, 2:], plane[2:, 1:-1]
    back, up, centre = plane[1:-1, :-2], plane[:-2, 1:-1], plane[1:-1, 1:-1]
    steps = abs(across - back) + abs(down - up)
    grain = steps, across + back + down + up - 4 * centre, across + back - down - up
    parts = [np.log([brightness, *((abs(each).mean() + 0.01) / brightness for each in grain)])]
    for _ in range(3):
        plane = cv2.pyrDown(plane)
        parts.append(plain_level(plane, brightness))
    return np.hstack(parts)


def test_matches_the_plain_version():
    noise = np.random.default_rng(0).integers(8, size=PICTURE.shape[:2], dtype=np.uint8)
    luma = grey(PICTURE) + noise  # a flat part's slope has no direction to agree on
    vector = multiscale(Frame(luma))
    assert vector[:-30] == pytest.approx(plain_luma_statistics(luma), abs=2e-3)
    assert not vector[-30:].any()


def distance(first, second):
    return np.median(abs(multiscale(Frame(first)) - multiscale(Frame(second))))


@pytest.mark.parametrize(
    "change",
    [np.rot90, np.fliplr, lambda pixels: pixels * 0.6],
    ids=["turned", "mirrored", "darker"],
)
def test_barely_changes_with_orientation_or_light(change):
    changed = np.ascontiguousarray(change(PICTURE), np.uint8)
    assert distance(PICTURE, changed) < distance(PICTURE, scene(129, 97, seed=1)) / 10


def test_colour_follows_the_ratios_of_the_channels():
    flat = np.full((40, 40, 3), (200, 100, 50), np.uint8)
    assert multiscale(Frame(flat))[-30:-28] == pytest.approx(np.log([208 / 108, 58 / 108]))


def test_a_large_picture_is_the_mean_of_its_tiles():
    halves = [grey(scene(40, 500, seed)) for seed in (0, 1)]
    mean = np.mean([multiscale(Frame(half)) for half in halves], axis=0)
    assert multiscale(Frame(np.hstack(halves))) == pytest.approx(mean, abs=1e-5)
