"""Puts a result that has layers, or was cropped or turned, where its scan was.

The scan's image becomes a form that draws the result on the scan's own words. If the result was
turned, the whole page is then turned too, so that hidden text and annotations follow it.
"""

import math
from collections.abc import Sequence
from typing import Any

import pikepdf
from pikepdf import Dictionary, Matrix, Name, Rectangle

from ...core.errors import FileError
from ...core.frame import Frame
from ...core.page import Freedom
from ...core.paper import Size, zoom_onto
from .drawing import Drawing, Placed
from .export import SLACK
from .graphics import corners_of_box, overlap, upright_box
from .objects import as_list, is_stream

UNIT_SQUARE, POINTS_AN_INCH = Rectangle(0, 0, 1, 1), 72
# The entries of an image that say what its samples mean.
COLOURS = {"/ColorSpace", "/BitsPerComponent", "/ImageMask", "/Decode"}
# The entries of an annotation that list points, and those of an image that a form can have too.
POINTS, KEPT = ("/QuadPoints", "/Vertices", "/L", "/CL"), {"/OC", "/StructParent", "/Length"}


def freedom_of(page: pikepdf.Page, drawing: Drawing, strips: Sequence[Placed]) -> Freedom:
    """A scan can be moved if it is all that the page shows, and the page shows all of it. Text and
    annotations can follow a turn, but not a change of perspective."""
    is_alone = [p.image.objgen for p in drawing.images.values()]
    if sorted(is_alone) != sorted(p.image.objgen for p in strips) or drawing.repeats_an_image:
        return "fixed"
    boxes = [upright_box(corners_of_box(box)) for box in (page.mediabox, page.cropbox)]
    if drawing.has_marks_on_top or strips[0].masks() or not _share_a_clip(strips):
        return "fixed"
    if boxes[0] is None or boxes[1] is None:
        return "fixed"
    rows = sum(strip.size[1] for strip in strips) / strips[0].size[1]
    scan = _on_page(page, strips[0]).transform(Rectangle(0, 1 - rows, 1, 1))
    sheet = overlap(boxes[0], boxes[1])
    shown = _area(overlap(scan, sheet)) / (1 - 4 * SLACK)
    if shown < _area(scan) or (drawing.marks and shown < _area(sheet)):
        return "fixed"
    return "rigid" if drawing.texts or drawing.marks or page.obj.get(Name.Annots) else "free"


def place(
    pdf: pikepdf.Pdf,
    page: pikepdf.Page,
    strips: Sequence[Placed],
    size: tuple[int, int],
    frame: Frame | None,
    resources: dict[str, Any],
    content: bytes,
    *,
    is_level: bool,
) -> None:
    """`content` draws the `resources` in the unit square. The result has this size in pixels. If
    its lines are level, it is set square on the page, even where its scan was not."""
    heights, width = [strip.size[1] for strip in strips], strips[0].size[0]
    to_pixels, is_turned = Matrix(size[0], 0, 0, -size[1], 0, size[1]), frame and frame.is_affine
    zoom = min(width / size[0], sum(heights) / size[1])
    to_scan = upright = to_pixels @ Matrix().scaled(zoom, zoom)
    if frame and is_turned:
        a, c, e, b, d, f = frame.matrix[:2].ravel().tolist()
        zoom = math.sqrt(abs(a * d - b * c))
        to_scan, upright = (
            to_pixels @ m for m in (Matrix(a, b, c, d, e, f), Matrix().scaled(zoom, zoom))
        )
    to_strips = [
        Matrix(1 / width, 0, 0, -1 / height, 0, 1 + sum(heights[:number]) / height)
        for number, height in enumerate(heights)
    ]
    for number, (strip, to_strip) in enumerate(zip(strips, to_strips, strict=True)):
        is_drawn = not number or not _share_a_clip(strips)
        _make_form(strip.image, to_scan @ to_strip, resources, content if is_drawn else b"")
    if frame:
        lies, should_lie = (
            m @ to_strips[0] @ _on_page(page, strips[0]) for m in (to_scan, upright)
        )
        should_lie @= Matrix().rotated(-slant_of(strips[0]) * is_level)
        _move_page(pdf, page, lies.inverse() @ should_lie, should_lie.transform(UNIT_SQUARE))


def slant_of(strip: Placed) -> float:
    """In degrees counter-clockwise, from the nearest quarter turn."""
    return math.remainder(math.degrees(math.atan2(strip.state.matrix.b, strip.state.matrix.a)), 90)


def twin_of(
    pdf: pikepdf.Pdf, page: pikepdf.Page, strips: Sequence[Placed]
) -> tuple[pikepdf.Page, Placed]:
    """A page that is not yet in the PDF, with an empty image where this one has its scan."""
    first, rows = strips[0], sum(strip.size[1] for strip in strips)
    image = pdf.make_stream(b"", Width=first.size[0], Height=rows)
    for key in COLOURS & set(first.image.keys()):
        image[key] = first.image[key]
    whole = Matrix(1, 0, 0, rows / first.size[1], 0, 1 - rows / first.size[1])
    twin = Dictionary(Type=Name.Page, MediaBox=page.mediabox, Rotate=page.rotation)
    twin.Resources = {"/XObject": {"/Scan": image}}
    twin.Contents = pdf.make_stream(
        b"q %.6f %.6f %.6f %.6f %.4f %.4f cm /Scan Do Q" % (whole @ _on_page(page, first)).shorthand
    )
    if Name.UserUnit in page.obj:
        twin.UserUnit = page.obj.UserUnit
    state = first.state._replace(matrix=whole @ first.state.matrix)
    return pikepdf.Page(pdf.make_indirect(twin)), Placed(image, state, (Name.XObject, "/Scan"))


