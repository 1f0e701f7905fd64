"""Trains a network on a stream of pages."""

import math
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, NamedTuple

import cv2
import torch
from torch import Tensor

from .chance import Chance
from .muon import Muon
from .parameters import Parameters

FIRST_POOL, WARM_UP, STEPS_A_CHECKPOINT = 250, 50, 250
# The learning rate holds, and then falls evenly to zero over this last share of the steps. So a
# longer run can go on from any checkpoint before the fall.
FALL = 0.85


class Task(NamedTuple):
    # What fills each pool, and how many it adds at each step.
    sources: Mapping[Callable[[Chance], Any], int]
    examples_a_step: int
    # Of one example. It takes the parameters, a Chance and the pools.
    loss: Callable[..., Tensor]
    rate: float
    # Drawing is slow, so each thing drawn is used several times while it is in a pool.
    pool: int = 1500
    # No example's gradient may be more than this many times as long as the usual one.
    most_to_usual: float = math.inf
    # See `Muon`.
    most_gain: float = 1.4
    device: str = "cpu"


def train(
    task: Task,
    parameters: Parameters,
    seed: int,
    steps: int,
    threads: int,
    save: Callable[[], None],
) -> None:
    """Go on until the parameters have had this many steps. The result does not depend on
    `threads`. `save` is called now and then, and at the end."""
    torch.manual_seed(seed)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.backends.cudnn.benchmark = torch.backends.cuda.matmul.allow_tf32 = True
    cv2.setNumThreads(0)
    sys.setswitchinterval(1e-4)
    workers = ThreadPoolExecutor(threads, initializer=torch.set_flush_denormal, initargs=(True,))
    begun = parameters.steps
    first = min(FIRST_POOL, steps - begun)

    def drawn(numbers: Callable[[int], range]) -> list[Iterator[Any]]:
        return [
            workers.map(draw, [Chance(seed, begun, kind, number) for number in numbers(count)])
            for kind, (draw, count) in enumerate(task.sources.items())
        ]

    def numbers_at(step: int, count: int) -> range:
        return range(first + step * count, first + (step + 1) * count)

    def loss_of(number: int) -> Tensor:
        return task.loss(parameters, Chance(seed, begun, len(pools), number), *pools)

    def gradient(number: int) -> tuple[Tensor, Tensor, tuple[Tensor, ...]]:
        slopes = torch.autograd.grad(loss := loss_of(number), hidden + others)
        return loss.detach(), torch.nn.utils.get_total_norm(slopes, foreach=True) + 1e-9, slopes

    if first <= 0:
        return
    with workers:
        pools = [deque(things, task.pool) for things in drawn(lambda _: range(first))]
        loss_of(0)
        hidden = [weight for name, weight in parameters.weights.items() if "output" not in name]
        others = [weight for name, weight in parameters.weights.items() if "output" in name]
        others += parameters.biases.values()
        muon = Muon(hidden, task.most_gain)
        adam = torch.optim.Adam(others, betas=(0.9, 0.98), fused=True)
        # These stay tensors, since asking a GPU for a number makes it wait.
        start, losses, usual = time.monotonic(), [], gradient(0)[1]
        for step in range(begun, steps):
            fresh = drawn(partial(numbers_at, step))
            total: tuple[Tensor, ...] = ()
            numbers = numbers_at(step, task.examples_a_step)
            for loss, length, slopes in workers.map(gradient, numbers):
                losses.append(loss)
                share = (task.most_to_usual * usual / length).clamp(max=1)
                usual = usual.lerp(torch.minimum(length, 2 * usual), 0.02)
                shares = torch._foreach_mul(slopes, share)
                total = torch._foreach_add(total, shares) if total else shares
            for parameter, slope in zip(hidden + others, total, strict=True):
                parameter.grad = slope.contiguous()
            for pool, things in zip(pools, fresh, strict=True):
                pool.extend(things)

            torch.nn.utils.clip_grad_norm_(hidden + others, 5, foreach=True)
            rate = task.rate * min((step + 1 - begun) / WARM_UP, 1, (1 - step / steps) / FALL)
            adam.param_groups[0]["lr"] = rate / 4
            adam.step()
            muon.step(rate)
            parameters.steps = step + 1
            if (step + 1) % STEPS_A_CHECKPOINT == 0 or step + 1 == steps:
                minutes, mean = (time.monotonic() - start) / 60, torch.stack(losses).mean().item()
                print(f"step {step + 1} of {steps}: loss {mean:.4f}, {minutes:.1f} min", flush=True)
                losses.clear()
                save()
