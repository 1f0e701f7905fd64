"""The field of a probability map, which depends on whether it has noise that can be removed.

A network's map is usually smooth already. Its errors are then not noise, and nothing in the map
tells them from the truth.
"""

import numpy as np

from ...core.arrays import Bytes, Floats, bands
from ...core.control import Control
from ...core.model import Model, model_of_field
from ...core.stack import RELATED, affinity
from ...core.volume import VolumeModel
from ...imageops.blocks import by_cell
from ...imageops.components import Components
from ...imageops.windows import Tile, excerpt, with_margin
from ...networks.noise_network import MARGIN
from ..levels import EVEN, FIELD, LOG_ODDS, STEPS_A_UNIT, TOP_LEVEL
from ..noise import noise_levels
from .labels import LabelFit, fit_labels
from .map_noise import measured_noise, steps_of

MEASURED_PIXELS = 1 << 20
# Noise is everywhere: all but this share of the squares of this side span more than this range.
# And it crosses one half: this share of the pixels have a speck of up to this area.
QUIET_SHARE, SIDE, QUIET_RANGE = 0.25, 8, 0.06
SPECKS_A_PIXEL, LARGEST_SPECK = 1e-3, 30
# But only just. If this share of the specks' pixels are this far past it, they are small objects.
SURE_SHARE, SURE = 0.2, 0.4
# The coupling of a map that is taken as it is, and the least log-odds that it cannot overrule.
BETA, LEAST_ODDS = 0.1, 0.75
# The chances at which one level gives way to the next.
EDGES = (1 / (1 + np.exp(-(LOG_ODDS[1:] + LOG_ODDS[:-1]).astype(np.float64) / 2))).round(10)


def is_noisy(chances: Floats) -> bool:
    part = excerpt(chances, MEASURED_PIXELS)
    cells = part[: len(part) // SIDE * SIDE, : part.shape[1] // SIDE * SIDE]
    if not cells.size:
        return False
    ranges = by_cell(cells, SIDE, np.maximum) - by_cell(cells, SIDE, np.minimum)
    if np.quantile(ranges, QUIET_SHARE) <= QUIET_RANGE:
        return False
    specks, in_specks = 0, np.zeros(part.shape, np.bool_)
    for marks in (Components(part > 0.5), Components(part <= 0.5)):
        specks += int(np.count_nonzero(is_speck := marks.area <= LARGEST_SPECK))
        in_specks |= marks.only(is_speck)
    if specks <= SPECKS_A_PIXEL * part.size:
        return False
    return bool(np.mean(abs(part[in_specks] - 0.5) > SURE) < SURE_SHARE)


def own_levels(chances: Floats) -> Bytes:
    """Each pixel's own log-odds, kept far enough from zero that the result is the map's cut."""
    rows, margin = chances.reshape(-1, chances.shape[-1]), int(LEAST_ODDS * STEPS_A_UNIT)
    levels = np.empty(rows.shape, np.uint8)
    for part in bands(rows.shape):
        own = np.searchsorted(EDGES, rows[part])
        levels[part] = np.where(
            rows[part] > 0.5, own.clip(EVEN + margin, TOP_LEVEL), own.clip(0, EVEN - margin)
        )
    return levels.reshape(chances.shape)


def as_given(chances: Floats, beta: float, strength: float) -> Model:
    """Each pixel's own log-odds make its field."""
    with np.errstate(divide="ignore"):
        odds = np.log(chances, dtype=np.float64) - np.log1p(-chances, dtype=np.float64)
    return model_of_field(odds.round(6) / (2 * strength), beta)


def noisy_map_levels(chances: Floats, strength: float, control: Control) -> Bytes:
    """A map's errors come in patches, so its pixels are not independent evidence."""
    tones, noise = measured_noise(steps_of(excerpt(chances, MEASURED_PIXELS)))

    def tone_of(tile: Tile) -> Floats:
        return tones.take(steps_of(with_margin(chances, tile, MARGIN, mirror=True)))

    return noise_levels(chances.shape, tone_of, noise, strength, control)


def fit_volume_map(chances: Floats, strength: float, control: Control) -> LabelFit:
    """A noisy volume's cut is taken as a mask with flips, in which surer voxels count for more."""
    cut = (chances > 0.5).view(np.uint8)
    if is_noisy(chances[len(chances) // 2]):
        # As many voxels are wrong at either side of one half, so the mean evidence is about 1.
        evidence = np.abs(chances - np.float32(0.5))
        evidence /= np.float32(round(float(evidence[::4].mean(dtype=np.float64)), 4))
        if (fitted := fit_labels(cut, 2, strength, control, evidence)).rate:
            return fitted
    between = BETA * (affinity(cut) >= RELATED)
    levels = own_levels(chances)
    return LabelFit(VolumeModel(BETA, between, levels, FIELD), None)
