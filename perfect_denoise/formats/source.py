"""An input file, held open while its pages are done."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import IO

from ..core.errors import FileError, PerfectDenoiseError
from .detection import HEAD_BYTES, kind_of

STANDARD_STREAM = "-"
# Enough for A0 at 600 dpi.
DEFAULT_MAX_PIXELS = 600_000_000


class Source:
    """It is closed with `stack`. A pipe is first copied to a file."""

    def __init__(self, name: str, stack: ExitStack) -> None:
        with reading():
            where = 0 if name == STANDARD_STREAM else name
            self.file: IO[bytes] = stack.enter_context(open(where, "rb", closefd=where != 0))  # noqa: SIM115
            if not self.file.seekable() or self.file.tell():
                pipe, self.file = self.file, stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
                shutil.copyfileobj(pipe, self.file)
                self.file.seek(0)
            self._opened_as = self._size_and_time()
            self.head = self.file.read(HEAD_BYTES)
            self.kind = kind_of(self.head)
            self.file.seek(0)
            digest = self.kind and hashlib.file_digest(self.file, "sha256")
            self.sha256 = digest.hexdigest() if digest else None

    def check_unchanged(self) -> None:
        if self._size_and_time() != self._opened_as:
            raise FileError("the file changed while it was read")

    def _size_and_time(self) -> tuple[int, int]:
        status = os.fstat(self.file.fileno())
        return status.st_size, status.st_mtime_ns


@contextmanager
def reading() -> Iterator[None]:
    """Turn any failure to read into a FileError."""
    try:
        yield
    except (FileError, MemoryError):
        raise
    except PerfectDenoiseError as error:
        raise FileError(*error.args) from None
    # Decoders report bad data with almost every kind of exception.
    except Exception as error:
        raise FileError(
            getattr(error, "strerror", None) or "the file is damaged or cut off"
        ) from None
