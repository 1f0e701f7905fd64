"""The grey network's arithmetic in PyTorch, with gradients. Grids come in batches."""

from torch import Tensor
from torch.nn import functional

from ..parameters import Parameters


class FloatGrids:
    def __init__(self, parameters: Parameters, *, is_tile: bool) -> None:
        self._parameters, self._is_tile = parameters, is_tile

    def layer(
        self,
        name: str,
        width: int,
        values: Tensor,
        side: int = 1,
        *,
        onto: Tensor | None = None,
        rectified: bool = True,
    ) -> Tensor:
        count, rows, columns, inputs = values.shape
        is_alone = onto is None and rectified
        weight = self._parameters.weight(name, side**2 * inputs, width, is_alone=is_alone)
        bias = self._parameters.biases[name]
        if side == 3:
            kernel = weight.view(3, 3, inputs, width).permute(3, 2, 0, 1)
            grid = values if self._is_tile else _padded(values, 1, 1, 1, 1)
            total = functional.conv2d(grid.permute(0, 3, 1, 2), kernel, bias, 1, int(self._is_tile))
            total = total.permute(0, 2, 3, 1)
        else:
            if side == 2:
                values = _padded(values, 0, columns % 2, 0, rows % 2)
                rows, columns = values.shape[1] // 2, values.shape[2] // 2
                values = values.reshape(count, rows, 2, columns, -1).transpose(2, 3)
            total = bias.addmm(values.reshape(-1, len(weight)), weight)
            total = total.view(count, rows, columns, width)
        total = total if onto is None else total + onto
        return total.relu() if rectified else total

    def doubled(self, values: Tensor, onto: Tensor) -> Tensor:
        count, rows, columns, _ = values.shape
        dealt = values.view(count, rows, columns, 2, -1).transpose(2, 3)
        dealt = dealt.reshape(count, 2 * rows, 2 * columns, -1)
        if dealt.shape != onto.shape:
            dealt = dealt[:, : onto.shape[1], : onto.shape[2]]
        return onto + dealt


def _padded(values: Tensor, *widths: int) -> Tensor:
    if not any(widths):
        return values
    return functional.pad(values.permute(0, 3, 1, 2), widths, "replicate").permute(0, 2, 3, 1)
