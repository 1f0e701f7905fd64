"""Spreads values into the places that lack them, through coarser and coarser grids (the pull-push
method of Gortler and others, 1996)."""

import numpy as np

from ..core.arrays import Floats


def filled(values: Floats, weights: Floats, usual: float) -> Floats:
    """`values` is by plane, row and column. A place with a weight of 1 keeps its own, and one with
    less takes the rest from round it. With no weight anywhere, all are `usual`."""
    height, width = weights.shape
    if height == width == 1:
        return values if weights.any() else np.full_like(values, usual)
    stack = np.concatenate([values * weights, weights[None]])
    stack = np.pad(stack, [(0, 0), (0, height % 2), (0, width % 2)])
    stack = stack[:, ::2] + stack[:, 1::2]
    stack = stack[..., ::2] + stack[..., 1::2]
    coarse = filled(
        stack[:-1] / np.maximum(stack[-1], np.float32(1e-12)), stack[-1].clip(0, 1), usual
    )
    around = _doubled(_doubled(coarse).swapaxes(1, 2)).swapaxes(1, 2)[:, :height, :width]
    return around + weights * (values - around)


def _doubled(planes: Floats) -> Floats:
    """Twice as many rows, by linear interpolation."""
    edged = np.concatenate([planes[:, :1], planes, planes[:, -1:]], 1) * np.float32(0.25)
    own = planes * np.float32(0.75)
    pairs = np.stack([own + edged[:, :-2], own + edged[:, 2:]], 2)
    return pairs.reshape(len(planes), -1, planes.shape[2])
