"""Opens a PDF, unless it is encrypted or part of it is lost.

qpdf repairs what it can, and its warnings do not say whether that lost anything. So they only
prompt a closer look."""

import io
import re
from collections.abc import Iterator
from contextlib import ExitStack
from typing import IO, Any

import pikepdf
from pikepdf import Array, Dictionary, Name, Stream

from ...core.errors import FileError
from . import limits
from .objects import as_list
from .pdfium import page_count
from .streams import inflated, within

# The most padding that may follow the end of a file.
TAIL_BYTES = 8 * limits.MIB
OBJECT = re.compile(rb"\d\s{1,9}\d{1,5}\s{1,9}obj\b")
LAST_OFFSET, LAST_TRAILER = re.compile(rb"(?s).*startxref\s+\d"), re.compile(rb"(?s).*trailer\s*<<")
COMPRESSED = 2
# qpdf keeps the stray values of a garbled dictionary under keys that begin so.
INVENTED_KEY = "/QPDFFake"


def damaged(how: str) -> FileError:
    return FileError(f"the PDF is damaged or cut off ({how})")


def opened(file: IO[bytes], stack: ExitStack) -> tuple[pikepdf.Pdf, bool]:
    """With whether it needed repair."""
    size = file.seek(0, io.SEEK_END)
    _check_ending(file, size)
    encrypted = FileError("the PDF is encrypted; decrypt it first, as with qpdf --decrypt")
    allowance = limits.objects_of_file(size)
    try:
        with within(allowance):
            pdf = stack.enter_context(open_as_it_is(file))
            if pdf.is_encrypted:
                raise encrypted
            table = pdf.get_xref_table().values()
            for number in {entry.obj_stream_number for entry in table if entry.type == COMPRESSED}:
                if not isinstance(holder := pdf.get_object(number or 0, 0), Stream):
                    raise damaged("some of its objects are lost")
                inflated(holder, allowance)
            return pdf, _check_whole(pdf, file)
    except pikepdf.PasswordError:
        raise encrypted from None
    except pikepdf.PdfError as error:
        raise damaged(str(error).rpartition(": ")[2]) from None


def open_as_it_is(file: IO[bytes]) -> pikepdf.Pdf:
    file.seek(0)
    stream: Any = file
    return pikepdf.open(
        stream, access_mode=pikepdf.AccessMode.stream, inherit_page_attributes=False
    )


def is_signed(pdf: pikepdf.Pdf) -> bool:
    """By a signature itself: an empty field for one is none, whatever the form's flags say."""
    rights: Any = pdf.Root.get(Name.Perms)
    if isinstance(rights, Dictionary) and any(map(_is_filled, rights.values())):
        return True
    return any(kind == Name.Sig and _is_filled(value) for kind, value in _fields(pdf))


def _check_ending(file: IO[bytes], size: int) -> None:
    """A file that is cut in its last update would open as it was before that update."""
    file.seek(max(0, size - TAIL_BYTES))
    tail = file.read()
    ending = LAST_OFFSET.match(tail) or LAST_TRAILER.match(tail, 0, max(0, tail.rfind(b">>")))
    if not ending or OBJECT.search(tail, ending.end()):
        raise damaged("its end is missing")


def _check_whole(pdf: pikepdf.Pdf, file: IO[bytes]) -> bool:
    """Gives whether it needed repair."""
    # qpdf corrects the count when it drops a page, at the latest when the pages are listed.
    stated: Any = pdf.Root.Pages.get(Name.Count)
    objects, pages = list(pdf.objects), len(pdf.pages)
    is_repaired = bool(pdf.get_warnings())
    if is_repaired:
        stated = max(stated if isinstance(stated, int) else 0, page_count(file) or 0)
    if isinstance(stated, int) and pages < stated:
        raise damaged(f"{pages} of its {stated} pages are left")
    for number, page in enumerate(pdf.pages, 1):
        entries = dict(page.obj.items())
        contents = entries.get("/Contents", Array())
        parts = list(contents) if isinstance(contents, Array) else [contents]
        if entries.get("/Resources", {}) is None or not all(isinstance(p, Stream) for p in parts):
            raise damaged(f"the content of page {number} is lost")
    if is_repaired and _has_lost_objects(pdf, objects):
        raise damaged("some of its objects are lost")
    return is_repaired


def _has_lost_objects(pdf: pikepdf.Pdf, objects: list[Any]) -> bool:
    """A reference to a lost object reads as null, and leaves a gap in the numbers."""
    for whole in objects:
        if isinstance(whole, Stream):
            if whole.get(Name.Length) and not len(whole.get_raw_stream_buffer()):
                return True
        elif isinstance(whole, Dictionary) and Name.Length in whole and Name.Filter in whole:
            return True  # a stream without its data
    read = {number for (number, _) in pdf.get_xref_table() if number}
    has_gap = any(whole is None for whole in objects) or len(read) < max(read)
    return any(
        key.startswith(INVENTED_KEY) or (has_gap and _is_lost(key, value))
        for whole in objects
        for key, value in _entries(whole)
    )


def _entries(part: Any) -> Iterator[tuple[str, Any]]:
    """With those of the dictionaries that are written within it."""
    if isinstance(part, Dictionary | Stream):
        for key, value in (part.stream_dict if isinstance(part, Stream) else part).items():
            yield key, value
            if isinstance(value, Dictionary) and not value.is_indirect:
                yield from _entries(value)


def _is_lost(key: str, value: Any) -> bool:
    """Other arrays, such as a link's destination, hold null as a matter of course."""
    values = as_list(value) if key in ("/Annots", "/Kids", "/Fields", "/ColorSpace") else []
    return value is None or any(item is None for item in values)


def _is_filled(signature: Any) -> bool:
    return isinstance(signature, Dictionary) and len(signature.keys()) > 0


def _fields(pdf: pikepdf.Pdf) -> Iterator[tuple[Any, Any]]:
    """The type and the value of each form field. A field may inherit its type, and some programs
    list one only on its page."""
    form = pdf.Root.get(Name.AcroForm)
    lists = [page.obj.get(Name.Annots) for page in pdf.pages]
    lists.append(form.get(Name.Fields) if isinstance(form, Dictionary) else None)
    waiting: list[tuple[Any, Any]] = [(field, None) for part in lists for field in as_list(part)]
    seen = set()
    while waiting:
        field, kind = waiting.pop()
        if not isinstance(field, Dictionary):
            continue
        kind = field.get(Name.FT, kind)
        if not field.is_indirect or (field.objgen, kind == Name.Sig) not in seen:
            seen.add((field.objgen, kind == Name.Sig))
            yield kind, field.get(Name.V)
            waiting += [(kid, kind) for kid in as_list(field.get(Name.Kids))]
            waiting.append((field.get(Name.Parent), None))
