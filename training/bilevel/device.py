"""Where the two-tone networks train: on a GPU if there is one."""

from collections.abc import Callable
from typing import TypeVar, cast

import torch
from torch import Tensor

from ..chance import Plane
from ..parameters import REAL
from ..train import Task

Function = TypeVar("Function", bound=Callable[..., object])

HAS_GPU = torch.cuda.is_available()
DEVICE, FLOAT = ("cuda", torch.bfloat16) if HAS_GPU else ("cpu", REAL)
# A CPU takes a step's pages in small batches, one to a thread.
BATCH = 128 if HAS_GPU else 4


def bilevel_task(loss: Callable[..., Tensor], pages_a_step: int) -> Task:
    batches = max(1, pages_a_step // BATCH)
    return Task({}, batches, loss, 0.002, most_to_usual=2.5, most_gain=1.0, device=DEVICE)


def on_device(array: Plane) -> Tensor:
    values = torch.from_numpy(array)
    return values.pin_memory().to(DEVICE, non_blocking=True) if HAS_GPU else values


def compiled(function: Function) -> Function:
    """On a GPU this about doubles the speed, and on a CPU it is not worth the wait."""
    return cast(Function, torch.compile(function, dynamic=False)) if HAS_GPU else function
