"""Marks that stand in a row, among others that do not."""

import numpy as np
import pytest

from perfect_denoise.imageops._rows import Rows

SIDE, STEPS = 600, np.arange(16)
LINES = {
    "level": (300 + 0 * STEPS, 20 + 36 * STEPS),
    "slanting": (100 + 9.3 * STEPS, 500 - 7.1 * STEPS),
    "circle": (300 + 70 * np.sin(STEPS / 5), 300 + 70 * np.cos(STEPS / 5)),
    "wave": (300 + 40 * np.sin(STEPS / 5), 100 + 17 * STEPS),
}


def rows_among_specks(y, x, ink=None):
    """The given marks come first. They and 300 scattered ones are all of one shape."""
    scattered = np.random.default_rng(0).uniform(0, SIDE, (300, 2))
    places = np.concatenate([np.stack([y, x], 1), scattered])
    shapes = np.column_stack([places, np.tile([12, 4, 4, 300 / SIDE**2], (len(places), 1))])
    return Rows(shapes, np.zeros((SIDE, SIDE), np.uint8) if ink is None else ink).find()


@pytest.mark.parametrize("line", LINES)
def test_a_row_stands_out_from_chance(line):
    measures, links, _ = rows_among_specks(*LINES[line])
    assert measures[:16, 0].min() > 2 * np.quantile(measures[16:, 0], 0.97)
    assert sorted(links[7]) == [6, 8]


def test_a_mark_under_a_blot_is_placed_by_its_row():
    y, x = LINES["level"]
    ink = np.zeros((SIDE, SIDE), np.uint8)
    ink[290:320, x[7] - 5 : x[7] + 15] = 1
    *_, hidden = rows_among_specks(np.delete(y, 7), np.delete(x, 7), ink)
    assert hidden[300, x[7]] == 4
    assert hidden[305:320].max() <= 1
