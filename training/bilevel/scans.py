"""Real pages cut at a threshold. A high one gives real dirt, and a low one real broken type."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from perfect_denoise.imageops.components import Components

from ..canvas import SIDE
from ..chance import Chance, Plane, blur
from ..real.labels import FREE, INK, PAPER
from ..real.store import read

LARGEST_SPECK = 130
# A mark of up to this area is a stray if a square of this side has at most this much other ink.
STRAY_AREA, STRAY_SIDE, STRAY_COMPANY = 30, 61, 25
# Ink that covers less than the first share, with less than the second in larger marks, is crumbs.
SPARSE, LEAST_IN_MARKS = 0.04, 0.2


def without_strays(ink: Plane) -> Plane:
    """Real images have a little dirt too, and a threshold can leave only crumbs of them. To call
    those content would teach a network to keep dirt."""
    marks = Components(ink)
    is_small, area = marks.area <= STRAY_AREA, marks.area
    if area.sum() < SPARSE * ink.size and area[~is_small].sum() < LEAST_IN_MARKS * area.sum():
        return np.zeros_like(ink)
    near = cv2.boxFilter(marks.ink, cv2.CV_16U, (STRAY_SIDE, STRAY_SIDE), normalize=False)
    return marks.only(~is_small | (near[marks.row, marks.column] > area + STRAY_COMPANY))


def _window(paths: Sequence[Path], chance: Chance, label: int) -> tuple[Plane, Plane]:
    """The depth of ink and the labels, in a window that has plenty of this label."""
    rgb, labels, _ = read(chance.pick(paths))
    span = min(round(SIDE / chance.scale(0.5 if label == INK else 0.7, 1.4)), *labels.shape)
    corners = [[chance.whole(0, side - span) for side in labels.shape] for _ in range(4)]
    windows = [np.s_[y : y + span, x : x + span] for y, x in corners]
    window = max(windows, key=lambda w: float(np.mean(labels[w][::8, ::8] == label)))
    grey = cv2.resize(rgb[window][..., 1], (SIDE, SIDE), interpolation=cv2.INTER_CUBIC)
    paper = cv2.blur(cv2.morphologyEx(grey, cv2.MORPH_CLOSE, np.ones((35, 35), np.uint8)), (35, 35))
    depth = 1 - grey.astype(np.float32) / (paper + np.float32(1))
    seen = cv2.resize(labels[window], (SIDE, SIDE), interpolation=cv2.INTER_NEAREST_EXACT)
    return depth - np.median(depth[::4, ::4]), seen


def _near(marked: Plane, side: int) -> Plane:
    return cv2.dilate(marked.view(np.uint8), np.ones((side, side), np.uint8)) > 0


def real_ink(paths: Sequence[Path], chance: Chance) -> Plane:
    """The writing, and the rules and engravings between its lines."""
    depth, labels = _window(paths, chance, INK)
    # The labels leave both rules and blots open, but only the rules are large.
    others = Components(labels == FREE)
    content = (labels == INK) | others.only(np.maximum(others.height, others.width) > 60)
    if not content.any():
        return content
    # Sharpening, as scanners do, breaks the strokes where they are weakest.
    depth += chance.between(0, 1.5) * (depth - blur(depth, 1.5))
    kept = chance.pick([chance.between(0.4, 0.75), chance.between(0.7, 0.97)])
    within = depth[labels == INK] if np.any(labels == INK) else depth[content]
    cut = max(0.1, float(np.quantile(within, 1 - kept)))
    return without_strays(_near(content, 3) & (depth > cut))


def real_dirt(paths: Sequence[Path], chance: Chance) -> Plane:
    """Fibres, foxing, grain and show-through, from the paper alone."""
    depth, labels = _window(paths, chance, PAPER)
    depth -= chance.between(0.3, 1) * blur(depth, chance.scale(2, 10))
    depth += chance.between(0.001, 0.006) * chance.noise(depth.shape, 0.5)
    depth[_near(labels != PAPER, 9)] = -1
    specks = Components(depth > np.quantile(depth[::3, ::3], 1 - chance.scale(0.002, 0.09)))
    return specks.only(specks.area <= LARGEST_SPECK)
