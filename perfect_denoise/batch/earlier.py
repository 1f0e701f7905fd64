"""What an earlier run left at an output's name: whether it is done, and may be replaced."""

from contextlib import ExitStack
from pathlib import Path

from ..core.errors import Argument, FileError
from ..formats.atomic import writing
from ..formats.source import Source
from ..formats.stamp import HEAD_BYTES, Origin, origin_in
from ..formats.trailer import TRAILER_SIGNATURES, matches_trailer, trailer_origin
from .destinations import CHANGES, PROBABILITY, RESULT, Destination


def origin_at(to: Destination) -> Origin | None:
    """None if there is no file, or it was made by something else."""
    with writing(to.path):
        if not isinstance(to.path, Path) or not to.path.is_file():
            return None
        with to.path.open("rb") as file:
            head = file.read(HEAD_BYTES)
            if head.startswith(TRAILER_SIGNATURES):
                return trailer_origin(file)
        origin = origin_in(head)
        if origin and not origin.kind:
            is_denoised = b'"command": "denoise"' in head
            return origin._replace(kind=_kind_by_colours(to.path) if is_denoised else RESULT)
        return origin


def _kind_by_colours(path: Path) -> str:
    """A stamp of 0.1.0 does not say, but each kind of output had its own kind of pixel."""
    from PIL import Image, PngImagePlugin, PpmImagePlugin, TiffImagePlugin

    kinds = {"1": RESULT, "L": PROBABILITY}
    with path.open("rb") as file:
        readers = {b"\x89": PngImagePlugin.PngImageFile, b"P": PpmImagePlugin.PpmImageFile}
        reader: type[Image.Image] = readers.get(file.peek(1)[:1], TiffImagePlugin.TiffImageFile)
        return kinds.get(reader(file).mode, CHANGES)  # type: ignore[call-arg]


def check_replaceable(
    to: Destination, role: str, input_sha256: str | None, *, is_book: bool = False
) -> None:
    """A file that the user named may be anything but a retouched output of this input. A book is
    the same book when its pages have changed."""
    if not isinstance(to.path, Path) or not to.path.is_file():
        return
    origin = origin_at(to)
    if origin and (is_book or origin.input_sha256 == input_sha256):
        if to.is_folder and origin.kind != role:
            raise left_alone(to.path, f"is a {origin.kind} output and not a {role} one")
        check_untouched(to.path, origin)
    elif to.is_folder:
        raise left_alone(
            to.path, "was made " + ("from other content" if origin else "by something else")
        )


def left_alone(path: Path, reason: str) -> FileError:
    return FileError(f"{path} {reason}, and is left alone; ", Argument("force"), " replaces it")


def check_untouched(path: Path, origin: Origin) -> None:
    if origin.pixels_sha256 and not _is_as_stamped(path, origin):
        raise left_alone(path, "has been changed since it was made")


def _is_as_stamped(path: Path, origin: Origin) -> bool:
    from ..formats.page import Selection, StoredPage
    from ..formats.read import open_document
    from ..formats.result import Raster

    def digest_of(page: StoredPage, own: Origin) -> str:
        palette = page.metadata.palette if own.kind == CHANGES else None
        return Raster(page.decode(), palette=palette).digest()

    try:
        with ExitStack() as stack:
            source = Source(str(path), stack)
            if source.head.startswith(TRAILER_SIGNATURES):
                return matches_trailer(source.file, origin)
            document = open_document(source, Selection(2**31), stack)
            # Where blank pages may have been dropped, the stamps do not count the pages.
            return origin.pages in (None, len(document.entries)) and all(
                (own := origin_in(page.stamped))
                and own.page in (None, number)
                and own.pixels_sha256 == digest_of(page, own)
                for number, page in enumerate(document.pages(), 1)
            )
    except FileError:
        return False
