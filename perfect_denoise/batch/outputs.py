"""Where results go, and what may be overwritten."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..errors import Argument, FileError, UsageError
from ..formats.detection import FORMAT_OF_SUFFIX, LOSSY_OR_READ_ONLY, Format
from ..formats.read import STANDARD_STREAM


@dataclass(frozen=True)
class Destination:
    """What an output option names. No path means standard output, and no format the input's."""

    path: Path | None
    format: Format | None
    is_folder: bool = False

    @property
    def name(self) -> str:
        return str(self.path or STANDARD_STREAM)

    @classmethod
    def parse(cls, text: str, format: Format | None, *, many: bool, arrays: bool) -> "Destination":
        """`many` says that the inputs need a folder, and `arrays` that .npy is allowed."""
        if text == STANDARD_STREAM:
            if many:
                raise UsageError(
                    "several inputs need an output folder: give ", Argument("output", "FOLDER/")
                )
            if os.isatty(1):
                raise UsageError("an image will not be written to a terminal: give -o, or a pipe")
            return cls(None, format)
        path = Path(text)
        if many or names_folder(text):
            if path.exists() and not path.is_dir():
                raise UsageError(f"{text} must be a folder")
            return cls(path, format, is_folder=True)
        suffix = path.suffix.lower()
        format = FORMAT_OF_SUFFIX.get(suffix, None if suffix in LOSSY_OR_READ_ONLY else format)
        if format is None or (format == "npy" and not arrays):
            known = ".png, .tif, .pbm or .npy" if arrays else ".png, .tif or .pbm"
            raise UsageError(
                f"{text} must end in {known}, or have no extension and a ", Argument("format")
            )
        if not path.parent.is_dir():
            raise FileError(f"cannot write {text}: there is no folder {path.parent}")
        return cls(path, format)


def names_folder(text: str) -> bool:
    return text.endswith(os.sep) or Path(text).is_dir()


def check_distinct(paths: Iterable[Path | None]) -> None:
    """None is standard output."""
    seen = set()
    for path in paths:
        real = path and path.resolve()
        if real in seen and real != Path(os.devnull):
            raise UsageError(f"two outputs would both go to {path or 'standard output'}")
        seen.add(real)


class InputGuard:
    """Knows every file that the run reads, so that none is written."""

    def __init__(self, inputs: Sequence[str], output_folders: Iterable[Path] = ()) -> None:
        self.output_folders = {folder.resolve() for folder in output_folders}
        self._folders = [Path(name).resolve() for name in inputs if Path(name).is_dir()]
        self._files = {_identity(0 if name == STANDARD_STREAM else name) for name in inputs} - {
            None
        }
        for folder in self.output_folders.intersection(self._folders):
            raise UsageError(f"{folder} is an input, and inputs are never overwritten")

    def check(self, path: Path | None, source: str | None = None) -> None:
        if path is None or not (identity := _identity(path)):
            return
        if identity in self._files or identity == _identity(source) or self._is_walked(path):
            raise FileError(f"{path} is an input, and inputs are never overwritten")

    def _is_walked(self, path: Path) -> bool:
        for parent in path.resolve().parents if self._folders else ():
            if parent in self._folders or parent in self.output_folders:
                return parent in self._folders
        return False


def _identity(file: Path | str | int | None) -> tuple[int, int] | None:
    """What all names of a regular file have in common."""
    if file is None or not os.path.isfile(file):  # noqa: PTH113
        return None
    status = os.stat(file)  # noqa: PTH116
    return status.st_dev, status.st_ino
