"""A field learned from a page with independent flips.

What a blind-spot network says of a pixel (Noise2Self: Batson and Royer, 2019) and the pixel's own
likelihood together make the field.
"""

import numpy as np

from ...core.arrays import Bits, Bytes, is_mostly_black
from ...core.control import Control
from ...core.model import Model
from ...imageops.windows import (
    Tile,
    box_sum,
    places_of,
    tiles,
    without_margin,
)
from ...networks.blind_spot import MARGIN, MOST_EXAMPLES, BlindSpotNetwork, crowd_of
from ..levels import TOP_LEVEL, levels_for, model_for, without_pull
from ..plain import fit_beta
from .flip_rates import FlipRates

# With about this many busy pixels, the learned field and the plain model count equally.
TOO_FEW = 700

BETA = 0.4
# The share of the neighbours' pull that is taken out of the field.
ALREADY_HEARD = 0.8
FLAT_LOG_ODDS = 8


def read_flipped(ink: Bits, rates: FlipRates, strength: float, control: Control) -> Model:
    from ...networks.flip_network import Levels, read_flips
    from ..levels import OUTPUT_ODDS, levels_or_fixed
    colour = not is_mostly_black(ink)
    ink_rates, sign = (rates, 1) if colour else (rates.inverted(), -1)
    own = np.array(ink_rates.field(), np.float32)[:, None] * np.float32(2 / strength)
    levels = Levels(
        levels_or_fixed(sign * (np.array([-25, 25], np.float32) + own)),
        levels_or_fixed(sign * (OUTPUT_ODDS + own)),
    )
    return model_for(0.25, read_flips(ink, colour, ink_rates, 4, levels, control)[0])


def learn_flips(
    ink: Bits, rates: FlipRates, known: Bits | None, strength: float, seed: int, control: Control
) -> Model:
    inverted = is_mostly_black(ink)
    ink_rates = rates.inverted() if inverted else rates
    network = BlindSpotNetwork(ink_rates, inverted, seed, control)
    busy = network.train(ink, known, MOST_EXAMPLES)

    trust = 1 / (1 + (TOO_FEW / max(busy * (1 - sum(rates)) ** 2, 1e-3)) ** 2)
    trust = 1 if trust > 0.98 else trust
    plain_beta = fit_beta(ink, rates, seed, control) if trust < 1 else 0
    levels = np.empty(ink.shape, np.uint8)

    def fill(tile: Tile) -> None:
        levels[tile] = _levels(network, ink_rates, ink, tile, trust, strength)

    control.map(fill, tiles(ink.shape))
    return model_for(round(trust * BETA + (1 - trust) * plain_beta, 3), levels)


def _levels(
    network: BlindSpotNetwork,
    rates: FlipRates,
    ink: Bits,
    tile: Tile,
    trust: float,
    strength: float,
) -> Bytes:
    planes = network.planes(ink, tile)
    seen, crowd, wide = planes[0], crowd_of(planes), box_sum(planes[1], 5, 3)
    # The network is asked only where it could matter. Elsewhere the area's colour is sure.
    area_is_ink = crowd > 16
    stands_out = (seen != area_is_ink) & network.is_mixed(wide - seen, 224, 224)
    places = places_of(network.is_busy(crowd) | stands_out, MARGIN - 1)

    own = np.array(rates.field(), np.float32) * np.float32(2 / strength)
    flat = levels_for(np.array([[-trust], [trust]], np.float32) * FLAT_LOG_ODDS + own)
    levels = _choose(area_is_ink, _choose(seen, *flat[0]), _choose(seen, *flat[1]))

    own_odds = own[seen.reshape(-1)[places]]
    context = network.predict(planes, places)
    context = without_pull(context, levels, places, ALREADY_HEARD * BETA, own_odds)
    levels.reshape(-1)[places] = levels_for(np.float32(trust) * context + own_odds)
    levels = without_margin(levels, MARGIN)
    return TOP_LEVEL - levels if network.inverted else levels


def _choose(condition: Bits | Bytes, if_false: Bytes, if_true: Bytes) -> Bytes:
    """As np.where, but several times faster on bytes."""
    return if_false ^ (if_false ^ if_true) * condition.view(np.uint8)
