from ..core.arrays import Bytes, Floats

def likelier(chance: Floats, is_open: Bytes, observed: Bytes, image: Bytes) -> float: ...
def losses_by_block(
    chance: Floats,
    is_open: Bytes,
    before: Bytes,
    after: Bytes,
    first: int,
    least: float,
    sums: Floats,
) -> None: ...
