"""Masks and probability maps beside tuned rivals, and how honest the fitted draws are."""

import itertools
from collections.abc import Iterator, Sequence

import drawings
import maxflow
import numpy as np
from drawings import Bits
from maps import probability_maps
from measure import table
from quality import wrong
from scipy import ndimage, special
from skimage.morphology import remove_small_objects

from perfect_denoise import denoise, sample

Row = Sequence[object]
RIVALS = "Gaussian smoothing", "`remove_small_objects`", "graph cut"
TRIALS, DRAWS = 40, 99


def best_of_rivals(chances: np.ndarray, truth: Bits) -> list[int]:
    """Each is given the object's chance at every pixel, and the best of its settings."""

    def without_small(size: int) -> Bits:
        return ~remove_small_objects(
            ~remove_small_objects(chances > 0.5, max_size=size), max_size=size
        )

    def graph_cut(beta: float) -> Bits:
        graph, odds = maxflow.Graph[float](), special.logit(chances.clip(1e-4, 1 - 1e-4))
        nodes = graph.add_grid_nodes(truth.shape)
        graph.add_grid_edges(nodes, beta)
        graph.add_grid_tedges(nodes, (-odds).clip(0), odds.clip(0))
        graph.maxflow()
        return graph.get_grid_segments(nodes)

    tries = (
        (ndimage.gaussian_filter(chances, s) > 0.5 for s in (0.3, 0.5, 0.7, 1, 1.4, 2, 2.5, 3, 4)),
        map(without_small, (1, 2, 3, 4, 6, 8, 16, 32, 64, 128)),
        map(graph_cut, (0.1, 0.25, 0.5, 0.75, 1, 1.25, 1.5, 2, 3, 5, 8)),
    )
    return [min(wrong(result, truth) for result in results) for results in tries]


def flipped(truth: Bits, rate: float, seed: int) -> np.ndarray:
    return (truth ^ (np.random.default_rng(seed).random(truth.shape) < rate)).astype(np.uint8)


def noisy_masks(truths: dict[str, Bits]) -> Iterator[Row]:
    for (name, truth), rate in itertools.product(truths.items(), (0.02, 0.1, 0.2)):
        seen = flipped(truth, rate, 1)
        ours = wrong(denoise(seen).mask > 0, truth)
        theirs = best_of_rivals(rate + (1 - 2 * rate) * seen, truth)
        yield f"{name}, {rate:.0%}", ours, *theirs, ours / min(theirs)


def maps(truths: dict[str, Bits]) -> Iterator[Row]:
    for name, truth in truths.items():
        for kind, chances in probability_maps(truth, seed=1).items():
            result = denoise(chances, model="probability")
            ours, theirs = wrong(result.image, truth), best_of_rivals(chances, truth)
            facts = result.statistics
            yield (
                f"{name}, {kind}",
                ours,
                *theirs,
                ours / min(theirs),
                facts.beta,
                facts.expected_errors / ours,
            )


def flipped_labels(truth: np.ndarray, rate: float, seed: int = 1) -> np.ndarray:
    random, count = np.random.default_rng(seed), truth.max() + 1
    steps = random.integers(1, count, truth.shape) * (random.random(truth.shape) < rate)
    return ((truth + steps) % count).astype(np.uint8)


