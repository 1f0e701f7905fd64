"""Outputs that appear whole or not at all."""

import errno
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO, Self, TypeGuard

from ..core._machine import rename_if_free
from ..core.errors import FileError
from .permissions import Readers, readers_of, restrict

# A path, or a descriptor that is already open.
Place = Path | int
# For an output's folder and each above it, the input folders that it stands for.
Mirrors = tuple[tuple[str, ...], ...]


def is_file_place(place: Place) -> TypeGuard[Path]:
    """Whether it is a regular file, or will be, and not a stream or a device."""
    return isinstance(place, Path) and (place.is_file() or not place.exists())


class Draft:
    """An output being written. It has no name until it is published, so that no crash or signal
    can leave part of it behind."""

    def __init__(self, path: Place, mirrors: Mirrors = ()) -> None:
        self.path, self._mirrors, self._target = path, mirrors, None
        if is_file_place(path):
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

    def publish(self, readers: Readers, *, replace: bool = True) -> None:
        """Unless `replace` is set, raises FileExistsError if the name has been taken meanwhile."""
        self.file.flush()
        self.file.seek(0)
        if self._target is None:
            with open(self.path, "wb", closefd=isinstance(self.path, Path)) as stream:
                shutil.copyfileobj(self.file, stream)
            return
        _make_folder(self._target.parent, self._mirrors)
        hidden, mode = self._target.with_name(f".perfect-denoise-{os.urandom(8).hex()}"), None
        with suppress(FileNotFoundError):
            mode = self._target.stat().st_mode
            readers &= readers_of([str(self._target)], self._target)
        try:
            _give_name(self.file, hidden, readers, mode)
            # Programs that watch a folder see a rename, and not a link.
            if replace or not _renamed(hidden, self._target):
                hidden.replace(self._target)
        finally:
            hidden.unlink(missing_ok=True)


def _make_folder(folder: Path, mirrors: Mirrors) -> None:
    """One that is there already is left as its owner wants it."""
    if folder.is_dir():
        return
    _make_folder(folder.parent, mirrors[1:])
    readers = readers_of(mirrors[0] if mirrors else (), folder)
    # Another run may be making it too.
    with suppress(FileExistsError):
        folder.mkdir(0o777 & readers.mode)
        restrict(folder, readers)


def _unnamed_file(folder: Path | None) -> IO[bytes]:
    """Linux can give such a file a name later. Where it cannot, the file is copied."""
    if folder and hasattr(os, "O_TMPFILE"):
        with suppress(OSError):
            return os.fdopen(os.open(folder, os.O_TMPFILE | os.O_RDWR, 0o666), "w+b")
    return tempfile.TemporaryFile(dir=folder)


def _give_name(file: IO[bytes], path: Path, readers: Readers, mode: int | None) -> None:
    try:
        restrict(file.fileno(), readers, mode)
        os.fsync(file.fileno())
        # Passing a descriptor makes Python call linkat, which alone follows this link.
        os.link(f"/proc/self/fd/{file.fileno()}", path, src_dir_fd=file.fileno())
    except OSError as error:
        if error.errno in (errno.EIO, errno.ENOSPC, errno.EDQUOT):
            raise
        with open(path, "xb", opener=partial(os.open, mode=0o666 & readers.mode)) as copy:
            restrict(copy.fileno(), readers, mode)
            shutil.copyfileobj(file, copy)
            copy.flush()
            os.fsync(copy.fileno())


def _renamed(source: Path, target: Path) -> bool:
    """Without replacing another file. False where the file system cannot promise that."""
    try:
        rename_if_free(os.fsencode(source), os.fsencode(target))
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
