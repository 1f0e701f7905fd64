"""TIFF. Each page becomes a file of its own, with only the tags that decoding needs, since libtiff
warns of a sloppy text tag just as it does of damaged pixels."""

import io
import math
import re
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import tifffile
from numpy.typing import NDArray
from tifffile import COMPRESSION

from ..core.arrays import Values
from ..core.errors import FileError
from . import vips
from .directory import EXTRA_SAMPLES, PHOTOMETRIC, Directory, Tags
from .page import Header, Metadata, StoredPage, dpi_in
from .source import Source

NEEDED_TAGS = {
    *("ImageWidth", "ImageLength", "BitsPerSample", "SamplesPerPixel", "SampleFormat"),
    *("PhotometricInterpretation", "ColorMap", "ExtraSamples", "PlanarConfiguration", "FillOrder"),
    *("RowsPerStrip", "TileWidth", "TileLength", "Compression", "Predictor", "LercParameters"),
    *("T4Options", "T6Options", "JPEGTables", "ReferenceBlackWhite"),
    *("YCbCrCoefficients", "YCbCrSubSampling", "YCbCrPositioning"),
}
# As `Metadata` describes them.
PLACE_TAGS = {
    *("ModelPixelScaleTag", "ModelTiepointTag", "ModelTransformationTag", "RPCCoefficientTag"),
    *("GeoKeyDirectoryTag", "GeoDoubleParamsTag", "GeoAsciiParamsTag"),
}
VALUE_TAGS = {
    *("XResolution", "YResolution", "ResolutionUnit", "PhotometricInterpretation", "ColorMap"),
    *("GDAL_METADATA", "GDAL_NODATA"),
}
DESCRIPTION_TAGS = {"ImageDescription", "IJMetadataByteCounts", "IJMetadata"}
OLD_JPEG, JPEG, PALETTE = COMPRESSION.OJPEG, COMPRESSION.JPEG, tifffile.PHOTOMETRIC.PALETTE
# libvips lacks these. It takes JPEG, in which tifffile cannot tell damage.
FOR_TIFFFILE = COMPRESSION.LERC, COMPRESSION.LZMA, COMPRESSION.ZSTD, COMPRESSION.JPEG2000


def headers(source: Source) -> Iterator[Header]:
    tiff = tifffile.TiffFile(source.file, name="input")
    for page in (page.aspage() for page in tiff.pages):
        # The lowest bit marks a thumbnail, and the third another page's transparency.
        if not page.subfiletype & 5:
            for number in range(_slices_of(page)):
                yield Header(page.imagewidth, page.imagelength, partial(_cut, page, number))
    # tifffile only logs a chain of pages that leads past the end of the file.
    if _read(tiff, tiff.pages.next_page_offset or 0, 4) != bytes(4):
        raise FileError("the file is damaged or cut off (its list of pages does not end)")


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


def _read(tiff: tifffile.TiffFile, start: int, size: int) -> bytes:
    tiff.filehandle.seek(start)
    return tiff.filehandle.read(min(size, tiff.filehandle.size))


def _value(tiff: tifffile.TiffFile, tag: tifffile.TiffTag) -> NDArray[Any]:
    count, code = tuple(tifffile.TIFF.DATA_FORMATS[tag.dtype])
    kind = np.dtype(tiff.byteorder + ("S1" if code == "s" else code))
    value = np.frombuffer(_read(tiff, tag.valueoffset, tag.valuebytecount), kind)
    value = value.astype(np.uint32) if code in "bhiqQ" else value
    return value.reshape(-1, 2) if count == "2" else value


def _tags(page: tifffile.TiffPage, wanted: set[str]) -> Tags:
    return {tag.code: _value(page.parent, tag) for tag in page.tags if tag.name in wanted}


