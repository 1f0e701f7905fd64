"""The check of a grey page's result, tried on a network that has been made to fail."""

import drawings
import numpy as np
import pytest
import scenes
from helpers import legible

from perfect_denoise import denoise
from perfect_denoise.fields.grey import field

TEXT = drawings.text(900, 700, 32, margin=50, seed=1)
PARAGRAPH, WORD = np.s_[290:500, :], np.s_[298:340, 300:420]


def page(depth=0.85, softness=0.7):
    return scenes.photographed(scenes.PAPER * (1 - depth * scenes.softened(TEXT, softness)))


def spoil(monkeypatch, where, byte):
    def read_strokes(*arguments, read=field.read_strokes):
        odds = read(*arguments)
        odds[where] = byte
        return odds

    monkeypatch.setattr(field, "read_strokes", read_strokes)


@pytest.mark.parametrize(("depth", "softness"), [(0.85, 0.7), (0.25, 0.7), (0.6, 1.4)])
@pytest.mark.parametrize("where", [np.s_[:], PARAGRAPH, WORD], ids=["page", "paragraph", "word"])
def test_erased_writing_is_put_back_and_doubted(monkeypatch, where, depth, softness):
    spoil(monkeypatch, where, 0)
    result = denoise(page(depth, softness))
    assert legible(result.image[where], TEXT[where]) > 0.9
    assert result.statistics.doubtful > 1
    spoiled = np.zeros_like(TEXT)
    spoiled[where] = True
    assert spoiled[result.removals[0].row, result.removals[0].column]


def test_blotted_writing_is_doubted(monkeypatch):
    spoil(monkeypatch, PARAGRAPH, 255)
    assert denoise(page()).statistics.doubtful > 10


def test_a_sound_result_is_not_doubted():
    assert denoise(page()).statistics.doubtful < 0.5


def test_rules_and_show_through_that_were_left_out_stay_out(monkeypatch):
    more = 0.25 * scenes.softened(TEXT[:, ::-1], 2)
    more[:560] = 0
    more[640:642] = 0.7
    spoil(monkeypatch, np.s_[590:], 0)
    tones = scenes.PAPER * (
        1 - 0.85 * scenes.softened(TEXT & (np.arange(700) < 540)[:, None]) - more
    )
    assert not denoise(scenes.photographed(tones)).image[590:].any()
