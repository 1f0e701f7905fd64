"""File formats, by content and by name."""

from pathlib import Path
from typing import Literal

Format = Literal["png", "tiff", "pbm", "npy"]

FORMAT_OF_SUFFIX: dict[str, Format] = {
    ".png": "png",
    ".tif": "tiff",
    ".tiff": "tiff",
    ".pbm": "pbm",
    ".pgm": "pbm",
    ".ppm": "pbm",
    ".pnm": "pbm",
    ".npy": "npy",
}
LOSSY_OR_READ_ONLY = {".jpg", ".jpeg", ".jpe", ".jfif", ".gif", ".bmp", ".webp"}
IMAGE_SUFFIXES = FORMAT_OF_SUFFIX.keys() - {".npy"} | LOSSY_OR_READ_ONLY
HEAD_BYTES = 4


def is_netpbm(head: bytes) -> bool:
    return head[:1] == b"P" and head[1:2].isdigit()


def format_like(head: bytes) -> Format:
    """The format to write for an input that begins with these bytes."""
    if head.startswith((b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")):
        return "tiff"
    return "pbm" if is_netpbm(head) else "png"


def renamed(name: str, format: Format, netpbm_suffix: str = ".pbm") -> str:
    """A file name with the suffix of this format. A fitting one is kept as it is spelled."""
    path = Path(name)
    suffix = path.suffix.lower()
    if format != "pbm" and FORMAT_OF_SUFFIX.get(suffix) == format:
        return name
    new = {"png": ".png", "tiff": ".tif", "pbm": netpbm_suffix, "npy": ".npy"}[format]
    return (path.stem if suffix in IMAGE_SUFFIXES else name) + new
