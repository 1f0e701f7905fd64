"""What the package might measure in the margins of a page, of which training sees only a crop."""

import numpy as np

from perfect_denoise.networks.margins import Margins

from ..chance import Chance, Plane


def measured(rates: Plane, other: Plane, chance: Chance) -> Margins:
    """`rates` are the specks to a block in the crop, by class as in `Margins`, and `other` are
    those of some unrelated dirt."""
    if chance.of(0.1):
        return Margins(0, np.zeros(len(rates), np.int64))
    # Dirt is patchy, and sometimes lies only among the content.
    spread = chance.weighted({0.7: 6, 1.6: 3})
    rates = rates * np.exp(chance.normal(spread) - 4.5 * chance.of(0.03))
    if chance.of(0.2):
        # The margins have dirt of their own, or the first pass took some content there for dirt.
        rates = rates + _scaled(other, chance.scale(1e-4, 0.1))
    return _counted(
        rates, chance.scale(300, 12000) if chance.of(0.7) else chance.scale(5, 300), chance
    )


def nearly_spotless(other: Plane, chance: Chance) -> Margins:
    """The margins of a drawing, which may have a little dust like the `other` dirt."""
    rates = _scaled(other, chance.pick([0, 0, chance.scale(1e-4, 0.01)]))
    return _counted(rates, chance.scale(40, 12000), chance)


def _scaled(rates: Plane, total: float) -> Plane:
    return rates * total / (rates[-1] + 1e-6)


def _counted(rates: Plane, area: float, chance: Chance) -> Margins:
    blocks, by_size = int(area), rates[:-1] * chance.rng.lognormal(0, 0.35, len(rates) - 1)
    dirty = chance.rng.binomial(blocks, -np.expm1(-by_size))
    return Margins(blocks, np.append(dirty, round(blocks * (1 - np.prod(1 - dirty / blocks)))))
