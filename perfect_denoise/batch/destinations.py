"""Where results go, and the inputs that none of them may be."""

import os
import stat
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from ..core.errors import Argument, FileError, UsageError
from ..formats.atomic import Mirrors, Place, is_file_place, writing
from ..formats.detection import FORMAT_OF_SUFFIX, NEVER_WRITTEN, Format, suffix_of
from ..formats.source import STANDARD_STREAM

# Each output has a role, which its stamp gives as its kind.
RESULT, PROBABILITY, CHANGES, ANIMATION = "result", "probability", "changes", "animation"
MOST_LINKS = 40
# The pages of several inputs can be bound into one file of these.
BOOK_FORMATS = "pdf", "tiff"
# A file of these holds one page, so each half of a spread gets its own.
SINGLE_FORMATS = "png", "jpeg"


@dataclass(frozen=True)
class Destination:
    """What an output option names. No format means the input's."""

    path: Place
    format: Format | None = None
    # Whether the path is a folder that the option named, or was made up within one.
    is_folder: bool = False
    mirrors: Mirrors = ()

    @property
    def name(self) -> str:
        if isinstance(self.path, Path):
            return str(self.path)
        return STANDARD_STREAM if self.path == 1 else f"/dev/fd/{self.path}"

    def half(self, part: int) -> "Destination":
        if not isinstance(self.path, Path) or not is_file_place(self.path):
            raise FileError(
                "the two pages of a spread do not fit here; give ", Argument("format", "tiff")
            )
        return replace(self, path=half_of(self.path, part))

    @classmethod
    def parse(cls, text: str, format: Format | None, *, many: bool) -> "Destination":
        """With `many` inputs it is a folder, unless it names a book."""
        path = place_named(text)
        suffix = suffix_of(text)
        if isinstance(path, int):
            if many and FORMAT_OF_SUFFIX.get(suffix, format) not in BOOK_FORMATS:
                raise UsageError(
                    "several inputs need an output folder or a book: give ",
                    Argument("output", "FOLDER/"),
                    " or ",
                    Argument("output", "BOOK.pdf"),
                )
            if os.isatty(path):
                raise UsageError("an image will not be written to a terminal: give -o, or a pipe")
            return cls(path, FORMAT_OF_SUFFIX.get(suffix, format))
        if names_folder(text) or (many and FORMAT_OF_SUFFIX.get(suffix) not in BOOK_FORMATS):
            if path.exists() and not path.is_dir():
                raise UsageError(f"{text} must be a folder")
            return cls(path, format, is_folder=True)
        format = FORMAT_OF_SUFFIX.get(suffix, None if NEVER_WRITTEN.fullmatch(suffix) else format)
        if format is None:
            known = f"{text} must end in .png, .tif, .pbm, .pdf, .npy, .nii, .nii.gz or .jpg"
            raise UsageError(f"{known}, or have no extension and a ", Argument("format"))
        check_has_folder(path)
        return cls(path, format)


def half_of(path: Path, part: int) -> Path:
    return path.with_stem(f"{path.stem}-{part}")


def names_folder(text: str) -> bool:
    return text.endswith(os.sep) or os.path.isdir(text)  # noqa: PTH112


def check_has_folder(path: Path) -> None:
    if not path.parent.is_dir():
        raise FileError(f"cannot write {path}: there is no folder {path.parent}")


def place_named(text: str) -> Place:
    """A name such as /dev/stdout means the stream, and not the file that may be behind it."""
    if text == STANDARD_STREAM:
        return 1
    path = Path(text)
    for _ in range(MOST_LINKS):
        if path.name.isdecimal() and os.path.realpath(path.parent) == os.path.realpath("/dev/fd"):
            # A closed one would be taken by the next file to be opened.
            with writing(Path(text)):
                os.fstat(int(path.name))
            return int(path.name)
        if not path.is_symlink():
            return Path(text)
        path = path.parent / path.readlink()
    raise FileError(f"cannot write {text}: it is a link that loops")


def check_distinct(places: Iterable[Place]) -> None:
    seen = set()
    for place in places:
        real = identity(place) or (place if isinstance(place, int) else os.path.realpath(place))
        if real in seen and real != os.devnull:
            raise UsageError(f"two outputs would both go to {Destination(place).name}")
        seen.add(real)


def identity(file: Place | str) -> str | None:
    """What all names of a regular file have in common, even of one that is yet to be made."""
    try:
        status = os.stat(file)  # noqa: PTH116
    except OSError:
        return None if isinstance(file, int) else os.path.realpath(file)
    return f"{status.st_dev}:{status.st_ino}" if stat.S_ISREG(status.st_mode) else None


class InputGuard:
    """Knows every file that the run reads, so that none is written."""

    def __init__(self, inputs: Iterable[str]) -> None:
        self._inputs = {identity(0 if name == STANDARD_STREAM else name) for name in inputs}
        self._inputs.discard(None)

    def check(self, place: Place) -> None:
        if identity(place) in self._inputs:
            name = Destination(place).name
            raise FileError(f"{name} is an input, and inputs are never overwritten")
