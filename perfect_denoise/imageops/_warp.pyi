from ..core.arrays import Bytes, Places, Values

class Mapping:
    def __init__(
        self,
        matrix: Values,
        mesh: Values | None = ...,
        shape: tuple[int, ...] = ...,
        undoing_steps: int = ...,
    ) -> None: ...

def cubic(planes: Bytes, forward: Mapping, result: Bytes, top: int) -> None: ...
def turn(ink: Bytes, forward: Mapping, back: Mapping, result: Bytes) -> None: ...
def under(forward: Mapping, height: int, width: int, places: Places, top: int) -> None: ...
