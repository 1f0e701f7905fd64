"""An OCRmyPDF plug-in that cleans what Tesseract reads, and leaves the visible pages as they are.

ocrmypdf --plugin perfect_denoise.ocrmypdf in.pdf out.pdf
"""

from collections.abc import Generator
from typing import Any

import numpy as np
from ocrmypdf import hookimpl
from PIL import Image

from .core.options import Options
from .core.page import read_page
from .pipeline import denoise


@hookimpl(wrapper=True)
def filter_ocr_image(page: Any, image: Image.Image) -> Generator[None, Image.Image, Image.Image]:
    """Clean the rendering of one page. As a wrapper, this displaces no other plug-in's filter."""
    rendering = (yield) or image
    scanned = rendering
    # A fax is stretched to square pixels, which would make each of its flips a speck.
    across, down = page.pageinfo.dpi.x, page.pageinfo.dpi.y
    if len(page.pageinfo.images) == 1 and across > 1.2 * down > 0:
        turned = page.pageinfo.rotation % 180
        width, height = (side * down / across for side in rendering.size)
        size = (round(width), rendering.height) if turned else (rendering.width, round(height))
        scanned = rendering.resize(size, Image.Resampling.NEAREST)
    pixels = np.asarray(scanned if scanned.mode in ("1", "L") else scanned.convert("RGB"))
    pixels = ~pixels if scanned.mode == "1" else pixels
    # OCRmyPDF gives each core a page.
    cleaned = Image.fromarray(~denoise(read_page(pixels), Options(seed=0, threads=1)).image)
    cleaned = cleaned.resize(rendering.size, Image.Resampling.NEAREST)
    cleaned.info["dpi"] = rendering.info["dpi"]
    return cleaned
