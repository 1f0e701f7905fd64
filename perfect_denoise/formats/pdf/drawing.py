"""What a page draws. Only its content stream tells which images appear, and where."""

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pikepdf
from pikepdf import Matrix, Name

from ...core.page import Dpi
from . import limits
from .graphics import Layers, State, corners_of, corners_of_box
from .limits import Allowance, over_limit
from .objects import as_list, is_stream
from .opening import damaged
from .streams import inflated
from .syntax import UNREADABLE, Instruction, instructions

TEXT = {b"Tj", b"TJ", b"'", b'"'}
PATH = {b"m", b"l", b"c", b"v", b"y", b"h", b"re"}
PAINT = {b"f", b"F", b"f*", b"B", b"B*", b"b", b"b*", b"S", b"s"}
INVISIBLE_TEXT, CLIPPING_TEXT = (3, 7), (4, 5, 6, 7)
# One more than a rectangle can have.
PATH_STEPS = 7
# What drawing a form costs, in tokens.
FORM_TOKENS = 20
# EXIF's code, by whether the axes are swapped, and then down and across are reversed.
ORIENTATIONS = [[[1, 2], [4, 3]], [[5, 6], [8, 7]]]

# The keys that lead from a page's resources to an object.
Route = tuple[Any, ...]


class Placed(NamedTuple):
    """An image where it is first drawn. The state's matrix takes the unit square there."""

    image: Any
    state: State
    route: Route

    @property
    def size(self) -> tuple[int, int]:
        return int(self.image.Width), int(self.image.Height)

    @property
    def is_soft_mask(self) -> bool:
        return self.route[-2:-1] != (Name.XObject,) and self.route[-1] == Name.SMask

    @property
    def dpi(self) -> Dpi:
        a, b, c, d, _, _ = self.state.matrix.shorthand
        across, down = (max(math.hypot(*side), 1e-9) for side in ((a, b), (c, d)))
        return 72 * self.size[0] / across, 72 * self.size[1] / down

    def masks(self) -> list["Placed"]:
        found = [(key, self.image.get(key)) for key in (Name.Mask, Name.SMask)]
        return [Placed(m, self.state, (*self.route, key)) for key, m in found if is_stream(m)]

    def orientation(self, page_rotation: int) -> int:
        a, b, c, d, _, _ = (self.state.matrix @ Matrix().rotated(-page_rotation)).shorthand
        if abs(a) >= abs(b):
            return ORIENTATIONS[0][d < 0][a < 0]
        return ORIENTATIONS[1][b > 0][c > 0]

    def lies_above(self, other: "Placed") -> bool:
        """Whether the other image's rows carry on from this one's."""
        slack, rows = 1.5 * 72 / min(self.dpi), other.size[1] / self.size[1]
        own, its = self.state.matrix.transform, other.state.matrix.transform
        return self.size[0] == other.size[0] and all(
            math.dist(own((x, -rows * y)), its((x, 1 - y))) < slack * (1 + rows * y)
            for x in (0, 1)
            for y in (0, 1)
        )


@dataclass
class Drawing:
    """The images are in the order of drawing."""

    images: dict[tuple[int, int], Placed] = field(default_factory=dict)
    repeats_an_image: bool = False
    inline_images: int = 0
    # How often any text or line shows, and whether any does on top of an image.
    marks: int = 0
    has_marks_on_top: bool = False
    # How often text is set, even if it is invisible.
    texts: int = 0

    def mark(self, count: int = 1) -> None:
        self.marks += count
        self.has_marks_on_top |= bool(count and self.images)


