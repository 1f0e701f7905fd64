from ...core.arrays import Bytes, Floats, Places, Values

def tally(block: Values, places: Places, ring: Places, rim: int) -> Places: ...
def gather(
    block: Values, places: Places, views: Places, first: Places, second: Places, rows: Bytes
) -> None: ...
def gather_beliefs(
    votes: Values,
    places: Places,
    views: Places,
    spins: Values,
    weights: Values,
    table: Bytes,
    rows: Bytes,
) -> None: ...
def uncoupled(
    levels: Bytes, rivals: Values, chances: Floats, within: float, between: float
) -> Bytes: ...
