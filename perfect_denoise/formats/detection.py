"""File formats, by content and by name."""

import re
from pathlib import Path
from typing import Literal

Format = Literal["png", "tiff", "pbm", "pdf", "npy"]

# A PDF may begin anywhere within this much.
HEAD_BYTES = 1024
SIGNATURES = {
    "PNG": rb"\x89PNG",
    "TIFF": rb"II[*+]\0|MM\0[*+]",
    "netpbm": rb"P[1-6]",
    "JPEG": rb"\xff\xd8\xff",
    "GIF": rb"GIF8",
    "BMP": rb"BM",
    "WebP": rb"RIFF....WEBP",
    "JPEG 2000": rb"\0\0\0\x0cjP  |\xff\x4f\xff\x51",
    # Either may name only their common container first, and itself among the brands that follow.
    "AVIF": rb"....ftyp(....){0,8}avi[fs]",
    "HEIC": rb"....ftyp(....){0,8}he[iv][cxms]",
    "NPY": rb"\x93NUMPY",
    "PDF": rb".*?%PDF-\d",
}
SUFFIXES: dict[Format, list[str]] = {
    "png": [".png"],
    "tiff": [".tif", ".tiff"],
    "pbm": [".pbm", ".pgm", ".ppm", ".pnm"],
    "pdf": [".pdf"],
    "npy": [".npy"],
}
KEPT_FORMATS: dict[str | None, Format] = {
    "TIFF": "tiff",
    "netpbm": "pbm",
    "PDF": "pdf",
    "NPY": "npy",
}
FORMAT_OF_SUFFIX = {suffix: format for format, all in SUFFIXES.items() for suffix in all}
# Some of these cannot be read either. They are listed so that a folder's run reports them.
NEVER_WRITTEN = re.compile(
    r"\.(jpe?g|jpe|jfif|gif|bmp|dib|webp|apng|mpo|btf|hei[cf]|hif|avif|jp[2xfhc]|j2[kc]|jxl|jxr"
    r"|jbi?g2?|jb2|djvu?|g3|fax|[pd]cx|tga|pam|pfm|xbm|psd|xcf|exr|dng|cr[23]|nef|arw|dcm)"
)


def has_image_suffix(name: str) -> bool:
    suffix = Path(name).suffix.lower()
    return suffix in FORMAT_OF_SUFFIX or bool(NEVER_WRITTEN.fullmatch(suffix))


def kind_of(head: bytes) -> str | None:
    return next((kind for kind, sign in SIGNATURES.items() if re.match(sign, head, re.S)), None)


def format_like(kind: str | None) -> Format:
    """The format to write for an input of this kind."""
    return KEPT_FORMATS.get(kind, "png")


def renamed(name: str, format: Format, netpbm_suffix: str = ".pbm") -> str:
    """A file name with the suffix of this format. A fitting one is kept as it is spelled."""
    if format != "pbm" and Path(name).suffix.lower() in SUFFIXES[format]:
        return name
    stem = Path(name).stem if has_image_suffix(name) else name
    return stem + (netpbm_suffix if format == "pbm" else SUFFIXES[format][0])
