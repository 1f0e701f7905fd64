"""The graphics state, as far as it decides where an image falls and whether it shows as it is."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from pikepdf import Dictionary, Matrix, Name, Rectangle

from .objects import as_list, family_of
from .syntax import Instruction

EVERYWHERE = Rectangle(-1e9, -1e9, 1e9, 1e9)
# The entries of an ExtGState that alter an image, each with the values that do not.
NEUTRAL: dict[str, list[Any]] = {
    "/ca": [1],
    "/BM": [Name.Normal, Name.Compatible],
    "/SMask": [Name("/None")],
    "/TR": [Name.Identity],
    "/TR2": [Name.Identity, Name.Default],
}
PLAIN_SPACES = {"/DeviceGray", "/DeviceRGB", "/DeviceCMYK", "/CalGray", "/CalRGB", "/ICCBased"}
# The least difference in lightness, out of 1, at which ink shows against its paper.
LEAST_CONTRAST = 0.1


class State(NamedTuple):
    matrix: Matrix
    # In the page's coordinates. None if it is no upright rectangle.
    clip: Rectangle | None = EVERYWHERE
    text_mode: int = 0
    effects: frozenset[str] = frozenset()
    # The fill colour, in which a stencil is painted.
    has_plain_space: bool = True
    has_dark_fill: bool = True
    may_be_hidden: bool = False

    def transformed(self, numbers: Sequence[float]) -> "State":
        return self._replace(matrix=Matrix(*numbers) @ self.matrix) if len(numbers) == 6 else self

    def clipped(self, corners: Sequence[tuple[float, float]]) -> "State":
        box = upright_box([self.matrix.transform(corner) for corner in corners])
        return self._replace(clip=box and self.clip and overlap(box, self.clip))

    def with_parameters(self, given: Any) -> "State":
        named = {key for key in NEUTRAL if key in given}
        active = {key for key in named if given[key] not in NEUTRAL[key]}
        return self._replace(effects=self.effects - named | active)

    def with_space(self, space: Any) -> "State":
        is_plain = family_of(space) in PLAIN_SPACES
        return self._replace(has_plain_space=is_plain, has_dark_fill=is_plain)

    def with_colour(self, colour: Sequence[float]) -> "State":
        darkest = 1 - max(colour) if len(colour) == 4 else min(colour, default=1)
        return self._replace(has_dark_fill=self.has_plain_space and darkest <= 1 - LEAST_CONTRAST)


def corners_of(path: Sequence[Instruction]) -> list[tuple[float, float]]:
    """Empty if it has curves, or more than one part."""
    operators = b" ".join(step.operator for step in path).removesuffix(b" h")
    numbers = [number for step in path for number in step.numbers]
    if operators == b"re" and len(numbers) == 4:
        x, y, width, height = numbers
        return corners_of_box([x, y, x + width, y + height])
    if operators in (b"m l l l", b"m l l l l") and len(numbers) % 2 == 0:
        return list(zip(numbers[::2], numbers[1::2], strict=True))
    return []


def corners_of_box(box: Any) -> list[tuple[float, float]]:
    left, bottom, right, top = map(float, box)
    return [(left, bottom), (right, bottom), (right, top), (left, top)]


def upright_box(corners: Sequence[tuple[float, float]]) -> Rectangle | None:
    points = [(round(x, 4), round(y, 4)) for x, y in corners]
    across, down = ({point[axis] for point in points} for axis in (0, 1))
    is_upright = all(a[0] == b[0] or a[1] == b[1] for a, b in pairwise(points + points[:1]))
    if is_upright and len(set(points)) == 4 and len(across) == len(down) == 2:
        return Rectangle(min(across), min(down), max(across), max(down))
    return None


def overlap(first: Rectangle, second: Rectangle) -> Rectangle:
    """It has no area if they are apart."""
    left, bottom = max(first.llx, second.llx), max(first.lly, second.lly)
    right, top = min(first.urx, second.urx), min(first.ury, second.ury)
    return Rectangle(left, bottom, max(left, right), max(bottom, top))


class Layers:
    """A document's optional content."""

    def __init__(self, catalogue: Any) -> None:
        settings = (catalogue.get(Name.OCProperties) or {}).get("/D") or {}
        self._on, self._off = (
            {layer.objgen for layer in as_list(settings.get(key)) if isinstance(layer, Dictionary)}
            for key in ("/ON", "/OFF")
        )
        self._start_on = settings.get("/BaseState") != Name.OFF

    def surely_show(self, layer: Any) -> bool:
        """Not if that depends on the viewer, the zoom or a combination of layers."""
        if not isinstance(layer, Dictionary) or layer.get(Name.Type) == Name.OCMD:
            return False
        usage: Any = layer.get(Name.Usage) or {}
        if "/Zoom" in usage or (usage.get("/View") or {}).get("/ViewState") == Name.OFF:
            return False
        return (self._start_on or layer.objgen in self._on) and layer.objgen not in self._off