def labels_and_volumes() -> Iterator[Row]:
    """The rival smooths each label's share, and takes the largest."""
    random = np.random.default_rng(1)
    kinds = {
        "6 labels, 512x384": (6, (384, 512), (9, 9)),
        "a mask, 96x96x96": (2, (96, 96, 96), (4, 4, 4)),
        "the same, with thick slices": (2, (96, 96, 96), (0.8, 4, 4)),
        "4 labels, 96x96x96": (4, (96, 96, 96), (4, 4, 4)),
    }
    for (name, (count, shape, sizes)), rate in itertools.product(kinds.items(), (0.05, 0.15)):
        truth = ndimage.gaussian_filter(random.normal(size=(count, *shape)), (0, *sizes)).argmax(0)
        seen = flipped_labels(truth, rate)
        shares = np.array([seen == label for label in range(count)], np.float32)
        blurs = (np.array([0, *sizes]) * s / max(sizes) for s in (0.5, 0.6, 0.7, 0.85, 1, 1.4, 2))
        theirs = min(wrong(ndimage.gaussian_filter(shares, b).argmax(0), truth) for b in blurs)
        ours = wrong(denoise(seen).mask, truth)
        yield f"{name}, {rate:.0%}", ours, theirs, ours / theirs


def area_count_and_perimeter(mask: np.ndarray) -> tuple[int, int, int]:
    edges = sum(np.count_nonzero(np.diff(mask, axis=axis)) for axis in range(mask.ndim))
    return np.count_nonzero(mask), ndimage.label(mask)[1], edges


def holds(draws: np.ndarray, truth: Bits) -> np.ndarray:
    """Of 99 draws, the 5th and the 95th bound a 90% interval."""
    measures = np.sort([*map(area_count_and_perimeter, draws)], 0)
    true = area_count_and_perimeter(truth)
    return (measures[4] <= true) & (true <= measures[-5])


def coverage(name: str, truths: Sequence[Bits]) -> Row:
    covered, errors = np.zeros(3, int), []
    for trial, truth in enumerate(truths):
        seen = flipped(truth, 0.1, trial)
        covered += holds(sample(seen, n=DRAWS, seed=trial).masks, truth)
        errors.append(wrong(denoise(seen).mask, truth) / wrong(seen, truth))
    return name, *map(int, covered), float(np.mean(errors)), f"{max(errors):.3f}"


def intervals(truths: dict[str, Bits]) -> Iterator[Row]:
    for beta in (0.5, 0.6, 0.7, 0.8, 0.9):
        yield coverage(
            f"the prior, beta {beta}", sample(size=(128, 128), beta=beta, n=TRIALS, seed=1).images
        )
    for name in ("blobs", "cells"):
        corners = itertools.product(range(0, 250, 50), range(0, 384, 48))
        yield coverage(name, [truths[name][y : y + 128, x : x + 128] for y, x in corners])
    yield label_coverage("one of four labels", 4, (128, 128), 6)
    yield label_coverage("a volume, 32x32x32", 2, (32, 32, 32), 4)


def label_coverage(name: str, count: int, shape: tuple[int, ...], size: float) -> Row:
    covered = np.zeros(3, int)
    for trial in range(TRIALS):
        noise = np.random.default_rng(trial).normal(size=(count, *shape))
        truth = ndimage.gaussian_filter(noise, (0, *[size] * len(shape))).argmax(0)
        draws = sample(flipped_labels(truth, 0.1, trial), n=DRAWS, seed=trial).masks
        covered += holds(draws == 1, truth == 1)
    return name, *map(int, covered), "", ""


def main() -> None:
    truths = {
        "blobs": drawings.mask(512, 384),
        "cells": ~drawings.cells(512, 384, 4),
        "lines": drawings.line_art(512, 384),
    }
    table("Masks with flips", ["Mask", "perfect-denoise", *RIVALS, "Ratio"], noisy_masks(truths))
    header = ["Image", "perfect-denoise", "Gaussian smoothing", "Ratio"]
    table("Labels and volumes with flips", header, labels_and_volumes())
    header = ["Map", "perfect-denoise", *RIVALS, "Ratio", "Beta", "`expected_errors` over true"]
    table("Probability maps", header, maps(truths))
    header = [
        "Truth",
        "Area covered",
        "Count covered",
        "Perimeter covered",
        "Errors over the input's: mean",
        "Worst",
    ]
    table(f"90% intervals, in {TRIALS} trials with 10% flips", header, intervals(truths))
