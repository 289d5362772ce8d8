"""The σ that an area's tiles show, at whatever scale they show it best."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from evenblur.arrays import Array, Floats
from evenblur.blur.area import Area
from evenblur.blur.sigma.features import Tiles, describe
from evenblur.blur.sigma.tiles import MIN_SIDE, View

# From tiles' features to σ, the expected error of its logarithm, and the chance of evidence: first
# the picture's, and then each tile's.
Network = Callable[[Floats], Sequence[Array]]

STRAY_SHARE = 1 / 16  # of the tiles, which a missed letter or glint may make crisp
# Rounding leaves crisp steps in a smooth gradient. A view with little more detail than those holds
# no evidence, and a faint one is believed only if the next view doesn't show heavy blur.
MIN_DETAIL, FAINT_DETAIL = 0.7, 3.0
DOUBT = 1.5  # expected errors within which a tile is taken to have the picture's σ
HANDOVER = (6.0, 8.0)  # pixels of σ over which the half-size picture's estimate takes over
# Rebuilding the odd rows blurs by this σ. What looks finer is the comb's trace, which compression
# leaves in both fields.
ONE_FIELD_SIGMA = 0.5**0.5


@dataclass(frozen=True)
class SigmaEstimate:
    """σ is in the frame's pixels. It is None, with no tiles, where nothing holds evidence."""

    sigma: float | None
    error: float  # the expected error of its logarithm
    tile_sigmas: Floats
    tile_weights: Floats  # each tile's share of the evidence


NO_EVIDENCE = SigmaEstimate(None, 1, np.empty(0, np.float32), np.empty(0, np.float32))


def estimate_sigma(area: Area, network: Network, halve_above: int = 0) -> SigmaEstimate:
    """Heavy blur is sought at half the size too, while there are over `halve_above` pixels."""
    if min(area.luma.shape) < MIN_SIDE:
        return NO_EVIDENCE
    estimate = _estimate(View.of(area), network, halve_above, scale=1)
    if area.combed and estimate.sigma is not None:
        tile_sigmas = np.maximum(estimate.tile_sigmas, ONE_FIELD_SIGMA)
        return replace(
            estimate, sigma=max(estimate.sigma, ONE_FIELD_SIGMA), tile_sigmas=tile_sigmas
        )
    return estimate


def _estimate(view: View, network: Network, halve_above: int, scale: int) -> SigmaEstimate:
    tiles = describe(view)
    own = estimate_tiles(tiles, network, scale)
    start, end = (scale * limit for limit in HANDOVER)
    settled = own.sigma is not None and own.sigma <= start and tiles.detail > FAINT_DETAIL
    if settled or view.luma.size <= halve_above or (halved := view.halved()) is None:
        return own
    coarse = _estimate(halved, network, halve_above, 2 * scale)
    if own.sigma is None or coarse.sigma is None:
        return coarse if own.sigma is None else own
    if own.sigma <= start:
        return coarse if coarse.sigma > end else own
    # The coarse view can't see fine blur, so it may only refine what this one found.
    trust = max((end - own.sigma) / (end - start), 0)
    sigma = trust * own.sigma + (1 - trust) * max(coarse.sigma, start)
    return replace(own if trust > 0.5 else coarse, sigma=sigma)


def estimate_tiles(tiles: Tiles, network: Network, scale: int = 1) -> SigmaEstimate:
    if tiles.detail <= MIN_DETAIL:
        return NO_EVIDENCE
    ranked = np.argsort(tiles.crispness)
    # The crispest tiles count only where the others hold nothing, as for one small object.
    for kept in ranked[: len(ranked) - int(STRAY_SHARE * len(ranked))], ranked:
        sigmas, errors, evidence = network(tiles.features[kept])
        if evidence[0] > 0.5:
            break
    else:
        return NO_EVIDENCE
    telling = evidence[1:] >= min(evidence[1:].max(), 0.5)
    departures = _believed(np.log(sigmas[1:] / sigmas[0])[telling], errors[1:][telling])
    sigma, shares = scale * float(sigmas[0]), tiles.shares[kept][telling]
    return SigmaEstimate(
        sigma,
        float(errors[0]),
        (sigma * np.exp(departures)).astype(np.float32),
        shares / shares.sum(),
    )


def _believed(departures: Array, errors: Array) -> Array:
    """Tiles' log σ less the picture's, without what chance explains: a tile alone is unsure."""
    doubt = (DOUBT * errors) ** 2
    return departures * (1 - doubt / np.maximum(departures**2, doubt))
