"""What the masks do to a field."""

import math

import numpy as np

from ..core.arrays import Bits, Values
from ..core.masks import Masks
from ..core.model import Model
from ..core.volume import VolumeModel
from ..imageops.gaps import gap_log_odds
from .levels import EVEN, TOP_LEVEL, levels_for, with_levels


def pinned(model: Model, where: Bits | None, ink: Bits) -> Model:
    """The marked pixels can only be as they are in `ink`."""
    if where is None:
        return model
    return model.with_field(where & ink, math.inf).with_field(where & ~ink, -math.inf)


def pin_voxels(model: VolumeModel, where: Bits, seen: Values) -> None:
    """The same for labels, in place."""
    if model.rivals is None:
        model.levels[where] = seen[where] * np.uint8(TOP_LEVEL)
    else:
        model.levels[where], model.rivals[where] = 0, seen[where][:, None]


def with_empty_gaps(model: Model, masks: Masks) -> Model:
    return model if masks.missing is None else model.with_field(masks.missing, 0.0)


def with_filled_gaps(model: Model, gaps: Bits | None) -> Model:
    """A learned model has too weak a coupling to carry a colour across a gap, so the gap gets a
    field too, from what the model makes of its edges."""
    if gaps is None:
        return model
    model = with_levels(model)
    log_odds = gap_log_odds(model.levels > EVEN, gaps)
    model.levels[gaps] = np.concatenate([levels_for(band) for band in log_odds])
    return model
