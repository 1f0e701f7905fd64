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
CHANGED = "the file changed while it was read"


class Source:
    """It is closed with `stack`. A pipe is first copied to a file."""

    def __init__(self, name: str, stack: ExitStack) -> None:
        with reading():
            where = 0 if name == STANDARD_STREAM else name
            self.file: IO[bytes] = stack.enter_context(open(where, "rb", closefd=where != 0))  # noqa: SIM115
            self.is_copy = not self.file.seekable() or self.file.tell() > 0
            if self.is_copy:
                self.file = _copied(self.file, stack)
            self._opened_as = self._size_and_time()
            self.head = self.file.read(HEAD_BYTES)
            self.kind = kind_of(self.head)
            self.file.seek(0)
            digest = self.kind and hashlib.file_digest(self.file, "sha256")  # type: ignore[call-overload]
            self.sha256 = digest.hexdigest() if digest else None

    def check_unchanged(self) -> None:
        if self._size_and_time() != self._opened_as:
            raise FileError(CHANGED)

    def _size_and_time(self) -> tuple[int, int]:
        status = os.fstat(self.file.fileno())
        return status.st_size, status.st_mtime_ns


def _copied(pipe: IO[bytes], stack: ExitStack) -> IO[bytes]:
    try:
        copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        shutil.copyfileobj(pipe, copy)
        copy.seek(0)
    except OSError as error:
        raise FileError(f"cannot copy it to the temporary folder: {error.strerror}") from None
    return copy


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
