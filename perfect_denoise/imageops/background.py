"""Measures a grey page: its noise, its strokes, and how bright the paper is in each place.

Light multiplies, so ink is measured by its depth: the share of the paper's brightness it takes.
"""

import math
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Bytes, Floats, count_true
from ..core.control import Control
from ..core.tones import otsu
from .blocks import by_cell
from .components import Components
from .windows import (
    Tile,
    box_max,
    box_min,
    box_sum,
    chosen_tiles,
    excerpt,
    tiles,
    with_margin,
    without_margin,
)

# Smoothed grey has four more bits.
Fine = NDArray[np.uint16]
FINE = 16
CELL = 8
MEASURED_PIXELS = 1_100_000
# Pairs of box sizes, applied one after the other.
BLURS = ((3, 1), (3, 3), (5, 3), (5, 5), (7, 5), (9, 7), (11, 9))
WIDEST_STROKE = 20
# Variation shallower than this is noise, unless it stands far out from the rest.
LEAST_DEPTH = 0.1
# An area this share of the ink's depth below the paper, with sharp edges, is solid ink.
SOLID = 0.7


@dataclass(frozen=True)
class Background:
    blur: tuple[int, int]
    noise: float  # of one pixel, in grey levels
    paper: float  # in grey levels, where it is brightest
    stroke: float = 4  # the width, in pixels
    depth: float = 0  # of good ink; 0 on a blank page
    deviation: float = 0  # the deviation of the paper's own depth
    offset: float = 0  # the depth that bare paper seems to have, since peaks of noise set its level
    # For each cell, the paper's brightness around it, looking past solid ink.
    surround: Fine | None = field(default=None, repr=False, compare=False)

    @property
    def window(self) -> int:
        """Wide enough to see paper on both sides of a stroke."""
        return int(2.3 * self.stroke) // 2 * 2 + 3

    @property
    def margin(self) -> int:
        return self.window + 32

    @property
    def noise_to_contrast(self) -> float:
        """The deviation of one pixel over the gap between ink and paper, on a page with ink."""
        return self.noise / (self.paper * self.depth)

    @property
    def noise_left(self) -> float:
        """The deviation that smoothing leaves, in its finer units."""
        weights = np.convolve(np.ones(self.blur[0]), np.ones(self.blur[1]))
        return FINE * self.noise * float((weights**2).sum() / weights.sum() ** 2)

    @property
    def relative_noise(self) -> float:
        """The same, as a depth."""
        return self.noise_left / (FINE * max(self.paper, 1))

    def smoothed(self, grey: Bytes) -> Fine:
        first, second = self.blur
        total = box_sum(box_sum(grey.astype(np.uint16), first).astype(np.float32), second)
        return (total * np.float32(FINE / (first * second) ** 2) + np.float32(1)).astype(np.uint16)

    def paper_under(self, smooth: Fine, tile: Tile) -> Floats:
        """The paper's brightness at each pixel of a tile with its margin. Closing the picture
        wipes out strokes, but follows stains and shadows."""
        paper = box_min(box_max(smooth, self.window), self.window)
        if self.surround is not None:
            rows, columns = (
                (np.arange(part.start - self.margin, part.stop + self.margin) // CELL).clip(
                    0, n - 1
                )
                for part, n in zip(tile, self.surround.shape, strict=True)
            )
            around = self.surround[rows[0] : rows[-1] + 1].take(columns, 1)[rows - rows[0]]
            is_solid = paper < around * np.float32(1 - SOLID * self.depth)
            paper = np.where(box_max(is_solid, 5), around, paper)
        return np.maximum(paper, 1).astype(np.float32)


