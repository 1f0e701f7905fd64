from ..core.arrays import Bytes
from ..core.model import Model

class ForwardChain:
    def __init__(
        self, model: Model, metropolis: bool, black: Bytes, key: int, stop: bytearray
    ) -> None: ...
    def run(self, sweeps: int) -> None: ...
