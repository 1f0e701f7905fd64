"""An OCRmyPDF plug-in that cleans what Tesseract reads, and leaves the visible pages as they are.

ocrmypdf --plugin perfect_denoise.ocrmypdf in.pdf out.pdf
"""

import logging
import math
from collections.abc import Generator
from typing import Any

import numpy as np
from ocrmypdf import hookimpl
from PIL import Image

from .core.arrays import Bytes, bands
from .core.options import Options
from .core.page import Encoding
from .formats.pixels import picture_of
from .intake import take_in
from .pipeline import denoise

# Programs that call OCRmyPDF listen to its logger, and would not know of ours.
log = logging.getLogger(f"ocrmypdf.{__name__}")
LEAST_STRETCH = 1.2
# Rounding moves the logarithm of a shape by less than the first, and dithering moves the measure
# of detail by less than the second.
SHAPE_SLACK, LEAST_LEAD = 0.005, 0.1


@hookimpl(wrapper=True)
def filter_ocr_image(page: Any, image: Image.Image) -> Generator[None, Image.Image, Image.Image]:
    """Clean the rendering of one page. As a wrapper, this displaces no other plug-in's filter."""
    rendering = (yield) or image
    try:
        return _cleaned(rendering, page.pageinfo)
    # Tesseract can still read this page, and the job's other pages are not to blame.
    except Exception as error:
        log.warning("perfect-denoise left this page as it was: %s", str(error) or repr(error))
        return rendering


def _cleaned(rendering: Image.Image, about: Any) -> Image.Image:
    scanned = _unstretched(rendering, about)
    pixels = np.asarray(scanned if scanned.mode in ("1", "L") else scanned.convert("RGB"))
    page = take_in(
        ~pixels if scanned.mode == "1" else pixels,
        Encoding(holds_values=False),
        to_picture=lambda values: picture_of(values, may_be_labels=False),
    )
    # OCRmyPDF gives each core a page.
    (result,) = denoise(page, Options(seed=0, threads=1))
    cleaned = Image.fromarray(~result.image)
    cleaned = cleaned.resize(rendering.size, Image.Resampling.NEAREST)
    cleaned.info["dpi"] = rendering.info["dpi"]
    return cleaned


def _unstretched(rendering: Image.Image, about: Any) -> Image.Image:
    """A fax is rendered with square pixels, which would make each of its flips a speck."""
    if len(about.images) != 1:
        return rendering
    (scan,), size = about.images, list(rendering.size)
    coarse, fine = sorted([scan.dpi.x, scan.dpi.y])
    if not fine > LEAST_STRETCH * coarse > 0 or (axis := _stretched_axis(rendering, scan)) is None:
        return rendering
    size[axis] = round(size[axis] * coarse / fine)
    return rendering.resize((size[0], size[1]), Image.Resampling.NEAREST)


def _stretched_axis(rendering: Image.Image, scan: Any) -> int | None:
    """0 for across, 1 for down, and None if it cannot be told.

    The scan's matrix, /Rotate and --rotate-pages may each have turned it, and no hook is told of
    the last. So its shape is compared with the rendering's. Where that is square, or the scan does
    not fill the page, the stretched axis is the one with less detail.
    """
    own = math.log(scan.width / scan.dpi.x / (scan.height / scan.dpi.y))
    shown = math.log(rendering.width / rendering.height)
    if abs(abs(shown) - abs(own)) < abs(own) / 2 - SHAPE_SLACK:
        return int((scan.dpi.y < scan.dpi.x) == (own * shown > 0))
    grey = np.asarray(rendering.convert("L"))
    across, down = _detail(grey), _detail(grey.T)
    return int(down < across) if abs(across - down) > LEAST_LEAD else None


def _detail(grey: Bytes) -> float:
    """Along the rows, the power of second differences over that of first ones. It is 2 for steps,
    less for ramps and 3 for lone pixels, however many there are."""
    first = second = 0
    for rows in bands(grey.shape):
        band = np.pad(grey[rows], [(0, 0), (1, 1)], "edge")
        steps = np.subtract(band[:, 1:], band[:, :-1], dtype=np.int64)
        first, second = first + int(np.sum(steps**2)), second + int(np.sum(np.diff(steps) ** 2))
    return second / max(first, 1)
