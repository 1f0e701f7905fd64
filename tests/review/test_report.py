"""What the review page holds. tests/tools tries it in a browser."""

from pathlib import Path

import numpy as np
import pytest
from folders import BATCH, scan
from helpers import complaint, run

from perfect_denoise.core.control import Control
from perfect_denoise.core.page import Page
from perfect_denoise.core.result import Removal
from perfect_denoise.core.statistics import Statistics
from perfect_denoise.render.removals import removals
from perfect_denoise.review.close_ups import close_up
from perfect_denoise.review.report import Review


@pytest.mark.parametrize("inverted", [False, True])
def test_doubtful_adds_up_the_chances_of_whole_marks(inverted):
    observed, chance = np.zeros((700, 900), bool), np.zeros((700, 900), np.float32)
    for (row, column), (side, black) in {
        (1, 1): (3, 0.25),
        (348, 448): (4, 0.4),  # where four tiles meet
        (600, 100): (1, 0.3),  # a lone pixel
        (100, 100): (9, 0.2),
        (101, 101): (7, 0.9),  # and so only its edge goes
    }.items():
        square = slice(row, row + side), slice(column, column + side)
        observed[square], chance[square] = True, black
    chance = 1 - chance if inverted else chance
    total, likeliest = removals(observed ^ inverted, chance > 0.5, chance, Control(1))
    assert total == pytest.approx(0.65)
    assert [mark[1:] for mark in likeliest] == [(350, 450), (2, 2)]


def test_ten_thousand_pages_stay_under_twenty_megabytes():
    noise = np.random.default_rng(0).integers(0, 256, (200, 200), np.uint8)
    shown, review = (
        (close_up(Removal(0.4, 100, 100), Page(noise, "grey"), noise < 128),) * 4,
        Review(),
    )
    for number in range(10_000):
        facts = Statistics(width=1, height=1, seed=0, doubtful=number % 977, changed=10**6)
        review.add("long <name> " * 300, number, facts, shown, "command " * 1000)
    html = "".join(review.html())
    assert len(html.encode()) < 20e6
    assert html.count("<tr><td>") == 10_000


@pytest.mark.usefixtures("in_an_empty_folder")
def test_a_run_with_nothing_new_keeps_the_page_and_no_input_is_replaced_by_it():
    scan("in/a.png")
    run(*BATCH, "--report", "review.html")
    first = Path("review.html").read_text()
    run(*BATCH, "--report", "review.html")
    assert "in/a.png" in first
    assert Path("review.html").read_text() == first
    Path("link.html").symlink_to("in/a.png")
    assert "is an input" in complaint(*BATCH, "--report", "link.html", code=1)
