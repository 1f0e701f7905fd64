"""What the review page holds. tests/tools tries it in a browser."""

import base64
import io
import math
from pathlib import Path

import drawings
import numpy as np
import pytest
from folders import BATCH, scan, start
from helpers import complaint, run
from PIL import Image

from perfect_denoise.batch.records import Record
from perfect_denoise.cli import reviewing
from perfect_denoise.cli.redo import Redo
from perfect_denoise.core.chances import Chances
from perfect_denoise.core.control import Control
from perfect_denoise.core.options import Options
from perfect_denoise.core.result import Removal, Result
from perfect_denoise.core.statistics import Statistics
from perfect_denoise.intake import take_in
from perfect_denoise.render.removals import summed, weigh_marks
from perfect_denoise.review.entries import Cleaned, Note, Review
from perfect_denoise.review.pictures import pictures_of
from perfect_denoise.review.report import html_of, review_in


@pytest.mark.parametrize("inverted", [False, True])
def test_doubtful_adds_up_the_chances_of_marks_by_their_size(inverted):
    observed, chance = np.zeros((700, 900), bool), np.zeros((700, 900), np.float32)
    for (row, column), (side, black) in {
        (1, 1): (3, 0.25),
        (348, 446): (4, 0.4),  # across two blocks
        (600, 100): (1, 0.3),  # a lone pixel
        (400, 600): (160, 0),  # removed with no doubt at all
        (100, 100): (9, 0.2),
        (101, 101): (7, 0.9),  # and so only its edge goes
    }.items():
        square = slice(row, row + side), slice(column, column + side)
        observed[square], chance[square] = True, black
    chance = 1 - chance if inverted else chance
    losses = weigh_marks(observed ^ inverted, chance > 0.5, Chances.of(chance), Control(1))
    total, likeliest = summed(losses, [])
    assert total == pytest.approx((160**2 * 0.001 + 16 * 0.4 + 9 * 0.25 + 0.3) / 16, abs=0.001)
    assert observed[likeliest[0][1:]] and likeliest[0].row > 400
    assert math.dist(likeliest[1][1:], (349.5, 447.5)) < 2
    assert [mark[1:] for mark in likeliest[2:]] == [(2, 2), (600, 100)]


def pictures_for(pixels, image, *marks):
    facts = Statistics(width=image.shape[1], height=len(image), seed=0)
    return pictures_of(take_in(pixels), Result(image, image.view, image.view, facts, marks))


def shown(url):
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))), float)


def names_in(path="review.html"):
    review = review_in(Path(path).read_bytes())
    return sorted(page.name for page in review.pages), [note.name for note in review.failures]


def test_ten_thousand_pages_stay_under_twenty_megabytes():
    noise = np.random.default_rng(0).integers(0, 256, (600, 600), np.uint8)
    pictures, review = pictures_for(noise, noise < 128, *[Removal(0.4, 100, 100)] * 4), Review()
    for number in range(10_000):
        about = "long <name> " * 300, number, number % 977, 10**6, "grey", "2020-01-02 03:04"
        page = Cleaned(
            *about, pictures, "command " * 1000, "command " * 1000, "/deep" * 20, "f" * 16
        )
        review.extend(Review([page]))
    html = html_of(review)
    assert len(html) < 20e6
    assert html.count(b"<tr><td>") == len(review_in(html).pages) == 10_000
    assert review_in(html).pages[0] == review.pages[0]


@pytest.mark.parametrize("scale", [1, 2, 3])
def test_the_pictures_of_an_enlarged_result_match_the_inputs(scale):
    ink = drawings.text(700, 300, 40)
    larger = ink.repeat(scale, 0).repeat(scale, 1)
    pictures = pictures_for(ink, larger, Removal(0.4, 20 * scale, 690 * scale))
    assert shown(pictures.before).shape == (240, 560)
    assert np.corrcoef(shown(pictures.before).ravel(), shown(pictures.after).ravel())[0, 1] > 0.9
    (mark,) = pictures.close_ups
    assert (mark.row, mark.column) == (20, 690)
    assert np.array_equal(shown(mark.before), shown(mark.after)[::scale, ::scale])


