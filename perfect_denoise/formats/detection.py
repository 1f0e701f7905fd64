"""File formats, by content and by name."""

import re
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Literal

Format = Literal["png", "tiff", "pbm", "pdf", "npy", "jpeg", "nii", "nii.gz"]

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
    "NIfTI": rb".{344}n\+1\0|....n\+2\0",
    "gzipped NIfTI": rb"\x1f\x8b",
    "PDF": rb".*?%PDF-\d",
}
SUFFIXES: dict[Format, list[str]] = {
    "png": [".png"],
    "tiff": [".tif", ".tiff"],
    "pbm": [".pbm", ".pgm", ".ppm", ".pnm"],
    "pdf": [".pdf"],
    "npy": [".npy"],
    "nii": [".nii"],
    "nii.gz": [".nii.gz"],
    "jpeg": [".jpg", ".jpeg"],
}
KEPT_FORMATS: dict[str | None, Format] = {
    "TIFF": "tiff",
    "netpbm": "pbm",
    "PDF": "pdf",
    "NPY": "npy",
    "NIfTI": "nii",
    "gzipped NIfTI": "nii.gz",
}
FORMAT_OF_SUFFIX = {suffix: format for format, all in SUFFIXES.items() for suffix in all}
# Some of these cannot be read either. They are listed so that a folder's run reports them.
NEVER_WRITTEN = re.compile(
    r"\.(jpe|jfif|gif|bmp|dib|webp|apng|mpo|btf|hei[cf]|hif|avif|jp[2xfhc]|j2[kc]|jxl|jxr"
    r"|jbi?g2?|jb2|djvu?|g3|fax|[pd]cx|tga|pam|pfm|xbm|psd|xcf|exr|dng|cr[23]|nef|arw|dcm)"
)
# Analyze and NIfTI pairs, NRRD, MetaImage and other volumes, by the files of their headers.
UNREAD_VOLUMES = re.compile(
    r"\.(hdr|nrrd|nhdr|mh[ad]|mg[hz]|mnc|mrc|head|gipl|lsm|czi)(\.gz)?\Z", re.I
)
CONVERT_VOLUME = "this format of volume is not read; convert it to .nii, TIFF or .npy"

# These hold one array, in which every page has the same shape and type.
ARRAY_FORMATS = "npy", "nii", "nii.gz"


def suffix_of(name: str) -> str:
    return ".nii.gz" if name.lower().endswith(".nii.gz") else Path(name).suffix.lower()


def has_image_suffix(name: str) -> bool:
    suffix = suffix_of(name)
    return suffix in FORMAT_OF_SUFFIX or bool(NEVER_WRITTEN.fullmatch(suffix))


def kind_of(head: bytes) -> str | None:
    kind = next((kind for kind, sign in SIGNATURES.items() if re.match(sign, head, re.S)), None)
    if kind != "gzipped NIfTI":
        return kind
    with suppress(zlib.error):
        if re.match(SIGNATURES["NIfTI"], zlib.decompressobj(31).decompress(head, HEAD_BYTES), re.S):
            return kind
    return None


def format_like(kind: str | None) -> Format:
    """The format to write for an input of this kind."""
    return KEPT_FORMATS.get(kind, "png")


def renamed(name: str, format: Format, netpbm_suffix: str = ".pbm") -> str:
    """A file name with the suffix of this format. A fitting one is kept as it is spelled."""
    if format != "pbm" and suffix_of(name) in SUFFIXES[format]:
        return name
    stem = Path(name).name[: -len(suffix_of(name))] if has_image_suffix(name) else name
    return stem + (netpbm_suffix if format == "pbm" else SUFFIXES[format][0])
