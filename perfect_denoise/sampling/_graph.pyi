from ..core.arrays import Bytes
from ..core.graph import GraphModel
from ._coupling import Coupling

class GraphChains(Coupling):
    def __init__(
        self, model: GraphModel, kernel: int, first_sweeps: int, stop: bytearray
    ) -> None: ...
    def write(self, black: Bytes) -> None: ...
