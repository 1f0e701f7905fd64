"""The check of a grey page's result, tried on a network that has been made to fail."""

import drawings
import numpy as np
import pytest
import scenes
from helpers import known_fault, legible
from scipy import ndimage

from perfect_denoise import denoise
from perfect_denoise.fields.grey import field

TEXT = drawings.text(900, 700, 32, margin=50, seed=1)
PARAGRAPH, WORD = np.s_[290:500, :], np.s_[298:340, 300:420]


def page(depth=0.85, softness=0.7):
    return scenes.photographed(scenes.PAPER * (1 - depth * scenes.softened(TEXT, softness)))


def spoil(monkeypatch, where, byte):
    def read_strokes(*arguments, read=field.read_strokes):
        strokes = read(*arguments)
        strokes.black[where], strokes.light[where] = byte, 0
        strokes.has_light[:] = False
        return strokes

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


DARK = known_fault("part of a dark slide passes for a desk, where the guard does not look")


@pytest.mark.parametrize("byte", [0, 255])
@pytest.mark.parametrize("ground", [150, pytest.param(40, marks=DARK)])
def test_erased_light_lettering_is_put_back_and_doubted(monkeypatch, ground, byte):
    spoil(monkeypatch, np.s_[:], byte)
    result = denoise(
        scenes.photographed(ground + (240 - ground) * scenes.softened(TEXT).repeat(3, 2))
    )
    assert legible(result.image, TEXT) > 0.9
    assert result.statistics.doubtful > 1


def test_the_paper_between_pale_marks_is_no_light_lettering(monkeypatch):
    spoil(monkeypatch, np.s_[350:], 0)
    bold = ndimage.binary_dilation(TEXT[:, ::-1])
    cover = np.where(
        np.arange(700)[:, None, None] < 350,
        0.9 * scenes.softened(TEXT),
        0.35 * scenes.softened(bold, 2),
    )
    assert not denoise(scenes.photographed(scenes.PAPER * (1 - cover))).image[360:].any()


@pytest.mark.parametrize("reach", [1, 3])
def test_the_grain_of_a_stained_blank_page_is_no_stroke(monkeypatch, reach):
    spoil(monkeypatch, np.s_[:], 0)
    grain = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=TEXT.shape), reach)
    spots = 0.09 * (grain / grain.std() - 1).clip(0, 1.8)[..., None]
    assert not denoise(scenes.photographed((200, 170, 115) * (1 - spots), noise=1)).image.any()
