"""Labels each pixel of a scan, from the outlines of its lines.

The outlines say where the writing is, and a local threshold gives its pixels. What is pale beside
the writing is paper. What the threshold cannot settle, and what is dark but in no line, is free to
be either colour.
"""

from typing import NamedTuple

import cv2
import numpy as np

from ..chance import Plane, blur
from .sources import Scan

PAPER, INK, FREE = range(3)
# Pages are stored with lines of at most the first height. Under the second, a threshold clogs them.
LINE_HEIGHT, LEAST_HEIGHT = 60, 30
# A stroke ends at this share of its own depth.
EDGE = 0.42
# As shares of the depth of a line's ink: the least that counts, what a mark needs somewhere to be
# writing, and what is too dark to be called paper.
LEAST, CORE, DOUBTFUL = 0.2, 0.6, 0.36
# Fainter pages than this cannot be labelled by a threshold.
LEAST_DEPTH = 0.14


class Labelled(NamedTuple):
    rgb: Plane
    labels: Plane
    line_height: int


def labelled(scan: Scan) -> Labelled | None:
    """None if the outlines do not fit the image, or the threshold cannot be trusted."""
    rgb = cv2.imdecode(np.frombuffer(scan.read(), np.uint8), cv2.IMREAD_COLOR_RGB)
    if rgb is None or abs(rgb.shape[1] - scan.width) > 2 or scan.line_height < LEAST_HEIGHT:
        return None
    height = min(LINE_HEIGHT, scan.line_height)
    zoom = height / scan.line_height
    rgb = cv2.resize(rgb, None, None, zoom, zoom, cv2.INTER_AREA)
    lines = [(line * zoom).astype(np.int32) for line in scan.lines]
    labels = _labels(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), lines, height)
    return None if labels is None else Labelled(rgb, labels, round(height))


def _labels(grey: Plane, lines: list[Plane], height: float) -> Plane | None:
    def square(share: float) -> Plane:
        return np.ones((int(share * height) | 1,) * 2, np.uint8)

    paper = cv2.morphologyEx(cv2.medianBlur(grey, 5), cv2.MORPH_CLOSE, square(0.6))
    paper = cv2.blur(paper, square(0.4).shape).astype(np.float32) + 1
    depth = 1 - blur(grey.astype(np.float32), 0.6) / paper
    depth = (depth - np.median(depth[::5, ::5])).clip(0)
    of_letter = cv2.dilate(depth, square(0.6))

    # Lines differ in their inks, so each has its own depth.
    own: Plane = np.zeros_like(depth)
    for line in lines:
        inside = cv2.fillPoly(np.zeros_like(grey[::4, ::4]), [line // 4], (1,)) > 0
        if inside.any():
            cv2.fillPoly(own, [line], (float(np.quantile(of_letter[::4, ::4][inside], 0.6)),))
    is_line = own[::4, ::4] > 0
    if not is_line.any() or (usual := float(np.median(own[::4, ::4][is_line]))) < LEAST_DEPTH:
        return None
    own = cv2.dilate(own, square(0.2))
    near = own > 0
    scale = np.where(near, np.maximum(own, 0.5 * usual), np.float32(usual))

    peak = cv2.dilate(depth, square(0.12))
    marked = depth > np.maximum(EDGE * peak, LEAST * scale)
    count, marks = cv2.connectedComponents((marked & near).view(np.uint8))
    has_core = np.bincount(marks[depth > CORE * scale], minlength=count) > 0
    has_core[0] = False
    # A pale part of a letter is a hairline if it is sharp. Otherwise it may be show-through.
    sharpness = cv2.dilate(depth - blur(depth, 0.04 * height), square(0.05)) / scale
    ink = has_core[marks] & ((peak > 0.5 * scale) | (sharpness > 0.1))

    unsettled = marked & ~ink & ((peak > DOUBTFUL * scale) | has_core[marks])
    unsettled |= near & ~ink & (sharpness > 0.065) & (depth > np.maximum(EDGE * peak, 0.12 * scale))
    free = cv2.dilate(unsettled.view(np.uint8), square(0.07)) > 0
    is_dark = paper < 0.6 * np.median(paper[::4, ::4][is_line])
    free |= cv2.dilate((is_dark & ~near).view(np.uint8), square(0.4)) > 0
    return np.where(ink, np.uint8(INK), free * np.uint8(FREE))
