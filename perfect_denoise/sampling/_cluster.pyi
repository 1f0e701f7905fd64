from ..core.arrays import Bytes
from ._coupling import Coupling
from .bonds import Bonds

class Clusters(Coupling):
    def __init__(self, bonds: Bonds, threads: int, stop: bytearray) -> None: ...
    def write(self, states: Bytes) -> None: ...
