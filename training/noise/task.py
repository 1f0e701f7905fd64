"""What the noise network trains on, and what that minimises."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from perfect_denoise.fields.masks.map_noise import measured_noise, steps_of
from perfect_denoise.networks.noise_network import BETA, CELL, Noise, inputs_for, run_noise
from perfect_denoise.networks.weights import ODDS

from ..bilevel.pages import draw_mask, draw_page
from ..chance import Chance, Plane, blur
from ..grids import FloatGrids, inputs_of
from ..parameters import Parameters
from ..train import Task

WINDOWS, SIDE, RIM = 8, 112, 4
SHAPE = SIDE, SIDE
NEIGHBOURS = np.array([[0, 1, 0], [1, 0, 1], [0, 1, 0]], np.float32)


def draw_picture(chance: Chance) -> tuple[Plane, bool]:
    """Its ink, and whether it is a mask."""
    page = draw_mask(chance) if chance.of(0.5) else draw_page(chance)
    return page.ink, page.kind == "mask"


def _white(chance: Chance) -> Plane:
    return chance.rng.standard_normal(SHAPE, np.float32)


def _noisy_page(truth: Plane, chance: Chance) -> Plane:
    """The package has to estimate the two tones and the noise."""
    noise = chance.scale(0.12, 1.7)
    tone: Plane = truth - np.float32(0.5)
    tone = blur(tone, chance.scale(0.4, 1)) if chance.of(0.15) else tone
    grain = chance.noise(SHAPE, chance.scale(0.4, 1)) if chance.of(0.12) else _white(chance)
    tone = tone + np.float32(noise) * grain
    if chance.of(0.2):
        tone = tone.clip(-0.5 - noise * chance.scale(0.3, 3), 0.5 + noise * chance.scale(0.3, 3))
    tone = tone * np.float32(1 + chance.normal(0.08)) + np.float32(chance.normal(0.03))
    noise *= 1 + chance.normal(0.06)
    return inputs_for(tone, Noise(noise))


def _noisy_map(truth: Plane, chance: Chance) -> Plane:
    """A segmentation network blurs its objects, and errs in patches as well as pixel by pixel."""
    spins = 2 * truth - np.float32(1)
    score = blur(spins, chance.scale(0.5, 1.6)) if chance.of(0.65) else spins
    kind = chance.weighted({"grainy": 3, "patchy": 4, "both": 3})
    if kind != "patchy":
        score = score + np.float32(chance.scale(0.2, 1.4 if kind == "grainy" else 0.7)) * _white(
            chance
        )
    if kind != "grainy":
        patches = chance.noise(SHAPE, chance.scale(0.7, 3.5))
        score = score + np.float32(chance.between(0.2, 0.6)) * patches
    score = score + np.float32(chance.normal(0.05))
    if chance.of(0.7):
        chances = 1 / (1 + np.exp(-np.float32(chance.scale(1, 7)) * score))
    else:
        chances = (0.5 + np.float32(chance.scale(0.15, 0.5)) * score).clip(0, 1)
    chances = np.rint(255 * chances) / 255 if chance.of(0.3) else chances
    tones, noise = measured_noise(steps := steps_of(chances))
    return inputs_for(tones.take(steps), noise)


def _window(ink: Plane, chance: Chance) -> Plane:
    """Mostly one that has something in it, and sometimes enlarged."""
    span = round(SIDE / chance.scale(1, 3)) if chance.of(0.2) else SIDE
    for _ in range(4):
        top, left = (chance.whole(0, side - span) for side in ink.shape)
        window: Plane = ink[top : top + span, left : left + span].astype(np.float32)
        if window.min() < window.max():
            break
    window = window if span == SIDE else cv2.resize(blur(window, 0.6), SHAPE).round()
    return 1 - window if chance.of(0.15) else window


def loss_of(parameters: Parameters, chance: Chance, pool: Sequence[tuple[Plane, bool]]) -> Tensor:
    pictures = [chance.pick(pool) for _ in range(WINDOWS)]
    truths = [_window(ink, chance) for ink, _ in pictures]
    cells = [
        (_noisy_map if chance.of(0.75 if is_mask else 0.25) else _noisy_page)(truth, chance)
        for truth, (_, is_mask) in zip(truths, pictures, strict=True)
    ]
    output = run_noise(inputs_of(cells), FloatGrids(parameters, is_tile=True))[..., : CELL**2]
    odds = ODDS * functional.pixel_shuffle(output.float().permute(0, 3, 1, 2), CELL)[:, 0]
    pull = np.stack([cv2.filter2D(2 * truth - 1, -1, NEIGHBOURS) for truth in truths])
    losses = functional.binary_cross_entropy_with_logits(
        odds + BETA * torch.from_numpy(pull), torch.from_numpy(np.stack(truths)), reduction="none"
    )
    # Each window counts about the same, however many errors it is bound to have.
    return (losses[:, RIM:-RIM, RIM:-RIM].sum((1, 2)) + 100).log().mean()


def task(scans: Sequence[Path]) -> Task:
    return Task({draw_picture: 1}, 1, loss_of, rate=0.012, pool=2000)