def _metadata(page: tifffile.TiffPage, number: int, by_tifffile: bool) -> Metadata:
    """tifffile hands over the values as they are stored, and libvips as they look."""
    tiff, nodata = page.parent, page.tags.valueof("GDAL_NODATA")
    palette = page.colormap if by_tifffile and page.photometric == PALETTE else None
    if palette is not None:
        # Some programs store eight bits where there should be sixteen.
        palette = (palette.T >> (8 if palette.max() > 255 else 0)).astype(np.uint8)
    is_scientific = page.is_geotiff or tiff.is_imagej or tiff.is_ome
    # A stack that is written out in full is no longer truncated.
    is_described = not number and not re.search('"input_sha256"|"truncated"', page.description)
    return Metadata(
        holds_values=page.compression not in (OLD_JPEG, JPEG)
        and (palette is None or is_scientific),
        white_is_zero=page.photometric == 0 and (by_tifffile or page.bitspersample == 1),
        palette=palette,
        nodata=None if nodata is None else float(nodata),
        place_tags=_tags(page, PLACE_TAGS),
        value_tags=_tags(page, VALUE_TAGS) if by_tifffile else {},
        description_tags=_tags(page, DESCRIPTION_TAGS) if is_described and by_tifffile else {},
        order=tiff.byteorder,
    )


def _cut(page: tifffile.TiffPage, number: int) -> StoredPage:
    tiff, colours = page.parent, {0: 1, 1: 1, 3: 1, 5: 4}.get(page.photometric, 3)
    has_alpha = page.samplesperpixel > colours and page.extrasamples[:1] != (0,)
    if page.imagedepth > 1 or (colours == 1 and page.samplesperpixel > 1 + has_alpha):
        raise FileError("a page with several channels or planes is unsupported; extract one first")
    extents = [
        (start + number * page.nbytes, size)
        for start, size in zip(page.dataoffsets, page.databytecounts, strict=True)
    ]
    if page.compression == OLD_JPEG:
        start = page.tags.valueof("JPEGInterchangeFormat") or extents[0][0]
        data = _read(tiff, start, sum(extents[-1]) - start) + b"\xff\xd9"
    else:
        tags: Tags = {PHOTOMETRIC: 0, **({EXTRA_SAMPLES: 2} if has_alpha else {})}
        tags |= _tags(page, NEEDED_TAGS)
        segments = [_read(tiff, *extent) for extent in extents]
        data = Directory(tags, segments, tiff.byteorder).as_file()
    is_plain = page.photometric <= PALETTE and page.compression not in (OLD_JPEG, JPEG)
    is_numbers = colours == page.samplesperpixel == 1 and page.bitspersample in (8, 16, 32, 64)
    by_tifffile = is_plain and (is_numbers or page.compression in FOR_TIFFFILE)
    channels = 3 if colours == 3 and not has_alpha else None
    metadata, text = _metadata(page, number, by_tifffile), f"{page.software}\n{page.description}"
    if by_tifffile:
        _check_segments(
            page, may_be_sparse=bool(metadata.place_tags) or metadata.nodata is not None
        )
    decode = partial(_decode, metadata.nodata) if by_tifffile else vips.decode
    decoder = partial(_first_channels, channels, decode)
    x, y = (page.tags.valueof(code, (0, 1)) for code in ("XResolution", "YResolution"))
    x, y = (v[0] / max(v[1], 1) if isinstance(v, tuple) else v for v in (x, y))
    dpi, orientation = dpi_in(x, y, page.resolutionunit), page.tags.valueof("Orientation", 1)
    # A map's coordinates are of the pixels as they are stored.
    orientation = 1 if metadata.place_tags else orientation
    return StoredPage(data, decoder, dpi, orientation, text.encode(errors="replace"), metadata)


def _check_segments(page: tifffile.TiffPage, may_be_sparse: bool) -> None:
    """tifffile fills in a strip or a tile that is missing, as a sparse map wants."""
    sizes = page.databytecounts
    if len(sizes) < math.prod(page.chunked) or not (all(sizes) or may_be_sparse):
        raise FileError("the image data is damaged or cut off")


def _first_channels(count: int | None, decoder: Any, data: bytes) -> Values:
    return decoder(data)[..., :count]


def _decode(nodata: float | None, data: bytes) -> Values:
    page = tifffile.TiffFile(io.BytesIO(data)).pages.first
    page.nodata = nodata or 0  # for the tiles that a sparse file leaves out
    values = page.asarray(maxworkers=1, squeeze=False)[:, 0]
    values = values[0] if len(values) == 1 else np.moveaxis(values[..., 0], 0, -1)
    values = values[..., 0] if values.shape[2] == 1 else values
    return values ^ (page.photometric != 0) if values.dtype == np.bool_ else values
