"""What a TIFF's tags say about a page's values, and which of them a result keeps."""

from contextlib import suppress
from typing import Any
from xml.etree import ElementTree

import numpy as np
import tifffile
from numpy.typing import NDArray
from tifffile import COMPRESSION

from .axes import Voxel
from .directory import DESCRIPTION, IPTC, PAGE_NUMBER, XMP, Tags, text_tag
from .page import Metadata
from .stamp import origin_in
from .xml_metadata import ome_for_result, xmp_for_result

# As `Metadata` describes them.
PLACE_TAGS = {
    *("ModelPixelScaleTag", "ModelTiepointTag", "ModelTransformationTag", "RPCCoefficientTag"),
    *("GeoKeyDirectoryTag", "GeoDoubleParamsTag", "GeoAsciiParamsTag"),
}
VALUE_TAGS = {
    *("XResolution", "YResolution", "ResolutionUnit", "PhotometricInterpretation", "ColorMap"),
    *("GDAL_METADATA", "GDAL_NODATA"),
}
IMAGEJ_TAGS = {"IJMetadataByteCounts", "IJMetadata"}
TEXT_TAGS = {
    *("DocumentName", "ImageDescription", "PageName", "Artist", "Copyright", "DateTime"),
    *("Make", "Model", "Software", "HostComputer", "ImageID", "ImageUniqueID"),
}
# Windows keeps its properties in these, as UTF-16.
BYTE_TAGS = {"XPTitle", "XPComment", "XPAuthor", "XPKeywords", "XPSubject"}
# Programs whose description gives the size and type of the pixels.
STACK_WRITERS = {"imagej", "ome", "shaped", "scanimage", "metaseries", "svs", "scn", "qpi"}
JPEGS, PALETTE = (COMPRESSION.OJPEG, COMPRESSION.JPEG), tifffile.PHOTOMETRIC.PALETTE


def read_bytes(tiff: tifffile.TiffFile, start: int, size: int) -> bytes:
    tiff.filehandle.seek(start)
    return tiff.filehandle.read(min(size, tiff.filehandle.size))


def _value(tiff: tifffile.TiffFile, tag: tifffile.TiffTag) -> NDArray[Any]:
    count, code = tuple(tifffile.TIFF.DATA_FORMATS[tag.dtype])
    kind = np.dtype(tiff.byteorder + ("S1" if code == "s" else code))
    value = np.frombuffer(read_bytes(tiff, tag.valueoffset, tag.valuebytecount), kind)
    value = value.astype(np.uint32) if code in "bhiqQ" else value
    return value.reshape(-1, 2) if count == "2" else value


def tags_named(page: tifffile.TiffPage, wanted: set[str]) -> Tags:
    """Of a tag that is repeated, the first counts, as it did when the header was checked."""
    codes = dict.fromkeys(tag.code for tag in page.tags if tag.name in wanted)
    return {code: _value(page.parent, page.tags[code]) for code in codes}


def metadata_of(page: tifffile.TiffPage, number: int, by_tifffile: bool) -> Metadata:
    """tifffile hands over the values as they are stored, and libvips as they look."""
    tiff, nodata = page.parent, page.tags.valueof("GDAL_NODATA")
    palette = page.colormap if by_tifffile and page.photometric == PALETTE else None
    if palette is not None:
        # Some programs store eight bits where there should be sixteen.
        palette = (palette.T >> (8 if palette.max() > 255 else 0)).astype(np.uint8)
    is_scientific = page.is_geotiff or tiff.is_imagej or tiff.is_ome
    return Metadata(
        holds_values=page.compression not in JPEGS and (palette is None or is_scientific),
        is_scientific=is_scientific or nodata is not None,
        white_is_zero=page.photometric == 0 and (by_tifffile or page.bitspersample == 1),
        palette=palette,
        nodata=None if nodata is None else float(nodata),
        place_tags=tags_named(page, PLACE_TAGS),
        value_tags=tags_named(page, VALUE_TAGS) if by_tifffile else {},
        stack_tags=_stack_tags(page) if by_tifffile and not number else {},
        descriptive_tags=_descriptive_tags(page),
        may_be_photograph=not is_scientific,
        order=tiff.byteorder,
        profile=page.tags.valueof("InterColorProfile"),
    )


def voxel_of(tiff: tifffile.TiffFile, series: int) -> Voxel | None:
    """A description that is malformed gives none."""
    with suppress(ValueError, TypeError, LookupError, ArithmeticError, ElementTree.ParseError):
        if tiff.is_ome:
            pixels = ElementTree.fromstring(tiff.ome_metadata or "").findall(".//{*}Pixels")[series]
            sizes = [pixels.get(f"PhysicalSize{axis}") for axis in "XYZ"]
            units = [pixels.get(f"PhysicalSize{axis}Unit", "um") for axis in "XYZ"]
            return Voxel.of([float(size or 1) for size in sizes], units) if any(sizes) else None
        about = tiff.imagej_metadata or (tiff.shaped_metadata or ())[series]
        across, down = tiff.series[series].keyframe.resolution
        unit = about.get("unit")
        units = [str(about.get(f"{axis}unit", unit)) for axis in "xyz"]
        if unit or "spacing" in about:
            return Voxel.of([1 / across, 1 / down, about.get("spacing", 1)], units)
    return None


def _descriptive_tags(page: tifffile.TiffPage) -> Tags:
    """EXIF's and Photoshop's own directories are left behind, and with them any location."""
    kept: Tags = {}
    for tag in page.tags:
        if tag is not page.tags[tag.code] or (
            tag.code == DESCRIPTION and page.flags & STACK_WRITERS
        ):
            continue
        if tag.name in TEXT_TAGS:
            if not origin_in(text := _bytes(page, tag)) and text.strip(b"\0"):
                kept[tag.code] = text_tag(text)
        elif tag.name in BYTE_TAGS or tag.code in (IPTC, XMP):
            data = xmp_for_result(_bytes(page, tag)) if tag.code == XMP else _bytes(page, tag)
            kept |= {tag.code: np.frombuffer(data, np.uint8)} if data else {}
        elif tag.code == PAGE_NUMBER and (tag.dtype, tag.count) == (tifffile.DATATYPE.SHORT, 2):
            kept[tag.code] = _value(page.parent, tag)
    return kept


def _stack_tags(page: tifffile.TiffPage) -> Tags:
    # A stack that is written out in full is no longer truncated.
    if not page.flags & STACK_WRITERS or '"truncated"' in page.description:
        return {}
    text = _bytes(page, page.tags[DESCRIPTION]) if DESCRIPTION in page.tags else None
    text = ome_for_result(text) if text and page.is_ome else text
    return {DESCRIPTION: text_tag(text), **tags_named(page, IMAGEJ_TAGS)} if text else {}


def _bytes(page: tifffile.TiffPage, tag: tifffile.TiffTag) -> bytes:
    return read_bytes(page.parent, tag.valueoffset, tag.valuebytecount)
