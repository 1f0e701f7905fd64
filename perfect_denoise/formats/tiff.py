"""TIFF. Each page becomes a file of its own, with only the tags that decoding needs, since libtiff
warns of a sloppy text tag just as it does of damaged pixels."""

import io
import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import tifffile
from tifffile import COMPRESSION

from ..core.arrays import Values
from ..core.errors import FileError
from . import vips
from .axes import Axes
from .directory import EXTRA_SAMPLES, PHOTOMETRIC, Directory, Tags, count_directories
from .page import Header, StoredPage, dpi_in
from .source import Source
from .tiff_tags import JPEGS, PALETTE, metadata_of, read_bytes, tags_named, voxel_of

NEEDED_TAGS = {
    *("ImageWidth", "ImageLength", "BitsPerSample", "SamplesPerPixel", "SampleFormat"),
    *("PhotometricInterpretation", "ColorMap", "ExtraSamples", "PlanarConfiguration", "FillOrder"),
    *("RowsPerStrip", "TileWidth", "TileLength", "Compression", "Predictor", "LercParameters"),
    *("T4Options", "T6Options", "JPEGTables", "ReferenceBlackWhite"),
    *("YCbCrCoefficients", "YCbCrSubSampling", "YCbCrPositioning"),
}
# libvips lacks these. It takes JPEG, in which tifffile cannot tell damage.
FOR_TIFFFILE = COMPRESSION.LERC, COMPRESSION.LZMA, COMPRESSION.ZSTD, COMPRESSION.JPEG2000
# A small page may be padded to a whole tile of this many pixels.
LARGEST_TILE = 4096 * 4096
MOST_SAMPLES = 8
DAMAGED = "the image data is damaged or cut off"


def headers(source: Source) -> Iterator[Header]:
    count = count_directories(source.file)
    tiff = tifffile.TiffFile(source.file, name="input")
    if len(tiff.pages) < count:
        raise FileError(f"the file is damaged (not all its {count} directories can be read)")
    series = _series_of(tiff)
    for page in (page.aspage() for page in tiff.pages):
        # The lowest bit marks a thumbnail, and the third another page's transparency.
        if not page.subfiletype & 5:
            for number in range(_slices_of(page)):
                cut = partial(_cut, page, number, any(a.is_declared and a.shape for a in series))
                yield Header(page.imagewidth, page.imagelength, cut, series=series)


def _series_of(tiff: tifffile.TiffFile) -> list[Axes]:
    """Pages of one bit are a document, unless the file declares a stack."""
    first = tiff.pages.first
    if first.samplesperpixel > 1 or first.compression in JPEGS:
        return []
    if tiff.is_imagej or tiff.is_ome or tiff.is_shaped:
        # Each series must follow the last, in the order of its axes.
        starts = [p.offset for series in tiff.series for p in series.pages if p is not None]
        if len(tiff.series) == 1 or starts == [page.offset for page in tiff.pages]:
            return [
                Axes(series.shape[:-2], series.axes[:-2], True, voxel_of(tiff, number))
                for number, series in enumerate(tiff.series)
            ]
        return []
    return [] if first.bitspersample == 1 else [Axes((len(tiff.pages),), "I")]


def _slices_of(page: tifffile.TiffPage) -> int:
    """ImageJ and some others describe only a stack's first slice, and put the rest after it."""
    tiff = page.parent
    if len(tiff.pages) > 1 or not page.is_contiguous:
        return 1
    if tiff.is_imagej:
        count = int((tiff.imagej_metadata or {}).get("images", 1))
    else:
        count = tiff.series[0].size // page.size if tiff.is_shaped or tiff.is_stk else 1
    if count > 1 and page.dataoffsets[0] + count * page.nbytes > tiff.filehandle.size:
        raise FileError(f"the file is damaged or cut off (it has fewer than its {count} slices)")
    return max(count, 1)


