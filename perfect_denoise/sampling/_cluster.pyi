from ..core.arrays import Bytes
from ..core.model import Model
from ._coupling import Coupling

class Clusters(Coupling):
    def __init__(self, model: Model, stop: bytearray) -> None: ...
    def write(self, black: Bytes) -> None: ...
