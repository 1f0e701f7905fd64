"""An OCRmyPDF plug-in that cleans what Tesseract reads, and leaves the visible pages as they are.

ocrmypdf --plugin perfect_denoise.ocrmypdf in.pdf out.pdf
"""

import logging
from collections.abc import Generator
from typing import Any

import numpy as np
from ocrmypdf import hookimpl
from PIL import Image

from .core.arrays import Bytes, bands
from .core.options import Options
from .core.page import Encoding, read_page
from .formats.pixels import picture_of
from .pipeline import denoise

# Programs that call OCRmyPDF listen to its logger, and would not know of ours.
log = logging.getLogger(f"ocrmypdf.{__name__}")
LEAST_STRETCH = 1.2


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
    page = read_page(
        ~pixels if scanned.mode == "1" else pixels,
        Encoding(holds_values=False),
        to_picture=lambda values: picture_of(values, may_be_labels=False),
    )
    # OCRmyPDF gives each core a page.
    cleaned = Image.fromarray(~denoise(page, Options(seed=0, threads=1)).image)
    cleaned = cleaned.resize(rendering.size, Image.Resampling.NEAREST)
    cleaned.info["dpi"] = rendering.info["dpi"]
    return cleaned


def _unstretched(rendering: Image.Image, about: Any) -> Image.Image:
    """A fax is rendered with square pixels, which would make each of its flips a speck.

    The page's matrix, its /Rotate and --rotate-pages may each have turned it, and no hook is told
    of the last. So the pixels tell which way it was stretched: that way they have less detail.
    """
    coarse, fine = sorted([about.dpi.x, about.dpi.y]) if len(about.images) == 1 else (1, 1)
    if not fine > LEAST_STRETCH * coarse > 0:
        return rendering
    grey = np.asarray(rendering.convert("L"))
    across, down, (width, height) = _detail(grey), _detail(grey.T), rendering.size
    width = round(width * coarse / fine) if across < down else width
    height = round(height * coarse / fine) if down < across else height
    return rendering.resize((width, height), Image.Resampling.NEAREST)


def _detail(grey: Bytes) -> float:
    """Along the rows, the power of second differences over that of first ones. It is 2 for steps,
    less for ramps and 3 for lone pixels, however many there are."""
    first = second = 0
    for rows in bands(grey.shape):
        band = np.pad(grey[rows], [(0, 0), (1, 1)], "edge")
        steps = np.subtract(band[:, 1:], band[:, :-1], dtype=np.int64)
        first, second = first + int(np.sum(steps**2)), second + int(np.sum(np.diff(steps) ** 2))
    return second / max(first, 1)
