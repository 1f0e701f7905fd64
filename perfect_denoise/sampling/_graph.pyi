from ..core.arrays import Bytes, Counts, Values
from ..core.graph import GraphModel
from ._coupling import Coupling

class GraphChains(Coupling):
    def __init__(
        self, model: GraphModel, kernel: int, first_sweeps: int, stop: bytearray
    ) -> None: ...
    def run_together(self, root: int, stream: int, indices: Counts, sweeps: int) -> Values: ...
    def write(self, black: Bytes) -> None: ...
