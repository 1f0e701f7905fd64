"""What keeps a claim of PDF/A true. It allows a device's colours only under an output intent that
suits them, or a default colour space."""

import re

import pikepdf
from pikepdf import Name

from ..source import reading
from . import limits
from .objects import is_stream
from .streams import inflated

CLAIM = re.compile(rb"""pdfaid:part\b[^<]{0,99}?[>"']\s*(\d)[<"'\s]""")
# Under any other white point, poppler tints the paper.
GREY = [Name.CalGray, {"/WhitePoint": [1, 1, 1], "/Gamma": 2.2}]
# The white point and primaries of sRGB.
PRIMARIES = [0.4124, 0.2126, 0.0193, 0.3576, 0.7152, 0.1192, 0.1805, 0.0722, 0.9505]
RGB = [Name.CalRGB, {"/WhitePoint": [0.9505, 1, 1.089], "/Gamma": [2.2] * 3, "/Matrix": PRIMARIES}]
DEFAULT_SPACES = {"/ColorSpace": {"/DefaultGray": GREY, "/DefaultRGB": RGB}}


def pdfa_part(pdf: pikepdf.Pdf) -> int | None:
    """The part of the standard that the file claims to follow."""
    metadata = pdf.Root.get(Name.Metadata)
    with reading():
        claim = is_stream(metadata) and CLAIM.search(inflated(metadata, limits.table()))
    return int(claim[1]) if claim else None
