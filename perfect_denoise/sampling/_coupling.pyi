from .recorder import Recorder

class Coupling:
    def __init__(self, first_sweeps: int, stop: bytearray) -> None: ...
    def draw(
        self,
        root: int,
        stream: int,
        index: int,
        max_sweeps: int,
        max_work: float,
        recorder: Recorder | None = None,
    ) -> list[tuple[int, int, int]]: ...
