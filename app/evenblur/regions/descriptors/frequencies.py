"""The high frequencies of a region: by diffusion, by Fourier transform, and by wavelets."""

import cv2
import numpy as np

from evenblur.arrays import Array, Bytes, Floats
from evenblur.kernel import kernel
from evenblur.regions.descriptors.moments import Columns, central_moments
from evenblur.regions.scene import Scene
from evenblur.regions.segmentation import Segmentation

DIFFUSION_STEPS = 3
DIFFUSION_RATE = 0.2  # of time, a step
EDGE_CONTRAST = 30  # grey levels a pixel; diffusion along an edge this strong is halved
CUT_OFF = 0.2  # cycles a pixel
MARGIN = 8  # pixels mirrored around the picture, so that its opposite sides make no edge
WAVELET_LEVELS = 4
FLOOR = 0.05  # grey levels; keeps the logarithm of a flat region finite


def diffusion(scene: Scene, regions: Segmentation) -> Columns:
    difference = cv2.absdiff(regions.rgb.astype(np.float32), diffuse(regions.rgb))
    return _first_moments(regions, cv2.transform(difference, np.full((1, 3), 1 / 3)))


def fourier(scene: Scene, regions: Segmentation) -> Columns:
    return _first_moments(regions, np.abs(high_pass(regions.luma)))


def wavelets(scene: Scene, regions: Segmentation) -> Columns:
    """The energy in each band of an undecimated Haar transform, and its fall to the finer level."""
    smooth, columns, finer = regions.luma, {}, None
    for level in range(1, WAVELET_LEVELS + 1):
        smooth, *bands = haar_step(smooth, 2 ** (level - 1))
        across, down, diagonal = (_log(np.sqrt(regions.means(band**2))) for band in bands)
        energies = {
            "least": np.minimum(across, down),
            "most": np.maximum(across, down),
            "diagonal": diagonal,
        }
        for name, energy in energies.items():
            columns[f"{name}{level}"] = energy
            if finer:
                columns[f"{name}{level}.fall"] = energy - finer[name]
        finer = energies
    return columns


def haar_step(plane: Floats, gap: int) -> tuple[Floats, Floats, Floats, Floats]:
    """The mean, and the change across, down and diagonally, of four pixels `gap` apart."""
    before, after = gap // 2, gap - gap // 2
    padded = cv2.copyMakeBorder(plane, before, after, before, after, cv2.BORDER_REFLECT) / 4
    sums, changes = padded[:, gap:] + padded[:, :-gap], padded[:, gap:] - padded[:, :-gap]
    return (
        sums[gap:] + sums[:-gap],
        changes[gap:] + changes[:-gap],
        sums[gap:] - sums[:-gap],
        changes[gap:] - changes[:-gap],
    )


def high_pass(plane: Floats) -> Array:
    """A second-order Butterworth filter, applied in the Fourier domain."""
    height, width = plane.shape
    rows, columns = (cv2.getOptimalDFTSize(side + 2 * MARGIN) for side in plane.shape)
    padding = (MARGIN, rows - height - MARGIN, MARGIN, columns - width - MARGIN)
    spectrum = np.fft.rfft2(cv2.copyMakeBorder(plane, *padding, cv2.BORDER_REFLECT))
    squared = np.add.outer(np.fft.fftfreq(rows) ** 2, np.fft.rfftfreq(columns) ** 2, dtype="f4")
    spectrum *= squared**2 / (squared**2 + CUT_OFF**4)
    return np.fft.irfft2(spectrum, (rows, columns))[MARGIN:, MARGIN:][:height, :width]


def diffuse(rgb: Bytes) -> Floats:
    """Sapiro and Ringach (1996): smooth all channels in the direction of least colour change."""
    planes = np.ascontiguousarray(rgb.transpose(2, 0, 1), np.float32)
    for _ in range(DIFFUSION_STEPS):
        _diffusion_step(np.pad(planes, ((0, 0), (1, 1), (1, 1)), "edge"), planes)
    return cv2.merge(list(planes))


def _first_moments(regions: Segmentation, plane: Floats) -> Columns:
    mean, variance, *_ = central_moments(regions, plane)
    return {"mean": _log(mean), "deviation": _log(np.sqrt(variance))}


def _log(values: Array) -> Array:
    return np.log(values + FLOOR)


@kernel
def _diffusion_step(padded: Floats, out: Floats) -> None:
    _, height, width = out.shape
    metric = np.empty((3, width), np.float32)  # Di Zenzo's tensor: xx − yy, 2xy, then the rate
    for row in range(height):
        metric[:] = 0
        for plane in padded:
            above, middle, below = plane[row], plane[row + 1], plane[row + 2]
            for column in range(width):
                across = (middle[column + 2] - middle[column]) / 2
                down = (below[column + 1] - above[column + 1]) / 2
                metric[0, column] += across * across - down * down
                metric[1, column] += 2 * across * down
        for column in range(width):
            gap = np.sqrt(metric[0, column] ** 2 + metric[1, column] ** 2)  # of the eigenvalues
            metric[0, column] /= gap + 1e-6
            metric[1, column] /= gap + 1e-6
            metric[2, column] = DIFFUSION_RATE / (1 + gap / EDGE_CONTRAST**2)
        for channel in range(3):
            above, middle, below = (
                padded[channel, row],
                padded[channel, row + 1],
                padded[channel, row + 2],
            )
            for column in range(width):
                centre = middle[column + 1]
                across = middle[column] + middle[column + 2] - 2 * centre
                down = above[column + 1] + below[column + 1] - 2 * centre
                mixed = (below[column + 2] - below[column] - above[column + 2] + above[column]) / 4
                cosine, sine = metric[0, column], metric[1, column]  # of twice the gradient's angle
                along = (across * (1 - cosine) + down * (1 + cosine)) / 2 - mixed * sine
                out[channel, row, column] = centre + metric[2, column] * along
