"""Where the two-tone networks train: on a GPU if there is one."""

from collections.abc import Callable
from typing import TypeVar, cast

import numpy as np
import torch
from torch import Tensor

from ..chance import Plane
from ..grids import REAL
from ..train import Task

Function = TypeVar("Function", bound=Callable[..., object])

HAS_GPU = torch.cuda.is_available()
DEVICE, FLOAT = ("cuda", torch.bfloat16) if HAS_GPU else ("cpu", REAL)
# The pages of a step. A CPU takes them in smaller batches, one to a thread.
PAGES_A_STEP = 128
BATCH = PAGES_A_STEP if HAS_GPU else 2


def bilevel_task(loss: Callable[..., Tensor]) -> Task:
    return Task(
        {}, PAGES_A_STEP // BATCH, loss, 0.002, most_to_usual=2.5, most_gain=1.0, device=DEVICE
    )


def on_device(array: Plane) -> Tensor:
    values = torch.from_numpy(array)
    return values.pin_memory().to(DEVICE, non_blocking=True) if HAS_GPU else values


def compiled(function: Function) -> Function:
    """On a GPU this about doubles the speed, and on a CPU it is not worth the wait."""
    return cast(Function, torch.compile(function, dynamic=False)) if HAS_GPU else function


def by_page(values: Plane) -> Tensor:
    """To multiply grids of cells by."""
    return on_device(values.astype(np.float32))[:, None, None, None]
