"""Asks pdfium, the viewer in Chrome, what it makes of a file or of an image."""

import io
from typing import IO, Any

import numpy as np
import pikepdf

from ...core.arrays import Bytes

# The entries that turn an image's data into colours.
DESCRIPTION = {"/Subtype", "/Width", "/Height", "/BitsPerComponent", "/ColorSpace", "/Decode"}
CODING = {"/Length", "/Filter", "/DecodeParms"}


def page_count(file: IO[bytes]) -> int | None:
    """As the file states it. None if pdfium cannot open it."""
    import pypdfium2  # slow to import

    try:
        with pypdfium2.PdfDocument(file) as document:
            return len(document)
    except pypdfium2.PdfiumError:
        return None


def colours_of(image: Any, data: bytes | None = None, **entries: Any) -> Bytes:
    """Grey or RGB, without any mask. Other data, and entries to suit it, may be put in."""
    import pypdfium2

    with pikepdf.new() as pdf:
        copy = pdf.copy_foreign(image)
        for key in set(copy.keys()) - DESCRIPTION - CODING:
            del copy[key]
        if data is not None:
            copy.write(data)
        for name, value in entries.items():
            copy[f"/{name}"] = value
        page = pdf.add_blank_page().obj
        page.Resources, page.Contents = {"/XObject": {"/I": copy}}, pdf.make_stream(b"/I Do")
        pdf.save(file := io.BytesIO(), compress_streams=False)
    with pypdfium2.PdfDocument(file) as document:
        (drawn,) = document[0].get_objects()
        bitmap = drawn.get_bitmap()
    values = bitmap.to_numpy()
    return np.array(values[..., 2::-1] if values.ndim == 3 else values)
