"""Group 4 fax coding, by libtiff."""

import io

import numpy as np

from ..core.arrays import Bits
from . import directory as tiff


def group4(ink: Bits) -> bytes:
    from PIL import Image, TiffImagePlugin

    image = Image.frombytes("1", ink.shape[::-1], np.packbits(ink, 1).tobytes())
    one_strip = {tiff.STRIP_ROWS: len(ink)}
    image.save(file := io.BytesIO(), "TIFF", compression="group4", tiffinfo=one_strip)
    file.seek(0)
    written = TiffImagePlugin.TiffImageFile(file).tag_v2
    return file.getvalue()[written[273][0] :][: written[279][0]]
