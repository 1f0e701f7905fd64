"""Trains the speck network on a stream of drawn pages."""

import sys
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import cv2
import torch
from torch import Tensor

from .chance import Chance
from .dirt import draw_dirt
from .examples import Example, example_of
from .floats import FloatArithmetic
from .loss import loss_of
from .muon import Muon
from .pages import draw_page

EXAMPLES_A_STEP = 10
# Drawing is slow, so each page and each layer of dirt is used several times while it is in a pool.
POOL, FIRST_POOL, LAYERS_A_STEP = 1500, 400, 2
PAGES, LAYERS, EXAMPLES = range(3)


def train(
    network: FloatArithmetic,
    seed: int,
    steps: int,
    first_rate: float,
    threads: int,
    save: Callable[[], None],
) -> None:
    """The learning rate falls evenly to zero. The result does not depend on `threads`.
    `save` is called now and then, and at the end."""
    torch.manual_seed(seed)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    cv2.setNumThreads(0)
    sys.setswitchinterval(1e-4)
    first = min(FIRST_POOL, steps)
    pages = deque((draw_page(Chance(seed, PAGES, n)) for n in range(first)), POOL)
    layers = deque((draw_dirt(Chance(seed, LAYERS, n)) for n in range(first)), POOL)

    def example(number: int) -> Example:
        chance = Chance(seed, EXAMPLES, number)
        while not len((made := example_of(chance, chance.pick(pages), layers)).classes):
            pass
        return made

    loss_of(network, example(0))
    hidden = [weight for name, weight in network.weights.items() if name != "output"]
    others = [network.weights["output"], *network.biases.values()]
    muon, adam = Muon(hidden), torch.optim.Adam(others, betas=(0.9, 0.98), foreach=True)

    def gradient(number: int) -> tuple[float, list[Tensor]]:
        loss = loss_of(network, example(number))
        slopes = list(torch.autograd.grad(loss, hidden + others))
        return loss.item(), slopes

    start, losses = time.monotonic(), []
    with ThreadPoolExecutor(
        threads, initializer=torch.set_flush_denormal, initargs=(True,)
    ) as pool:
        for step in range(steps):
            page = pool.submit(draw_page, Chance(seed, PAGES, first + step))
            found = pool.map(gradient, range(step * EXAMPLES_A_STEP, (step + 1) * EXAMPLES_A_STEP))
            numbers = range(first + step * LAYERS_A_STEP, first + (step + 1) * LAYERS_A_STEP)
            fresh = pool.map(draw_dirt, [Chance(seed, LAYERS, n) for n in numbers])
            adam.zero_grad()
            for loss, slopes in found:
                losses.append(loss)
                for parameter, slope in zip(hidden + others, slopes, strict=True):
                    parameter.grad = slope if parameter.grad is None else parameter.grad.add_(slope)
            pages.append(page.result())
            layers.extend(fresh)

            torch.nn.utils.clip_grad_norm_(hidden + others, 5, foreach=True)
            rate = first_rate * min((step + 1) / 50, 1 - step / steps)
            adam.param_groups[0]["lr"] = rate
            adam.step()
            list(pool.map(partial(muon.step, rate), hidden))
            if (step + 1) % 250 == 0 or step + 1 == steps:
                minutes, mean = (time.monotonic() - start) / 60, sum(losses) / len(losses)
                print(f"step {step + 1} of {steps}: loss {mean:.4f}, {minutes:.1f} min", flush=True)
                losses.clear()
                save()
