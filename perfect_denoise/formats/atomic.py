"""Outputs that appear whole or not at all."""

import errno
import os
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Self

from ..core.errors import FileError

# A path, or a descriptor that is already open.
Place = Path | int


class Draft:
    """An output being written. It has no name until it is published, so that no crash or signal
    can leave part of it behind."""

    def __init__(self, path: Place) -> None:
        self.path, self._target = path, None
        if isinstance(path, Path) and (path.is_file() or not path.exists()):
            # Publishing through a symbolic link replaces its target, as writing to it would.
            self._target = Path(os.path.realpath(path))
        folder = self._target and next(p for p in self._target.parents if p.exists())
        self.file = _unnamed_file(folder)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        # On a full disk, closing fails too, and would hide the first error.
        with suppress(OSError):
            self.file.close()

    def publish(self, *, replace: bool = True) -> None:
        """Unless `replace` is set, raises FileExistsError if the name has been taken meanwhile."""
        self.file.flush()
        self.file.seek(0)
        if self._target is None:
            with open(self.path, "wb", closefd=isinstance(self.path, Path)) as stream:
                shutil.copyfileobj(self.file, stream)
            return
        self._target.parent.mkdir(parents=True, exist_ok=True)
        hidden = self._target.with_name(f".perfect-denoise-{os.urandom(8).hex()}")
        try:
            _give_name(self.file, hidden)
            with suppress(FileNotFoundError, PermissionError):
                hidden.chmod(stat.S_IMODE(self._target.stat().st_mode))
            if replace or not _link(hidden, self._target):
                hidden.replace(self._target)
        finally:
            hidden.unlink(missing_ok=True)


def _unnamed_file(folder: Path | None) -> IO[bytes]:
    """Linux can give such a file a name later. Where it cannot, the file is copied."""
    if folder and hasattr(os, "O_TMPFILE"):
        with suppress(OSError):
            return os.fdopen(os.open(folder, os.O_TMPFILE | os.O_RDWR, 0o666), "w+b")
    return tempfile.TemporaryFile(dir=folder)


def _give_name(file: IO[bytes], path: Path) -> None:
    try:
        os.fsync(file.fileno())
        # Passing a descriptor makes Python call linkat, which alone follows this link.
        os.link(f"/proc/self/fd/{file.fileno()}", path, src_dir_fd=file.fileno())
    except OSError as error:
        if error.errno in (errno.EIO, errno.ENOSPC, errno.EDQUOT):
            raise
        with path.open("xb") as copy:
            shutil.copyfileobj(file, copy)
            copy.flush()
            os.fsync(copy.fileno())


def _link(source: Path, target: Path) -> bool:
    """Name a file without replacing another. False where the file system has no hard links."""
    try:
        target.hardlink_to(source)
    except OSError:
        if target.exists():
            raise FileExistsError from None
        return False
    return True


@contextmanager
def writing(path: Place) -> Iterator[None]:
    """Turn a failure to write into a FileError. A closed pipe is not one: it ends the command."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        where = {1: "to standard output"}.get(path, path)  # type: ignore[arg-type]
        raise FileError(f"cannot write {where}: {error.strerror or error}") from None
