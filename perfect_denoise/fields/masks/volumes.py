"""A model for each volume of a stack. A flat image of labels is one volume of one slice."""

from collections.abc import Iterator

import numpy as np

from ...core.arrays import Bits
from ...core.control import Control
from ...core.errors import Argument, UsageError
from ...core.options import MOVING_OPTIONS, Options
from ...core.page import Page
from ...core.stack import volumes
from ..pinning import pin_voxels
from .islands import dissolve_islands
from .labels import LabelFit, fit_labels
from .maps import fit_volume_map

# What a label image or a volume has no use for.
UNUSED_OPTIONS = "beta", "phi", "flip_rate", "boundary", "burn_in", "sweeps", *MOVING_OPTIONS


def check_options(page: Page, options: Options) -> None:
    given = [name for name in UNUSED_OPTIONS if getattr(options, name) != getattr(Options, name)]
    given += ["scale"] * (options.scale not in ("auto", 1)) + ["missing"] * (
        page.masks.missing is not page.masks.void
    )
    given += ["method"] * (options.method not in ("auto", "heat-bath"))
    given += ["model"] * (options.model not in ("auto", "labels", "probability"))
    for name in given:
        raise UsageError(Argument(name), " does not go with a volume, or with many labels")


def fit_volumes(page: Page, options: Options, control: Control) -> Iterator[LabelFit]:
    """Each is fitted apart from the others, and only when it is asked for. With two colours, a
    model's second label is black."""
    assert page.labels
    count, protect, void = len(page.labels.values), page.masks.protect, None
    if options.min_size:
        void = page.labels.void_in(page.seen())
    for number, volume in enumerate(volumes(page.pixels, page.axis)):
        if page.kind == "map":
            fitted = fit_volume_map(volume, options.strength, control)
        else:
            numbers = volume.view(np.uint8) if volume.dtype == np.bool_ else volume
            fitted = fit_labels(numbers, count, options.strength, control)
        kept = _part(protect, page, number)
        if kept is not None:
            pin_voxels(fitted.model, kept, volumes(page.seen(), page.axis)[number])
        if options.min_size:
            dissolve_islands(fitted.model, count, options.min_size, _part(void, page, number), kept)
        yield fitted


def _part(marked: Bits | None, page: Page, number: int) -> Bits | None:
    """For one of the page's volumes. A flat mask marks every slice."""
    if marked is None:
        return None
    return volumes(np.broadcast_to(marked, page.pixels.shape), page.axis)[number]
