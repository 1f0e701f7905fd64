"""PNG, JPEG, GIF, WebP and BMP. Pillow reads the headers, and decodes only BMP and animations."""

from collections.abc import Iterator
from functools import partial
from importlib import import_module

import numpy as np
from PIL import Image
from PIL.ExifTags import Base as Tag

from . import vips
from .page import Header, Metadata, StoredPage, dpi_in, page_of
from .source import Source


def headers(source: Source) -> Iterator[Header]:
    # Image.open would import every plug-in, and apply a limit on pixels of its own.
    plugin = {"WebP": "WebP"}.get(source.kind or "") or str(source.kind).title()
    image = getattr(import_module(f"PIL.{plugin}ImagePlugin"), f"{plugin}ImageFile")(source.file)
    frames = getattr(image, "n_frames", 1)

    def cut(frame: int) -> StoredPage:
        # A PNG's own method would decode the pixels, in case the tags come after them.
        tags, dpi = Image.Image.getexif(image), image.info.get("dpi")
        if source.kind == "JPEG" and not image.info.get("jfif_unit"):
            x, y = tags.get(Tag.XResolution, 0), tags.get(Tag.YResolution, 0)
            dpi = dpi_in(x, y, tags.get(Tag.ResolutionUnit, 2))
        orientation = tags.get(Tag.Orientation, 1)
        if frames == 1 and source.kind != "BMP":
            source.file.seek(0)
            page = StoredPage(source.file.read(), vips.decode, dpi, orientation)
        else:
            image.seek(frame)
            plain = image if image.mode in ("1", "L", "I;16", "RGB") else image.convert("RGBA")
            values = ~np.asarray(plain) if plain.mode == "1" else np.asarray(plain)
            page = page_of(values, dpi, orientation)
        page.metadata = Metadata(holds_values=source.kind != "JPEG")
        return page

    return (Header(image.width, image.height, partial(cut, frame)) for frame in range(frames))