def size_of(page: pikepdf.Page) -> Size:
    """As it is shown."""
    box, unit = _shown(page), float(page.obj.get(Name.UserUnit, 1)) / POINTS_AN_INCH
    size = box.width * unit, box.height * unit
    return size[::-1] if page.rotation % 180 else size


def put_on_paper(pdf: pikepdf.Pdf, page: pikepdf.Page, paper: Size, *, is_true_size: bool) -> None:
    """What lay outside the page stays out of sight."""
    box, zoom = _shown(page), zoom_onto(paper, size_of(page), is_true_size=is_true_size)
    unit = float(page.obj.get(Name.UserUnit, 1)) / POINTS_AN_INCH
    width, height = (round(side / unit, 4) for side in paper[:: -1 if page.rotation % 180 else 1])
    x, y = (width - zoom * (box.llx + box.urx)) / 2, (height - zoom * (box.lly + box.ury)) / 2
    clip = b"%.4f %.4f %.4f %.4f re W n\n" % (box.llx, box.lly, box.width, box.height)
    page.contents_add(clip, prepend=True)
    _move_page(pdf, page, Matrix(zoom, 0, 0, zoom, x, y), Rectangle(0, 0, width, height))


def _shown(page: pikepdf.Page) -> Rectangle:
    media, crop = (upright_box(corners_of_box(box)) for box in (page.mediabox, page.cropbox))
    if media is None or crop is None or not _area(box := overlap(media, crop)):
        raise FileError("a page has no area, and cannot be put on paper")
    return box


def _share_a_clip(strips: Sequence[Placed]) -> bool:
    clips = [strip.state.clip for strip in strips]
    return len(clips) == 1 or all(clip is not None and clip == clips[0] for clip in clips)


def _area(box: Rectangle) -> float:
    return box.width * box.height


def _on_page(page: pikepdf.Page, strip: Placed) -> Matrix:
    unit = float(page.obj.get(Name.UserUnit, 1))
    return strip.state.matrix @ Matrix().scaled(1 / unit, 1 / unit)


def _make_form(image: Any, matrix: Matrix, resources: dict[str, Any], content: bytes) -> None:
    for key in set(image.keys()) - KEPT:
        del image[key]
    image.write(content)
    image.Type, image.Subtype, image.BBox = Name.XObject, Name.Form, UNIT_SQUARE.as_array()
    image.Matrix, image.Resources = matrix.as_array(), resources


def _move_page(pdf: pikepdf.Pdf, page: pikepdf.Page, move: Matrix, box: Rectangle) -> None:
    page.contents_add(b"q %.6f %.6f %.6f %.6f %.4f %.4f cm\n" % move.shorthand, prepend=True)
    page.contents_add(b"\nQ")
    corners = corners_of_box(box.as_array())
    for note in as_list(page.obj.get(Name.Annots)):
        if isinstance(note, Dictionary) and len(as_list(note.get(Name.Rect))) == 4:
            _move_annotation(pdf, note, move)
            if note.get(Name.Subtype) != Name.Popup and _area(
                Rectangle(*map(float, as_list(note.Rect)))
            ):
                corners += corners_of_box(note.Rect)
    across, down = zip(*corners, strict=True)
    page.obj.MediaBox = page.obj.CropBox = [min(across), min(down), max(across), max(down)]
    for stale in {"/TrimBox", "/BleedBox", "/ArtBox", "/Thumb"} & set(page.obj.keys()):
        del page.obj[stale]


def _move_annotation(pdf: pikepdf.Pdf, note: Any, move: Matrix) -> None:
    def moved(numbers: Any) -> list[float]:
        points = zip(*[map(float, numbers)] * 2, strict=False)
        return [value for x, y in points for value in move.transform((x, y))]

    note.Rect = move.transform(Rectangle(note.Rect)).as_array()
    for key in set(POINTS) & set(note.keys()):
        note[key] = moved(note[key])
    if Name.InkList in note:
        note.InkList = [moved(stroke) for stroke in note.InkList]
    # An appearance is fitted to the rectangle, and so needs only to be turned. It may be shared.
    look: Any = (note.get(Name.AP) or {}).get("/N")
    if is_stream(look):
        turned = pdf.make_stream(b"")
        turned.write(look.read_raw_bytes())
        for key in set(look.keys()) - {"/Length"}:
            turned[key] = look[key]
        own = Matrix(*map(float, as_list(look.get(Name.Matrix))))
        turned.Matrix, note.AP = (own @ move).as_array(), {**note.AP, "/N": turned}
