from ..core.arrays import Bits, Bytes, Floats
from ..core.model import Model
from ._coupling import Coupling

class Lattice:
    def __init__(self, model: Model, kernel: int, threads: int) -> None: ...
    def open_blocks(self) -> Bits: ...
    def settled(self, threads: int) -> Bits: ...
    def add_marginals(
        self,
        draws: list[bytes],
        keys: list[int],
        sweeps: int,
        total: Floats,
        divisor: float,
        stop: bytearray,
        threads: int,
    ) -> None: ...

class HeatBath(Coupling):
    def __init__(
        self, lattice: Lattice, by_strips: bool, first_sweeps: int, threads: int, stop: bytearray
    ) -> None: ...
    def write(self, black: Bytes) -> None: ...
    def packed(self) -> bytes: ...
