"""How much a PDF may ask of its reader. docs/pdfs.md states these limits."""

from ...core.errors import FileError

DAMAGED = "its image data is damaged or cut off"
MIB = 1 << 20
# Of one page, with its forms. A token is an operator, a name or a string.
PAGE_BYTES, PAGE_TOKENS = 16 * MIB, 2_000_000
MOST_NESTED_FORMS, MOST_SAVED_STATES = 32, 20_000
# Of a palette, a colour profile, a tint function or JBIG2's shared symbols.
TABLE_BYTES = 16 * MIB
MOST_SEGMENTS = 100_000


class Allowance:
    """An amount that may be used up."""

    def __init__(self, subject: str, limit: int, unit: str) -> None:
        self.left, self.error = limit, over_limit(subject, limit, unit)

    def spend(self, amount: int) -> None:
        self.left -= amount
        if self.left < 0:
            raise self.error


def content_of_file(size: int) -> Allowance:
    return Allowance("the content of all its pages", PAGE_BYTES + 50 * size, "bytes")


def objects_of_file(size: int) -> Allowance:
    return Allowance("what its object streams hold", 2 * MIB + 30 * size, "bytes")


def data_of_image(size: int) -> Allowance:
    """Given the size of its samples. Some writers pad them, and some codings enlarge them."""
    return Allowance("an image's data", MIB + 2 * size, "bytes")


def table() -> Allowance:
    return Allowance("an image's palette, profile or symbols", TABLE_BYTES, "bytes")


def check_stored_size(stored: int, stated: int) -> None:
    """JPEG, JPEG 2000, JBIG2 and fax data have a size of their own, beside the one in the PDF."""
    Allowance("an image's data", (1 << 22) + 2 * stated, "pixels").spend(stored)


def over_limit(subject: str, limit: int, unit: str) -> FileError:
    return FileError(f"{subject} is over the limit of {limit:,} {unit}")
