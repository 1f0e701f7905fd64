"""The usual filters, each with the settings that it is tuned over."""

from collections.abc import Callable
from functools import partial

import doxapy
import maxflow
import numpy as np
from drawings import Bits
from PIL import Image
from scipy import ndimage
from skimage.filters import threshold_otsu

Rivals = dict[str, list[Callable[[np.ndarray], Bits]]]


def median(ink: Bits, size: int) -> Bits:
    return ndimage.uniform_filter(ink.astype(np.float32), size) > 0.5


def without_small_marks(ink: Bits, area: int, connectivity: int = 1) -> Bits:
    components, _ = ndimage.label(ink, ndimage.generate_binary_structure(2, connectivity))
    return ink & (np.bincount(components.ravel()) > area)[components]


def size_filter(ink: Bits, area: int) -> Bits:
    return ~without_small_marks(~without_small_marks(ink, area), area)


def graph_cut(ink: Bits, removing: float, adding: float) -> Bits:
    """The mode of the Ising posterior. The costs are relative to that of an unlike pair."""
    graph = maxflow.Graph[float]()
    pixels = graph.add_grid_nodes(ink.shape)
    graph.add_grid_edges(pixels, 1)
    graph.add_grid_tedges(pixels, np.where(ink, 0, adding), np.where(ink, removing, 0))
    graph.maxflow()
    return graph.get_grid_segments(pixels)


def dude(ink: Bits, rate: float, radius_squared: int) -> Bits:
    """The discrete universal denoiser: flip a pixel that is too rare in its context."""
    y, x = np.mgrid[-2:3, -2:3]
    around = (y * y + x * x <= radius_squared) & ((y != 0) | (x != 0))
    weights = np.where(around, 2 ** around.cumsum().reshape(5, 5), 0)
    code = ndimage.correlate(ink.astype(np.int32), weights, mode="constant") + ink
    counts = np.bincount(code.ravel(), minlength=weights.sum() + 2)
    return ink ^ (counts[code] < 2 * rate * (1 - rate) * (counts[code] + counts[code ^ 1]))


def blur_and_cut(grey: np.ndarray, sigma: float, shift: float) -> Bits:
    blurred = ndimage.gaussian_filter(grey.astype(np.float32), sigma)
    return blurred < threshold_otsu(blurred) + shift * blurred.std()


def doxa(image: np.ndarray, algorithm: str, **settings: float) -> Bits:
    """A local threshold from the Doxa library, which reads only grey."""
    grey = np.array(Image.fromarray(image).convert("L"))
    method = doxapy.Binarization(getattr(doxapy.Binarization.Algorithms, algorithm.upper()))
    method.initialize(grey)
    method.to_binary(result := np.empty_like(grey), settings)
    return result == 0


def for_flips(rate: float) -> Rivals:
    return {
        "median": [partial(median, size=size) for size in (3, 5, 7)],
        "size filter": [partial(size_filter, area=area) for area in (1, 2, 4, 8, 16)],
        "graph cut": [partial(graph_cut, removing=c, adding=c) for c in (0.9, 1.25, 1.95, 3.3)],
        "DUDE": [partial(dude, rate=rate, radius_squared=r) for r in (1, 2, 4)],
    }


FOR_SPECKS: Rivals = {
    "median": [partial(median, size=size) for size in (3, 5)],
    "size filter": [
        partial(without_small_marks, area=a, connectivity=2) for a in (4, 8, 20, 40, 80)
    ],
    "graph cut": [partial(graph_cut, removing=cost, adding=99) for cost in (1.05, 1.3, 1.9)],
}
FOR_GREY: Rivals = {
    name: [
        partial(doxa, algorithm=name, window=w, k=sign * k)
        for w in (25, 75)
        for k in (0.1, 0.2, 0.3)
    ]
    for name, sign in {"Sauvola": 1, "ISauvola": 1, "Wolf": 1, "NICK": -1}.items()
} | {"Gatos": [partial(doxa, algorithm="Gatos", glyph=glyph) for glyph in (30, 60)]}
FOR_GAUSSIAN: Rivals = {
    "blur and cut": [
        partial(blur_and_cut, sigma=sigma, shift=shift)
        for sigma in (0, 0.7, 1, 1.5, 2, 2.5, 3)
        for shift in (-0.6, -0.3, -0.1, 0, 0.1)
    ],
    "Sauvola": FOR_GREY["Sauvola"],
}