def _cut(page: tifffile.TiffPage, number: int, is_slice: bool) -> StoredPage:
    tiff, colours = page.parent, {0: 1, 1: 1, 3: 1, 5: 4}.get(page.photometric, 3)
    has_alpha = page.samplesperpixel > colours and page.extrasamples[:1] != (0,)
    if page.imagedepth > 1 or page.samplesperpixel > (
        1 + has_alpha if colours == 1 else MOST_SAMPLES
    ):
        raise FileError("a page with several channels or planes is unsupported; extract one first")
    _check_sizes(page)
    extents = [
        (start + number * page.nbytes, size)
        for start, size in zip(page.dataoffsets, page.databytecounts, strict=True)
    ]
    if page.compression == COMPRESSION.OJPEG:
        start = page.tags.valueof("JPEGInterchangeFormat") or extents[0][0]
        data = read_bytes(tiff, start, sum(extents[-1]) - start) + b"\xff\xd9"
    else:
        tags: Tags = {PHOTOMETRIC: 0, **({EXTRA_SAMPLES: 2} if has_alpha else {})}
        tags |= tags_named(page, NEEDED_TAGS)
        segments = [read_bytes(tiff, *extent) for extent in extents]
        data = Directory(tags, segments, tiff.byteorder).as_file()
    is_plain = page.photometric <= PALETTE and page.compression not in JPEGS
    # libvips would stretch the few bits of a map's classes into tones.
    depths = range(2, 65) if page.is_geotiff or "GDAL_NODATA" in page.tags else (8, 16, 32, 64)
    is_numbers = colours == page.samplesperpixel == 1 and page.bitspersample in depths
    by_tifffile = is_plain and (is_numbers or page.compression in FOR_TIFFFILE)
    channels = 3 if colours == 3 and not has_alpha else None
    metadata, text = metadata_of(page, number, by_tifffile), f"{page.software}\n{page.description}"
    if by_tifffile:
        metadata = replace(metadata, is_slice=is_slice)
        _check_segments(
            page, may_be_sparse=bool(metadata.place_tags) or metadata.nodata is not None
        )
    # An old-style JPEG has a size of its own, which may be padded.
    padded = (page.imagewidth + 64) * (page.imagelength + 64)
    decode = (
        partial(_decode, metadata.nodata)
        if by_tifffile
        else partial(vips.decode, most_pixels=padded)
    )
    decoder = partial(_first_channels, channels, decode)
    x, y = (page.tags.valueof(code, (0, 1)) for code in ("XResolution", "YResolution"))
    x, y = (v[0] / max(v[1], 1) if isinstance(v, tuple) else v for v in (x, y))
    dpi, orientation = dpi_in(x, y, page.resolutionunit), page.tags.valueof("Orientation", 1)
    # A map's coordinates are of the pixels as they are stored.
    orientation = 1 if metadata.place_tags else orientation
    return StoredPage(data, decoder, dpi, orientation, text.encode(errors="replace"), metadata)


def _check_sizes(page: tifffile.TiffPage) -> None:
    """The limit on pixels would bound no memory if a tile could be far larger than its page, or
    every strip be the whole file."""
    tile = page.tilewidth * page.tilelength * page.tiledepth
    most_bytes = page.parent.filehandle.size
    data = sum(min(size, most_bytes) for size in page.databytecounts)
    if (
        tile > max(LARGEST_TILE, 4 * page.imagewidth * page.imagelength)
        or data > most_bytes + page.nbytes
    ):
        raise FileError(DAMAGED)


def _check_segments(page: tifffile.TiffPage, may_be_sparse: bool) -> None:
    """tifffile fills in a strip or a tile that is missing, as a sparse map wants."""
    sizes = page.databytecounts
    if len(sizes) < math.prod(page.chunked) or not (all(sizes) or may_be_sparse):
        raise FileError(DAMAGED)


def _first_channels(count: int | None, decoder: Any, data: bytes) -> Values:
    return decoder(data)[..., :count]


def _decode(nodata: float | None, data: bytes) -> Values:
    page = tifffile.TiffFile(io.BytesIO(data)).pages.first
    page.nodata = nodata or 0  # for the tiles that a sparse file leaves out
    values = page.asarray(maxworkers=1, squeeze=False)[:, 0]
    values = values[0] if len(values) == 1 else np.moveaxis(values[..., 0], 0, -1)
    values = values[..., 0] if values.shape[2] == 1 else values
    if page.compression == COMPRESSION.LERC and values.ndim == 2 and values.dtype.kind == "f":
        _mark_invalid(values, page, data)
    return values ^ (page.photometric != 0) if values.dtype == np.bool_ else values


def _mark_invalid(values: Values, page: tifffile.TiffPage, data: bytes) -> None:
    """LERC keeps the places of NaN in a mask of its own, which tifffile does not read."""
    from imagecodecs import lerc_decode

    for number, (start, size) in enumerate(zip(page.dataoffsets, page.databytecounts, strict=True)):
        if (
            size
            and (is_valid := lerc_decode(data[start : start + size], masks=True)[1]) is not None
        ):
            top, left = np.multiply(divmod(number, page.chunked[-1]), page.chunks[-2:])
            part = values[top : top + len(is_valid), left : left + is_valid.shape[1]]
            part[~is_valid[: len(part), : part.shape[1]]] = np.nan
