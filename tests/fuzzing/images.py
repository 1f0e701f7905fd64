"""Fuzzes the readers of netpbm and TIFF with atheris. The arguments are libFuzzer's.

python tests/fuzzing/images.py CORPUS tests/files/forms tests/files/pages -max_total_time=60

A finding is any error but a FileError, a run past -timeout or -malloc_limit_mb, or a TIFF result
that does not read back.
"""

import logging
import sys
import tempfile
import warnings
from contextlib import ExitStack, suppress

import atheris
import pyvips  # noqa: F401  (imported before the instrumenting begins)

with atheris.instrument_imports(include=["perfect_denoise"]):
    from perfect_denoise.core.errors import FileError
    from perfect_denoise.formats import netpbm, tiff  # noqa: F401
    from perfect_denoise.formats.content import Content
    from perfect_denoise.formats.page import Selection
    from perfect_denoise.formats.read import open_document
    from perfect_denoise.formats.source import Source
    from perfect_denoise.formats.write import encode

MOST_PIXELS = 20_000


def pages_in(data):
    with ExitStack() as stack:
        file = stack.enter_context(tempfile.NamedTemporaryFile(buffering=0))
        file.write(data)
        if (source := Source(file.name, stack)).kind in ("TIFF", "netpbm"):
            yield from open_document(source, Selection(MOST_PIXELS), stack).pages()


def results_for(data):
    with suppress(FileError):
        for stored in pages_in(data):
            ink = (content := Content.of(stored)).ink(stored)
            raster = content.result(ink, "tiff", bilevel=False)
            yield ink.shape, encode(raster, "tiff", "{}").as_file()


def try_one(data):
    for shape, result in results_for(data):
        assert [stored.decode().shape for stored in pages_in(result)] == [shape]


if __name__ == "__main__":
    logging.disable()
    warnings.simplefilter("ignore")
    atheris.Setup(sys.argv, try_one)
    atheris.Fuzz()
