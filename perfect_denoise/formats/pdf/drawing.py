"""What a page draws. Only its content stream tells which images appear, and where."""

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pikepdf
from pikepdf import Matrix, Name

from ...core.page import Dpi

TEXT = {"Tj", "TJ", "'", '"'}
PAINT = {"f", "F", "f*", "B", "B*", "b", "b*", "S", "s", "sh"}
OPERATORS = " ".join({"q", "Q", "cm", "Do", "Tr", "BI", "ID", "EI"} | TEXT | PAINT)
INVISIBLE_TEXT = (3, 7)
# EXIF's code, by whether the axes are swapped, and then down and across are reversed.
ORIENTATIONS = [[[1, 2], [4, 3]], [[5, 6], [8, 7]]]


class Placed(NamedTuple):
    """`matrix` takes the unit square to where the image is first drawn."""

    image: Any
    matrix: Matrix

    @property
    def dpi(self) -> Dpi:
        a, b, c, d, _, _ = self.matrix.shorthand
        across, down = (max(math.hypot(*side), 1e-9) for side in ((a, b), (c, d)))
        return 72 * int(self.image.Width) / across, 72 * int(self.image.Height) / down

    def orientation(self, page_rotation: int) -> int:
        a, b, c, d, _, _ = (self.matrix @ Matrix().rotated(-page_rotation)).shorthand
        if abs(a) >= abs(b):
            return ORIENTATIONS[0][d < 0][a < 0]
        return ORIENTATIONS[1][b > 0][c > 0]

    def lies_above(self, other: "Placed") -> bool:
        """Whether the other image's first row follows this one's last."""
        slack = 1.5 * 72 / min(self.dpi)
        return self.image.Width == other.image.Width and all(
            math.dist(self.matrix.transform((x, 0)), other.matrix.transform((x, 1))) < slack
            for x in (0, 1)
        )


@dataclass
class Drawing:
    """The images are in the order of drawing."""

    images: dict[tuple[int, int], Placed] = field(default_factory=dict)
    inline_images: int = 0
    # Whether any text or line shows, and whether any does on top of an image.
    has_marks: bool = False
    has_marks_on_top: bool = False

    def mark(self) -> None:
        self.has_marks = True
        self.has_marks_on_top |= bool(self.images)


def drawing_of(owner: Any, resources: Any, forms: dict[tuple[int, int], Drawing]) -> Drawing:
    """Of a page or a form. `forms` keeps each form from being read twice, even by itself."""
    drawing, states = Drawing(), [(Matrix(), 0)]
    resources = owner.get(Name.Resources) or resources or {}
    for instruction in pikepdf.parse_content_stream(owner, OPERATORS):
        operator, operands = str(instruction.operator), list(instruction.operands)
        matrix, text_mode = states[-1]
        if operator == "q":
            states.append(states[-1])
        elif operator == "Q":
            states = states[:-1] or states
        elif operator == "cm" and len(operands) == 6:
            states[-1] = Matrix(*map(float, operands)) @ matrix, text_mode
        elif operator == "Tr" and operands:
            states[-1] = matrix, int(operands[0])
        elif operator == "INLINE IMAGE":
            drawing.inline_images += 1
            drawing.mark()
        elif operator in PAINT or (operator in TEXT and text_mode not in INVISIBLE_TEXT):
            drawing.mark()
        elif operator == "Do" and operands:
            drawn = (resources.get(Name.XObject) or {}).get(operands[0])
            if isinstance(drawn, pikepdf.Stream):
                _add(drawing, drawn, matrix, resources, forms)
    return drawing


def _add(
    drawing: Drawing, drawn: Any, matrix: Matrix, resources: Any, forms: dict[Any, Drawing]
) -> None:
    if drawn.get(Name.Subtype) == Name.Image:
        drawing.images.setdefault(drawn.objgen, Placed(drawn, matrix))
    elif drawn.get(Name.Subtype) == Name.Form:
        if drawn.objgen not in forms:
            forms[drawn.objgen] = Drawing()
            forms[drawn.objgen] = drawing_of(drawn, resources, forms)
        form, matrix = forms[drawn.objgen], Matrix(*map(float, drawn.get(Name.Matrix, ()))) @ matrix
        if form.has_marks:
            drawing.mark()
        drawing.has_marks_on_top |= form.has_marks_on_top
        drawing.inline_images += form.inline_images
        for key, (image, inner) in form.images.items():
            drawing.images.setdefault(key, Placed(image, inner @ matrix))