def estimate_background(grey: Bytes, control: Control) -> Background:
    background = Background(BLURS[0], _pixel_noise(excerpt(grey, MEASURED_PIXELS // 4)), 0)
    cells, darkest = _extremes_in_cells(grey, background, control)

    def contrast(tile: Tile) -> float:
        part = tuple(slice(side.start // CELL, -(-side.stop // CELL)) for side in tile)
        return float(np.sort((cells[part] - darkest[part]).ravel())[-20:].sum())

    measured = chosen_tiles(grey.shape, MEASURED_PIXELS, contrast)
    blur = _best_blur(grey[measured[0]], background.noise)
    if blur != background.blur:
        background = replace(background, blur=blur)
        cells, darkest = _extremes_in_cells(grey, background, control)
    background = replace(background, paper=float(np.quantile(cells, 0.98, method="lower")) / FINE)

    def pieces(so_far: Background) -> list[tuple[Tile, Fine]]:
        return [
            (tile, so_far.smoothed(with_margin(grey, tile, so_far.margin, mirror=True)))
            for tile in measured
        ]

    # The brightest pixel nearby gives a first idea of the paper, good enough to size the strokes.
    nearby = [(box_max(smooth, 25).astype(np.float32), smooth) for _, smooth in pieces(background)]
    drops = [
        _depths(paper, smooth, background, FINE * background.paper) for paper, smooth in nearby
    ]
    rough = [_depths(paper, smooth, background) for paper, smooth in nearby]
    cut, _, _, depth = _split_depths(rough, background)
    # A blank page's noise can look deep in a shadow, but not beside the brightest paper.
    if not depth or not _split_depths(drops, background)[-1]:
        return background
    inks = [depths > cut for depths in rough]
    edges = sum(count_true(np.diff(ink, axis=axis)) for ink in inks for axis in (0, 1))
    stroke = 2.5 * sum(map(count_true, inks)) / max(edges, 1)
    background = replace(background, stroke=min(stroke, WIDEST_STROKE), depth=depth)
    background = replace(background, surround=_surround(cells, background))

    exact = [
        _depths(background.paper_under(s, tile), s, background) for tile, s in pieces(background)
    ]
    _, offset, deviation, exact_depth = _split_depths(exact, background)
    return replace(background, depth=exact_depth or depth, deviation=deviation, offset=offset)


def _depths(paper: Floats, smooth: Fine, background: Background, least: float = 1) -> Floats:
    return without_margin((paper - smooth) / np.maximum(paper, max(least, 1)), background.margin)


def _split_depths(
    pieces: list[Floats], background: Background
) -> tuple[float, float, float, float]:
    """The depth that parts paper from ink, the paper's median and deviation, and the ink's depth
    beyond that median."""
    steps = 2048
    counts = sum(
        np.bincount((piece.ravel() * steps).clip(0, steps).astype(np.intp), minlength=steps + 1)
        for piece in pieces
    )
    assert isinstance(counts, np.ndarray)

    def quantile(start: int, stop: int, share: float) -> int:
        total = counts[start:stop].cumsum()
        return start + int(np.searchsorted(total, share * total[-1]))

    def paper_below(stop: int) -> tuple[int, float]:
        median = quantile(0, stop, 0.5)
        return median, max(quantile(0, stop, 0.75) - median, 1) / 0.675

    least = max(LEAST_DEPTH, 3 * background.relative_noise)
    cut = otsu(counts).cut + 1
    median, deviation = paper_below(cut)
    if cut > steps or quantile(cut, steps + 1, 0.75) - median < least * steps:
        # Otsu's threshold has only halved the noise. Any ink is too scarce or faint to move it.
        median, deviation = paper_below(steps + 1)
        cut = median + math.ceil(
            max(
                min(6 * deviation, 4.5 * steps * max(background.relative_noise, 0.02)), 0.03 * steps
            )
        )
        if counts[cut:].sum() < 10 + 5e-5 * counts.sum() * (background.relative_noise > 0.02):
            return 1, median / steps, deviation / steps, 0
    return (
        cut / steps,
        median / steps,
        deviation / steps,
        (quantile(cut, steps + 1, 0.75) - median) / steps,
    )


def _second_differences(grey: Bytes) -> Floats:
    """Taken both ways, they are blind to level and upright edges."""
    return abs(np.diff(np.diff(grey.astype(np.int16), 2, 0), 2, 1)).astype(np.float32)


def _pixel_noise(grey: Bytes) -> float:
    if min(grey.shape) < 3:
        return 0
    return float(np.quantile(_second_differences(grey), 0.5, method="lower")) / (6 * 0.675)


def has_quiet_parts(grey: Bytes) -> bool:
    """A printer's screen, a draw from the prior or tiny type can measure as noise, but leaves
    margins and gaps without any."""
    residual = _second_differences(excerpt(grey, MEASURED_PIXELS // 4))
    rows, columns = (side // CELL * CELL for side in residual.shape)
    cells = by_cell(residual[:rows, :columns], CELL, np.add)
    if not cells.size:
        return False
    quiet, usual = np.quantile(cells, [0.03, 0.5], method="lower")
    return bool(quiet < 0.3 * usual)


def _best_blur(grey: Bytes, noise: float) -> tuple[int, int]:
    """The blur that best predicts each pixel from the others. Empty paper would always ask for
    more, so it is left out where it is most of the page."""
    values = with_margin(grey, None, 10, mirror=True).astype(np.float32)
    broad = without_margin(blur_of_others(values, BLURS[-1]), 10)
    telling = abs(broad - np.quantile(broad, 0.5, method="lower")) > 0.3 * noise
    if not 500 < count_true(telling) < 0.4 * telling.size:
        telling[:] = True
    best, least = BLURS[0], math.inf
    for blur in BLURS:
        error = without_margin(blur_of_others(values, blur) - values, 10)[telling]
        loss = float(np.square(error).sum(dtype=np.float64))
        if loss >= least:
            break
        best, least = blur, loss
    return best


def blur_of_others(values: Floats, blur: tuple[int, int]) -> Floats:
    """The blurred value of each pixel, with the pixel itself left out."""
    first, second = blur
    total = box_sum(box_sum(values, first), second)
    return (total - second**2 * values) / np.float32((first**2 - 1) * second**2)


def even_cut(grey: Bytes, background: Background) -> float | None:
    """The smoothed value that parts ink from paper everywhere, if the light is even enough."""
    sample = with_margin(excerpt(grey, MEASURED_PIXELS), None, 10, mirror=True)
    smooth = without_margin(background.smoothed(sample), 10)
    cut, dark, light, within = otsu(np.bincount(smooth.ravel()))
    is_even = within < 1.3 * background.noise_left**2 + (0.22 * (light - dark)) ** 2
    contrast = FINE * background.paper * background.depth
    if light - dark < 2.2 * background.noise_left and is_even:
        # The ink is too scarce to move Otsu's threshold, which has only halved the noise.
        return float(np.quantile(smooth, 0.5, method="lower")) - 3 * background.noise_left
    return cut if is_even and light - dark > 0.4 * contrast else None


def _extremes_in_cells(grey: Bytes, background: Background, control: Control) -> Fine:
    """The brightest smoothed value in each cell, and the darkest."""
    cells = np.zeros([2, *(-(-side // CELL) for side in grey.shape)], np.uint16)

    def fill(cell_tile: Tile) -> None:
        rows, columns = (
            slice(part.start * CELL, min(part.stop * CELL, side))
            for part, side in zip(cell_tile, grey.shape, strict=True)
        )
        smooth = background.smoothed(with_margin(grey, (rows, columns), 16, mirror=True))
        for plane, extreme in zip(cells, (box_max, box_min), strict=True):
            plane[cell_tile] = without_margin(extreme(smooth, CELL + 1), 16)[::CELL, ::CELL]

    control.map(fill, tiles(cells.shape[1:], 4096))
    return cells


def _surround(cells: Fine, background: Background) -> Fine:
    """A shadow fades into bright paper somewhere. Solid ink has sharp edges all round."""
    padded = np.pad(cells, 2, "edge")
    ceiling = box_max(padded, 3) * np.float32(1 - background.depth / 2) - 3 * background.noise_left
    sharp = box_min(padded, 3) < ceiling
    areas = Components(np.ascontiguousarray(~without_margin(sharp, 2)).view(np.uint8))
    bright = areas.under(cells) > FINE * background.paper * (1 - SOLID * background.depth)
    is_solid = areas.paint(areas.mean(bright) < 0.02).view(np.bool_)
    around = without_margin(box_max(padded, 5), 2)
    return np.where(is_solid, np.uint16(FINE * background.paper), around)
