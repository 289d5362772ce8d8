"""Each of the paper's descriptors against a plain version, and what all descriptors promise."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from scipy import linalg, ndimage
from skimage.feature import local_binary_pattern

from evenblur.errors import TooSmallError
from evenblur.media.frame import Frame
from evenblur.texture import lbp, mfs
from evenblur.texture.descriptors import DESCRIPTORS, PAPER_DESCRIPTORS
from tests.pictures import grey, scene

# Wide enough to be walked in several strips.
PICTURE = grey(scene(90, 1100))
PLANE = PICTURE.astype(float)


def shares(codes, count):
    return np.bincount(codes.ravel(), minlength=count) / codes.size


def plain_patterns(plane, radius):
    rows, columns = np.indices(plane.shape)[:, radius:-radius, radius:-radius]
    codes = 0
    for bit in range(8):
        angle = bit * np.pi / 4
        place = rows - radius * np.sin(angle), columns + radius * np.cos(angle)
        neighbour = ndimage.map_coordinates(plane, place, order=1, mode="nearest")
        codes = codes + (neighbour > plane[rows, columns] - 1e-9) * 2**bit
    return codes


def plain_mrlbp(plane):
    uniform = [code for code in range(256) if (f"{code:08b}" * 2)[:9].count("01") <= 1]
    parts = []
    for radius in (1, 2):
        histogram = shares(plain_patterns(plane, radius), 256)[uniform]
        parts += [*histogram, 1 - histogram.sum()]
    return parts


def gradient(plane):
    return np.sqrt(ndimage.sobel(plane, 0) ** 2 + ndimage.sobel(plane, 1) ** 2)


def plain_elbp(plane):
    return shares(plain_patterns(gradient(plane)[1:-1, 1:-1], 1), 256)


def plain_mfs(plane):
    dimensions = []
    measures = plane, gradient(plane), abs(ndimage.laplace(plane))
    for measure, span in zip(measures, mfs.SPANS, strict=True):
        sums = [ndimage.uniform_filter(measure + 1, side) * side**2 for side in mfs.WINDOWS]
        logs = np.log(sums)[:, 5:-5, 5:-5]
        density = np.polyfit(np.log(mfs.WINDOWS), logs.reshape(len(logs), -1), 1)[0]
        levels = np.digitize(density, np.linspace(2 - span, 2 + span, 26)[1:-1])
        for level in range(25):
            rows, columns = np.nonzero(levels.reshape(logs.shape[1:]) == level)
            counts = [len(np.unique(rows // box * 9999 + columns // box)) for box in mfs.BOXES]
            dimensions.append(-np.polyfit(np.log(mfs.BOXES), np.log(np.maximum(counts, 1)), 1)[0])
    return dimensions


def plain_ecm(plane):
    ring = ([1, 0, 0, 0, 1, 2, 2, 2], [2, 2, 1, 0, 0, 0, 1, 2])
    responses = []
    for turn in (0, 4, 1, 5, 2, 6, 3, 7):  # the order in which ties are settled
        compass = np.zeros((3, 3))
        compass[ring] = np.roll([2, 1, 0, -1, -2, -1, 0, 1], turn)
        responses.append(ndimage.correlate(plane, compass))
    direction = np.array([0, 4, 1, 5, 2, 6, 3, 7])[np.argmax(responses, axis=0)]
    strength = np.max(responses, axis=0)
    here, there = np.s_[2:-2, 2:-2], np.s_[3:-1, 3:-1]
    edge = strength > strength[here].max() / 4
    return shares((8 * direction[here] + direction[there])[edge[here] & edge[there]], 64)


def plain_lpq(plane):
    rows, columns = np.mgrid[-7:8, -7:8].reshape(2, -1)
    filters = []
    for across, down in [(1, 0), (0, 1), (1, 1), (1, -1)]:
        wave = np.exp(-2j * np.pi * (across * columns + down * rows) / 15)
        filters += [wave.real, wave.imag]
    filters = np.array(filters)
    correlation = 0.9 ** np.hypot(rows[:, None] - rows, columns[:, None] - columns)
    whitened = linalg.solve(linalg.sqrtm(filters @ correlation @ filters.T), filters)
    windows = sliding_window_view(plane, (15, 15)).reshape(-1, 225)
    return shares((windows @ whitened.T > 1e-3) @ 2 ** np.arange(8), 256)


@pytest.mark.parametrize(
    ("name", "plain", "tolerance"),
    [
        ("mrlbp", plain_mrlbp, 1e-6),
        ("elbp", plain_elbp, 2e-4),
        ("mfs", plain_mfs, 5e-3),
        ("ecm", plain_ecm, 1e-6),
        ("lpq", plain_lpq, 1e-4),
    ],
)
def test_matches_the_plain_version(name, plain, tolerance):
    vector = PAPER_DESCRIPTORS[name](Frame(PICTURE), None)
    assert vector == pytest.approx(np.array(plain(PLANE)), abs=tolerance)


@pytest.mark.parametrize("radius", lbp.RADII)
def test_patterns_match_scikit_image(radius):
    noise = np.random.default_rng(0).integers(256, size=(80, 90), dtype=np.uint8)
    theirs = local_binary_pattern(noise, 8, radius)[radius:-radius, radius:-radius]
    # Its rounding errors settle an exact tie either way.
    assert np.mean(lbp.patterns(noise.astype(np.float32), radius) == theirs) > 0.999


@pytest.mark.parametrize("name", DESCRIPTORS)
class TestEveryDescriptor:
    def test_a_flat_picture_is_defined(self, name):
        for value in (0, 128, 255):
            vector = DESCRIPTORS[name](Frame(np.full((64, 64), value, np.uint8)), None)
            assert vector.dtype == np.float32
            assert np.isfinite(vector).all()

    def test_grey_equals_its_colour_and_deep_copies(self, name):
        frame = Frame(grey(scene(64, 80)))
        vector = DESCRIPTORS[name](frame, None)
        for copy in Frame(frame.rgb), Frame(frame.pixels * np.uint16(257), depth=16):
            assert DESCRIPTORS[name](copy, None) == pytest.approx(vector, abs=1e-4)

    def test_pixels_outside_the_mask_have_no_say(self, name):
        picture, mask = scene(128, 200), np.zeros((128, 200), np.uint8)
        mask[:, :128] = 255
        other = np.where(mask[..., None], picture, scene(128, 200, seed=1))
        vectors = [DESCRIPTORS[name](Frame(pixels), mask) for pixels in (picture, other)]
        assert vectors[0] == pytest.approx(vectors[1], abs=1e-4)

    @pytest.mark.parametrize("shape", [(1, 1), (1, 5000), (5000, 2)])
    def test_a_tiny_picture_is_refused(self, name, shape):
        with pytest.raises(TooSmallError, match="larger picture"):
            DESCRIPTORS[name](Frame(np.zeros(shape, np.uint8)), None)

    def test_an_empty_mask_is_refused(self, name):
        with pytest.raises(TooSmallError):
            DESCRIPTORS[name](Frame(scene(64, 64)), np.zeros((64, 64), np.uint8))
