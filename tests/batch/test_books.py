"""Several inputs bound into one file."""

import resource
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pypdfium2
import pytest
import tifffile
from folders import TRUTH, scan, statuses
from helpers import COMMAND, FILES, complaint, load_pages, records, run, save
from pdfs import rendered

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")
UNCHANGED = "--beta", 0, "--phi", 20


def page(name, rows):
    return save(Path(name), TRUTH[:rows])


def heights(book):
    return [len(one) for one in (rendered if book.endswith(".pdf") else load_pages)(book)]


@pytest.mark.parametrize("book", ["book.pdf", "book.TIF"])
@pytest.mark.parametrize("is_named", [False, True])
def test_pages_are_in_natural_order(book, is_named):
    names = "p1.png", "p1b.tif", "P2.png", "p10.pbm", "v2/p3.png", "v10/p1.png"
    for rows, name in enumerate(names, 20):
        page(f"in/{name}", rows)
    inputs = sorted(f"in/{name}" for name in names) if is_named else ["in"]
    run("denoise", *inputs, "-o", book, "--dpi", 72, "--stats", "log", *UNCHANGED)
    assert heights(book) == [*range(20, 26)]
    found = [(record["input"], record["page"], record["output"]) for record in records("log")]
    assert found == [(f"in/{name}", 1, book) for name in names]


@pytest.mark.parametrize(
    "names",
    [
        ("cover.png", "letter.png", "appendix.png"),
        ("Cover.png", "Letter.png", "appendix.png"),
        ("p2.png", "p10.png", "p3.png"),
    ],
)
def test_files_that_are_named_one_by_one_keep_their_order(names):
    for rows, name in enumerate(names, 20):
        page(name, rows)
    page("more/p2.png", 23), page("more/p10.png", 24), page("a.png", 25)
    run("denoise", *names, "-o", "book.tif", *UNCHANGED)
    assert heights("book.tif") == [20, 21, 22]
    run("denoise", *names, "more", "a.png", "-o", "book.tif", *UNCHANGED)
    assert heights("book.tif") == [*range(20, 26)]


def test_every_page_of_every_kind_of_file_is_bound_and_so_are_the_maps():
    run("denoise", page("a.png", 30), "-o", "1.pdf")
    shutil.copy(FILES / "pages/fax-3pages.tif", "2.tif")
    run("denoise", "1.pdf", "2.tif", "-o", "book.tif", "--changes", "changes.pdf", *UNCHANGED)
    assert heights("book.tif") == [30, *heights("2.tif")]
    assert len(heights("changes.pdf")) == 4
    assert "all folders" in complaint(
        "denoise", "1.pdf", "2.tif", "-o", "book.tif", "--changes", "maps/", code=2
    )


def test_tiffs_of_either_byte_order_share_a_book():
    mask = TRUTH * np.uint16(300)
    for name, order in {"1.tif": ">", "2.tif": "<"}.items():
        tifffile.imwrite(name, mask, byteorder=order, imagej=True)
    run("denoise", "1.tif", "2.tif", "-o", "book.tif", *UNCHANGED)
    assert np.array_equal(tifffile.imread("book.tif"), [mask, mask])


@pytest.mark.parametrize("book", ["book.pdf", "in/book.pdf", "in/book.tif"])
def test_a_rerun_skips_it_until_a_page_changes(book):
    def pages_done():
        return len(statuses("denoise", "in", "-o", book, "--threads", 1, *UNCHANGED))

    page("in/1.png", 20), page("in/2.png", 30)
    assert [pages_done(), pages_done()] == [2, 0]
    page("in/2.png", 31)
    assert [pages_done(), pages_done()] == [2, 0]
    Path("in/1.png").rename("in/3.png")
    assert pages_done() == 2
    Path("in/3.png").unlink()
    assert (pages_done(), len(heights(book))) == (1, 1)


def test_a_book_that_was_annotated_is_left_alone():
    page("in/1.png", 20)
    run("denoise", "in", "-o", "book.pdf")
    with Path("book.pdf").open("ab") as file:
        file.write(b"% an incremental update\n")
    page("in/2.png", 20)
    assert "has been changed" in complaint("denoise", "in", "-o", "book.pdf", code=1)


def test_a_file_among_the_pages_that_we_did_not_make_is_an_input():
    scan("in/1.png")
    before = scan("in/book.tif").read_bytes()
    assert "is an input" in complaint("denoise", "in", "-o", "in/book.tif", "--force", code=1)
    assert Path("in/book.tif").read_bytes() == before


@pytest.mark.parametrize("broken", ["text.png", "png-one-bit-wrong.png", "truncated-in-page3.tif"])
def test_one_bad_file_is_named_and_there_is_no_book(broken):
    scan("in/a.png"), scan("in/z.png"), shutil.copy(FILES / "broken" / broken, "in")
    assert f"in/{broken}: " in complaint("denoise", "in", "-o", "book.pdf", *UNCHANGED, code=1)
    assert not Path("book.pdf").exists()


def test_there_is_no_book_of_a_folder_that_is_empty_or_cannot_all_be_listed():
    Path("in").mkdir()
    assert "no images" in complaint("denoise", "in", "-o", "book.pdf", code=1)
    scan("in/a.png"), Path("in/loop").symlink_to("loop")
    assert b"might lack pages" in run("denoise", "in", "-o", "book.pdf", code=1).stderr
    assert not Path("book.pdf").exists()


def test_a_folder_that_is_named_like_a_book_stays_a_folder():
    scan("in/a.png"), Path("old.pdf").mkdir()
    run("denoise", "in", "-o", "old.pdf", "--changes", "new.tif/", *UNCHANGED)
    assert Path("old.pdf/a.png").exists() and Path("new.tif/a.png").exists()


def test_a_book_may_have_more_files_than_can_be_open():
    def limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (40, 40))

    for number in range(60):
        page(f"in/{number}.pbm", 4)
    run("denoise", "in", "-o", "book.tif", "--threads", 1, *UNCHANGED, preexec_fn=limit)
    assert len(heights("book.tif")) == 60


def test_pipes_keep_their_order_and_a_book_can_go_down_one():
    page("a.png", 20), page("b.png", 30)
    line = '"$@" denoise <(cat a.png) <(cat b.png) --format pdf --dpi 72 --threads 1'
    done = subprocess.run(["bash", "-c", line, "-", *COMMAND], check=True, capture_output=True)
    with pypdfium2.PdfDocument(done.stdout) as pdf:
        assert [one.get_height() for one in pdf] == [20, 30]


def test_each_page_of_a_book_gets_its_own_noise():
    page("in/1.png", 50), page("in/2.png", 50)
    run("corrupt", "in", "-o", "book.tif", "--threads", 1)
    assert not np.array_equal(*load_pages("book.tif"))
