"""A model for each volume of a stack. A flat image of labels is one volume of one slice."""

from collections.abc import Iterator

import numpy as np

from ...core.control import Control
from ...core.errors import Argument, UsageError
from ...core.options import MOVING_OPTIONS, Options
from ...core.page import Page
from ...core.stack import volumes
from .labels import LabelFit, fit_labels
from .maps import fit_volume_map

# What a label image or a volume has no use for.
UNUSED_OPTIONS = "beta", "phi", "flip_rate", "boundary", "burn_in", "sweeps", *MOVING_OPTIONS


def check_options(page: Page, options: Options) -> None:
    given = [name for name in UNUSED_OPTIONS if getattr(options, name) != getattr(Options, name)]
    given += ["scale"] * (options.scale not in ("auto", 1)) + [*page.masks.digests()]
    given += ["method"] * (options.method not in ("auto", "heat-bath"))
    given += ["model"] * (options.model not in ("auto", "labels", "probability"))
    for name in given:
        raise UsageError(Argument(name), " does not go with a volume, or with many labels")


def fit_volumes(page: Page, strength: float, seed: int, control: Control) -> Iterator[LabelFit]:
    """Each is fitted apart from the others, and only when it is asked for. With two colours, a
    model's second label is black."""
    assert page.labels
    for volume in volumes(page.pixels, page.axis):
        if page.kind == "map":
            yield fit_volume_map(volume, strength, seed, control)
        else:
            numbers = volume.view(np.uint8) if volume.dtype == np.bool_ else volume
            yield fit_labels(numbers, len(page.labels.values), strength, seed, control)