class Interpreter:
    """Follows the content streams of one document, within the limits on them."""

    def __init__(self, pdf: pikepdf.Pdf, file_size: int, is_repaired: bool) -> None:
        self._is_repaired = is_repaired
        self._layers, self._file_bytes = Layers(pdf.Root), limits.content_of_file(file_size)
        # The marks, inline images and texts of each form that draws no object, by text mode.
        self._leaves: dict[object, tuple[int, int, int]] = {}

    def drawing_of(self, page: pikepdf.Page) -> Drawing:
        self._drawing, self._objects_drawn = Drawing(), 0
        self._open_forms: list[tuple[int, int]] = []
        self._bytes = Allowance("its content", limits.PAGE_BYTES, "bytes")
        self._tokens = Allowance("its content", limits.PAGE_TOKENS, "tokens")
        data = b"\n".join(map(self._read, as_list(page.obj.get(Name.Contents))))
        if b"Do" in data or b"BI" in data:
            unit = float(page.obj.get(Name.UserUnit, 1))
            self._run(data, page.get_resources() or {}, State(Matrix().scaled(unit, unit)), ())
        return self._drawing

    def _read(self, stream: Any) -> bytes:
        data = inflated(stream, self._bytes)
        self._file_bytes.spend(len(data))
        return data

    def _run(self, data: bytes, resources: Any, state: State, route: Route) -> None:
        saved: list[State] = []
        path: list[Instruction] = []
        # How deep the marked content is, and the depth from which it may be hidden.
        depth, hidden_from, clips = 0, math.inf, False
        for step in instructions(data, self._tokens):
            operator = step.operator
            if operator in PATH:
                path += [step] * (len(path) < PATH_STEPS)
            elif operator in PAINT or operator == b"n":
                self._drawing.mark(operator != b"n")
                state, path, clips = state.clipped(corners_of(path)) if clips else state, [], False
            elif operator in (b"W", b"W*"):
                clips = True
            elif operator in TEXT:
                self._drawing.texts += 1
                self._drawing.mark(state.text_mode not in INVISIBLE_TEXT)
                state = state._replace(clip=None) if state.text_mode in CLIPPING_TEXT else state
            elif operator in (b"sh", b"ID", UNREADABLE):
                self._drawing.inline_images += operator == b"ID"
                self._drawing.mark()
            elif operator == b"q":
                saved.append(state)
                if len(saved) > limits.MOST_SAVED_STATES:
                    raise over_limit("its content", limits.MOST_SAVED_STATES, "saved states")
            elif operator == b"Q":
                state = saved.pop() if saved else state
            elif operator in (b"BMC", b"BDC"):
                depth += 1
                layer = step.names[:1] == (b"/OC",) and _named(resources, "/Properties", step)
                if layer is not False and not self._layers.surely_show(layer):
                    hidden_from = min(hidden_from, depth)
            elif operator == b"EMC":
                depth, hidden_from = depth - 1, hidden_from if hidden_from < depth else math.inf
            elif operator == b"Do":
                is_hidden = state.may_be_hidden or hidden_from <= depth
                self._draw(step, resources, state._replace(may_be_hidden=is_hidden), route)
            else:
                state = _changed(state, step, resources)

    def _draw(self, step: Instruction, resources: Any, state: State, route: Route) -> None:
        self._objects_drawn += 1
        drawn, drawing = _named(resources, "/XObject", step), self._drawing
        if not is_stream(drawn):
            # In a sound file, a name that the resources do not list is a slip that viewers ignore.
            listed = dict((resources.get("/XObject") or {}).items())
            self._tokens.spend(len(listed))
            if self._is_repaired or step.name.decode("latin-1") in listed:
                raise damaged("an image or a form is lost")
            return
        route = (*route, Name.XObject, _name(step))
        if Name.OC in drawn and not self._layers.surely_show(drawn.OC):
            state = state._replace(may_be_hidden=True)
        if drawn.get(Name.Subtype) == Name.Image:
            drawing.repeats_an_image |= drawn.objgen in drawing.images
            drawing.images.setdefault(drawn.objgen, Placed(drawn, state, route))
        elif drawn.get(Name.Subtype) == Name.Form and drawn.objgen not in self._open_forms:
            self._draw_form(drawn, resources, state, route)
        else:
            drawing.mark()

    def _draw_form(self, form: Any, resources: Any, state: State, route: Route) -> None:
        drawing, key = self._drawing, (form.objgen, state.text_mode)
        if key in self._leaves:
            drawing.mark(self._leaves[key][0])
            drawing.inline_images += self._leaves[key][1]
            drawing.texts += self._leaves[key][2]
            return
        self._tokens.spend(FORM_TOKENS)
        self._file_bytes.spend(FORM_TOKENS)
        if len(self._open_forms) == limits.MOST_NESTED_FORMS:
            raise over_limit("its content", limits.MOST_NESTED_FORMS, "forms within forms")
        state = state.transformed([float(number) for number in as_list(form.get(Name.Matrix))])
        if len(box := as_list(form.get(Name.BBox))) == 4:
            state = state.clipped(corners_of_box(box))
        own = form.get(Name.Resources)
        route = (*route, Name.Resources) if own else route[:-2]
        marks, inline_images, objects = drawing.marks, drawing.inline_images, self._objects_drawn
        texts = drawing.texts
        self._open_forms.append(form.objgen)
        self._run(self._read(form), own or resources, state, route)
        self._open_forms.pop()
        if objects == self._objects_drawn:
            self._leaves[key] = (
                drawing.marks - marks,
                drawing.inline_images - inline_images,
                drawing.texts - texts,
            )


def _changed(state: State, step: Instruction, resources: Any) -> State:
    match step.operator:
        case b"cm":
            return state.transformed(step.numbers[-6:])
        case b"Tr":
            return state._replace(text_mode=int(min(8, max([0, *step.numbers[-1:]]))))
        case b"gs":
            given = _named(resources, "/ExtGState", step)
            return state.with_parameters(given) if isinstance(given, pikepdf.Dictionary) else state
        case b"cs":
            return state.with_space(_named(resources, "/ColorSpace", step) or _name(step))
        case b"g" | b"rg" | b"k":
            return state._replace(has_plain_space=True).with_colour(step.numbers)
        case b"sc" | b"scn":
            return state.with_colour(step.numbers)
    return state


def _name(step: Instruction) -> Any:
    """A name is bytes, which need not be text."""
    return pikepdf.Object.parse(b"/" + b"".join(b"#%02x" % byte for byte in step.name[1:] if byte))


def _named(resources: Any, kind: str, step: Instruction) -> Any:
    group = resources.get(kind)
    return group.get(_name(step)) if isinstance(group, pikepdf.Dictionary) else None
