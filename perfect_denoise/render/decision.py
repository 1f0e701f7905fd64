"""From each pixel's probability to its colour."""

import itertools

import numpy as np

from ..core.arrays import Bits, Floats, Values, bands, count_true
from ..core.chances import BLOCK, Chances, Costs
from ..core.control import Control
from ..core.volume import VolumeModel
from ._decision import likelier

# On a draw from the prior a change must be likelier right than wrong by this margin, and all the
# changes together must gain by this many deviations.
CAUTION, SURE_GAIN = 0.08, 3


def likelier_colours(
    chances: Chances, observed: Bits, void: Bits | None, control: Control, in_place: bool = False
) -> tuple[Bits, float]:
    """The image, and the number of errors to expect in it. Ties and the void keep the observed
    colour, and `chances` is changed to agree. `in_place` spares a copy of its settled colours."""
    if void is not None:
        np.copyto(chances.whole(), observed, where=void)
    image = observed if chances.settled is None else chances.settled
    image = image if in_place and image is not observed else image.copy()

    def of_band(blocks: slice) -> float:
        rows = slice(BLOCK * blocks.start, BLOCK * blocks.stop)
        as_bytes = (
            p.view(np.uint8) for p in (chances.is_open[blocks], observed[rows], image[rows])
        )
        return likelier(chances.plane[rows], *as_bytes)

    return image, sum(control.map(of_band, bands(chances.is_open.shape, 1 << 12)))


def likelier_labels(
    model: VolumeModel, chances: Floats, seen: Values, cleaned: Values, control: Control
) -> float:
    """The same choice between each voxel's two labels, into `cleaned`. `chances` are of the second.
    With many labels they become the chance that the one seen is wrong."""
    rivals, width = model.rivals, seen.shape[2]
    was_second = np.ascontiguousarray(seen if rivals is None else seen == rivals[..., 1])
    flat = Chances.of(chances.reshape(-1, width))
    is_second, errors = likelier_colours(flat, was_second.reshape(-1, width), None, control)
    cleaned[:] = model.chosen(is_second.reshape(seen.shape))
    if rivals is not None:
        for depth, rows in itertools.product(range(len(seen)), list(bands(seen.shape[1:]))):
            chance, own, pairs, second = (
                a[depth, rows] for a in (chances, seen, rivals, was_second)
            )
            chance[:] = 1 - (1 - chance) * (own == pairs[..., 0]) - chance * second
    return errors


def keep_costly(image: Bits, chances: Chances, costs: Costs) -> float:
    """Give back the colour that is less likely, but costs more to lose. Returns the errors that
    this is expected to add."""
    rows, columns = np.divmod(costs.places, image.shape[1])
    is_lost = chances.is_open[rows // BLOCK, columns // BLOCK]
    is_lost &= image[rows, columns] != costs.colour
    black = chances.plane[rows, columns]
    own = black if costs.colour else 1 - black
    is_kept = is_lost & (costs.times * own > 1 - own)
    image[rows[is_kept], columns[is_kept]] = costs.colour
    return float((1 - 2 * own[is_kept]).sum(dtype=np.float64))


def even_out_weak_changes(probability: Floats, observed: Bits) -> None:
    """Changes at close to even odds gain nothing, and by luck can leave more errors than before."""
    changes = (probability > 0.5) != observed
    leads = abs(probability[changes] - 0.5) - CAUTION
    is_weak = leads <= 0
    if 2 * leads[~is_weak].sum(dtype=np.float64) < SURE_GAIN * count_true(~is_weak) ** 0.5:
        is_weak[:] = True
    probability[changes] = np.where(is_weak, 0.5, probability[changes])
