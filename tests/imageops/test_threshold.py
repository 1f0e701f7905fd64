"""The local threshold."""

import drawings
import numpy as np
from helpers import wrong

from perfect_denoise.imageops.threshold import local_cut


def test_it_follows_shadows_stains_and_fading():
    truth = drawings.text(1203, 1101, seed=1)
    assert wrong(local_cut(drawings.grey_scan(truth, noise=2), 2), truth) < 0.05 * truth.sum()


def test_noise_on_blank_paper_is_not_ink():
    paper = np.random.default_rng(0).normal(200, 5, (300, 400)) - np.linspace(0, 120, 400)
    assert local_cut(paper.astype(np.uint8), 5).mean() < 1e-3
