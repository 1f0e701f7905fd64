from ..core.arrays import Bytes, Floats

def sums_by_cell(planes: Bytes, weights: Bytes, side: int) -> Floats: ...
def add_standing_out(
    planes: Bytes,
    paper: Floats,
    side: int,
    darker: float,
    hue: float,
    marked: Bytes,
    top: int,
    bottom: int,
) -> None: ...
def divide(
    planes: Bytes, gains: Floats, side: int, shown: Bytes, picture: Bytes, top: int, bottom: int
) -> None: ...
