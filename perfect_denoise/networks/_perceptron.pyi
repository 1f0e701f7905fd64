from ..core.arrays import Bytes, Floats, Places
from .perceptron import Reader

def train(
    reader: Reader,
    state: Floats,
    places: Places,
    labels: Bytes,
    views: int,
    label_errors: tuple[float, float],
    rates: tuple[float, float],
    decay: float,
) -> None: ...
def predict(reader: Reader, weights: Floats, places: Places, view: int) -> Floats: ...
