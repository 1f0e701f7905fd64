"""Which pages are blank, and leaving them out."""

from pathlib import Path

import drawings
import numpy as np
import pikepdf
import pytest
import scenes
from helpers import known_fault, load_pages, records, run, save
from pdfs import FILLING, HIDDEN_TEXT, build, fax

from perfect_denoise import corrupt, denoise

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")

EMPTY = np.zeros((1100, 850), bool)
Y, X = np.indices(EMPTY.shape)
TEXT = drawings.text(850, 1100, 24, margin=80, seed=1)


def with_words(words, size, top, left):
    page, ink = EMPTY.copy(), scenes.stamp(len(words) * size, 3 * size, words, size)
    page[top : top + len(ink), left : left + ink.shape[1]] = ink
    return page


def part(box):
    page = EMPTY.copy()
    page[box] = TEXT[box]
    return page


def scanned(ink, colour=scenes.INK, paper=1):
    return scenes.photographed(scenes.PAPER * paper * scenes.dye(scenes.softened(ink), colour))


WORD, FIGURE = part(np.s_[80:110, 80:150]), np.roll(part(np.s_[80:110, 80:98]), (930, 330), (0, 1))
STAIN = (1 - 0.15 * np.exp(-((X - 300) ** 2 + (Y - 700) ** 2) / 9000))[..., None]
BLANK = {
    "white": lambda: EMPTY,
    "specks": lambda: (
        corrupt(np.zeros((3300, 2550), bool), noise="specks", cover=0.0002, seed=1).image
    ),
    "fine dust": lambda: (
        np.random.default_rng(0).random((550, 425)).repeat(2, 0).repeat(2, 1) < 1e-4
    ),
    "a border": lambda: X > 820,
    "a stain": lambda: scanned(EMPTY, paper=STAIN),
    "faint show-through": lambda: scanned(
        EMPTY, paper=1 - 0.03 * scenes.softened(TEXT[:, ::-1], 2.5)
    ),
}
WRITTEN = {
    "a word": lambda: WORD,
    "a page number": lambda: FIGURE,
    "a page number in colour": lambda: scanned(FIGURE),
    "faint pencil": lambda: scanned(WORD, (205, 205, 205)),
    "a stamp": lambda: scanned(with_words("PAID", 50, 400, 300), (235, 150, 160)),
    "a line to sign on at the foot": lambda: (abs(Y - 1040) < 2) & (abs(X - 600) < 150),
    "filled answers in the margin": lambda: np.hypot(X - 50, abs(Y - 550) - 170) < 13,
    "a tick in the corner": lambda: (abs(X - Y) < 2) & (X < 14),
    "a tiny object in a mask": lambda: (np.hypot(X - 300, Y - 300) < 2)[:850],
    "white on black": lambda: ~WORD,
}


BLOTS = known_fault("a page with no writing keeps its blots, and they could be a person's marks")


@pytest.mark.parametrize("name", [pytest.param(n, marks=[BLOTS] * (n == "specks")) for n in BLANK])
def test_a_blank_page_is_found(name):
    assert denoise(BLANK[name]()).statistics.blank is True


@pytest.mark.parametrize("name", WRITTEN)
def test_anything_written_counts(name):
    assert denoise(WRITTEN[name]()).statistics.blank is False


def book(*pages):
    for number, page in enumerate(pages):
        save(Path(f"in/{number}.png"), page)
    return "denoise", "in", "--drop-blank", "--stats", "log", "-o"


def test_blank_pages_are_left_out_and_shown_for_review():
    words = *book(EMPTY, WORD, EMPTY, FIGURE, EMPTY), "out.tif", "--changes", "changes.tif"
    run(*words, "--report", "review.html")
    assert np.array_equal(load_pages("out.tif"), [WORD, FIGURE])
    assert len(load_pages("changes.tif")) == 2
    assert [bool(record["dropped"]) for record in records("log")] == [True, False] * 2 + [True]
    assert "Dropped as blank" in Path("review.html").read_text()
    run(*words)
    assert len(records("log")) == 5


def test_one_page_stays_if_all_are_blank():
    run(*book(EMPTY, EMPTY, EMPTY), "out.pdf")
    assert len(pikepdf.open("out.pdf").pages) == 1
    assert [bool(record["dropped"]) for record in records("log")] == [True, True, False]


def test_a_blank_page_of_a_pdf_stays_if_it_has_text():
    pdf, size = pikepdf.new(), EMPTY.shape[::-1]
    filling = FILLING.replace("240 0 0 160", "850 0 0 1100")
    parts = [
        build(fax(ink), content=filling + text, size=size)
        for ink, text in [(EMPTY, ""), (WORD, ""), (EMPTY, HIDDEN_TEXT)]
    ]
    pdf.pages.extend([one.pages[0] for one in parts])
    pdf.save("in.pdf")
    run("denoise", "in.pdf", "-o", "out.pdf", "--drop-blank", "--stats", "log")
    assert [bool(record["dropped"]) for record in records("log")] == [True, False, False]
    assert len(pikepdf.open("out.pdf").pages) == 2