@pytest.mark.usefixtures("in_an_empty_folder")
class TestUnderCron:
    JOB = *BATCH, "--report", "review.html", "--beta", 1, "--phi", 1.4, "--threads", 1

    def test_entries_last_while_their_outputs_do(self):
        scan("in/a.png"), Path("in/bad.png").write_text("no")
        run(*self.JOB, code=1)
        first, written = review_in(Path("review.html").read_bytes()), Path("review.html").stat()
        run(*self.JOB, code=1)
        assert Path("review.html").stat().st_ino == written.st_ino
        scan("in/b.png"), Path("in/a.png").unlink()
        run(*self.JOB, code=1)
        assert names_in() == (["in/a.png", "in/b.png"], ["in/bad.png"])
        assert first.pages[0].pictures
        assert first.pages[0] in review_in(Path("review.html").read_bytes()).pages
        Path("out/a.png").unlink(), Path("in/bad.png").unlink()
        run(*self.JOB)
        assert names_in() == (["in/b.png"], [])

    def test_an_output_that_is_redone_or_replaced_loses_its_old_entry(self):
        scan("in/a.png"), scan("in/b.png")
        run(*self.JOB), run(*self.JOB, "--force")
        assert names_in() == (["in/a.png", "in/b.png"], [])
        run("denoise", "in/a.png", "-o", "out/", "--beta", 1, "--phi", 9)
        run("denoise", "in/b.png", *self.JOB[2:])
        assert names_in() == (["in/b.png"], [])

    def test_a_failure_lasts_until_its_file_is_tried_again(self):
        scan("in/a.png"), Path("in/b.png").write_text("no")
        run("denoise", "in/b.png", "-o", "out/", *self.JOB[4:], code=1)
        run("denoise", "in/a.png", "-o", "out/", *self.JOB[4:])
        assert names_in() == (["in/a.png"], ["in/b.png"])
        scan("in/b.png"), run(*self.JOB)
        assert names_in() == (["in/a.png", "in/b.png"], [])

    def test_the_pages_of_a_file_that_failed_are_not_listed(self):
        Path("in/a.pbm").write_bytes(scan("in/a.pbm").read_bytes() + b"P5 1 1 9 \xff")
        run(*self.JOB, code=1)
        assert names_in() == ([], ["in/a.pbm"])

    def test_overlapping_runs_lose_no_entry(self):
        names = [str(scan(f"in/{number}.png")) for number in range(3)]
        runs = [start("denoise", name, "-o", "out/", *self.JOB[4:]) for name in names]
        assert [process.communicate()[1] for process in runs] == [b""] * 3
        assert names_in() == (names, [])

    def test_a_long_run_saves_as_it_goes(self, monkeypatch):
        monkeypatch.setattr(reviewing, "SECONDS_BETWEEN_SAVES", 0)
        facts = Statistics(width=1, height=1, seed=0)
        made = [
            Record(str(scan(f"in/{n}")), str(scan(n)), "ok", 1, facts) for n in ("a.png", "b.png")
        ]
        passed = reviewing.reviewed(made, Path("review.html"), Redo(Options(), {}))
        next(passed), next(passed)
        assert names_in() == (["in/a.png"], [])
        passed.close()
        assert names_in() == (["in/a.png", "in/b.png"], [])

    @pytest.mark.parametrize("damage", [b"<img", b'"pages"', b"</script>"])
    def test_a_page_that_is_damaged_starts_afresh(self, damage):
        scan("in/a.png"), run(*self.JOB), scan("in/b.png")
        Path("review.html").write_bytes(Path("review.html").read_bytes().replace(damage, b"?"))
        run(*self.JOB)
        assert names_in() == (["in/b.png"], [])


def test_names_cannot_pass_for_entries_or_pictures():
    name = '</script><img alt="after" src="data:image/png;base64,AAAA">\udcff'
    pictures = pictures_for(np.eye(9, dtype=bool), np.eye(9, dtype=bool))
    review = Review([Cleaned(name, 1, 0, 0, "clean", "", pictures, name)], [Note(name, 1, name)])
    assert review_in(html_of(review)) == review


@pytest.mark.usefixtures("in_an_empty_folder")
def test_no_redo_goes_past_the_limits_of_strength():
    record = Record(str(scan("a.png")), "book.pdf", "ok", 2)
    redo = Redo(Options(strength=4, scale="auto"), {"dpi": "72x72"}, is_book=True)
    assert not redo.command(record, "hard")
    ending = "/book.a.page-2-gentle.pdf --page 2 --strength 2.0 --dpi 72x72"
    assert redo.command(record, "gentle").endswith(ending)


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
