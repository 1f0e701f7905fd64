from ...core.arrays import Bytes, Places, Values

SMALL_ISLAND: int

def tally(block: Values, places: Places, ring: Places, rim: int) -> Places: ...
def gather(
    block: Values,
    places: Places,
    offsets: Places,
    first: Places,
    second: Places,
    zero: int,
    one: int,
    rows: Bytes,
) -> None: ...
def mark_islands(block: Values, ring: Places, rim: int, least: int, states: Bytes) -> None: ...
