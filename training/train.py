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
from torch.nn import functional

from perfect_denoise.networks.unet import DOCUMENT, LARGE, SMALL, run_unet

from .chance import Chance
from .dirt import draw_dirt
from .examples import DIRT, Example, example_of
from .floats import FloatArithmetic
from .pages import draw_page

EXAMPLES_A_STEP = 10
# Drawing is slow, so each page and each layer of dirt is used several times while it is in a pool.
POOL, FIRST_POOL, LAYERS_A_STEP = 1500, 120, 2
LEARNING_RATE, WEIGHT_DECAY = 0.004, 0.03
# Small marks count this many times over. Exporting takes that out of the log-odds again.
SMALL_WEIGHT = 3.0
PAGES, LAYERS, EXAMPLES = range(3)


def loss_of(network: FloatArithmetic, example: Example) -> Tensor:
    output, classes = run_unet(example.graph, network), torch.from_numpy(example.classes)
    scores = torch.stack([torch.zeros(len(output), 4), output[:, LARGE], output[:, SMALL]])
    surprise = -scores.log_softmax(0)
    is_dirt = classes == DIRT
    # Whether ink is content matters far more than which size of mark it is in.
    as_content = -(-surprise[1:]).logsumexp(0)
    losses = 0.85 * torch.where(is_dirt, surprise[DIRT], as_content)
    losses += 0.15 * surprise.gather(0, classes[None])[0]
    weights = torch.from_numpy(example.weights) * torch.tensor([1, 1, SMALL_WEIGHT])[classes]
    is_document = (~is_dirt).any(1) & example.is_document
    of_kind = functional.binary_cross_entropy_with_logits(
        output[:, DOCUMENT], is_document.float(), reduction="sum"
    )
    return ((weights * losses).sum() + 0.05 * of_kind) / 10_000


class _Muon:
    """Momentum, made orthogonal for each matrix (Jordan and others, 2024). PyTorch's own works in
    bfloat16, which most CPUs lack."""

    def __init__(self, matrices: list[Tensor]) -> None:
        self._momenta = {matrix: torch.zeros_like(matrix) for matrix in matrices}

    @torch.no_grad()
    def step(self, rate: float, matrix: Tensor) -> None:
        assert matrix.grad is not None
        way = matrix.grad.lerp(self._momenta[matrix].lerp_(matrix.grad, 0.07), 0.93)
        is_tall = way.shape[0] > way.shape[1]
        way = (way.T if is_tall else way) / (way.norm() + 1e-12)
        for _ in range(5):
            square = way @ way.T
            way = torch.addmm(way, 2.0315 * square @ square - 4.775 * square, way, beta=3.4445)
        matrix.mul_(1 - rate * WEIGHT_DECAY)
        matrix.sub_(way.T if is_tall else way, alpha=rate * 0.2 * max(matrix.shape) ** 0.5)


def train(
    seed: int, steps: int, threads: int, save: Callable[[FloatArithmetic], None]
) -> FloatArithmetic:
    """The result does not depend on `threads`. `save` is called now and then, and at the end."""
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

    network = FloatArithmetic()
    loss_of(network, example(0))
    hidden = [weight for name, weight in network.weights.items() if name != "output"]
    others = [network.weights["output"], *network.biases.values()]
    muon, adam = _Muon(hidden), torch.optim.Adam(others, betas=(0.9, 0.98), foreach=True)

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
            rate = LEARNING_RATE * min((step + 1) / 50, 1, (1 - step / steps) / 0.75 + 0.01)
            adam.param_groups[0]["lr"] = rate
            adam.step()
            list(pool.map(partial(muon.step, rate), hidden))
            if (step + 1) % 250 == 0 or step + 1 == steps:
                minutes, mean = (time.monotonic() - start) / 60, sum(losses) / len(losses)
                print(f"step {step + 1} of {steps}: loss {mean:.4f}, {minutes:.1f} min", flush=True)
                losses.clear()
                save(network)
    return network
