"""Folders, reruns and the pages that workers share."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import psutil
import pytest
from folders import BATCH, TRUTH, contents, many_scans, scan, start, statuses, wait_for_a_record
from helpers import COMMAND, FILES, complaint, flip, listing, load, load_pages, records, run, save
from PIL import Image

from perfect_denoise.core.control import usable_cores

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")


def test_folders_are_mirrored():
    for name in ("a.png", "deep/er/B.TIFF", "c.v2.bmp", "d.pgm", ".hidden.png", ".git/e.png"):
        scan(f"in/{name}")
    shutil.copy(FILES / "forms/really-a-tiff.png", "in")
    shutil.copy(FILES / "pages/fax-3pages.tif", "in")
    Path("in/notes.txt").write_text("not an image")
    os.mkfifo("in/pipe.png")
    Path("in/deep/up").symlink_to("..")
    for _ in range(2):
        run("denoise", "in", "-o", "in/out", "--probability", "in/p")
    names = ["a.png", "c.v2.png", "d.pbm", "deep/er/B.TIFF", "fax-3pages.tif", "really-a-tiff.tif"]
    assert listing(Path("in/out")) == names
    assert listing(Path("in/p")) == [name.replace(".pbm", ".pgm") for name in names]
    assert len(load_pages("in/p/fax-3pages.tif")) == 3


def test_a_file_gets_the_same_bytes_alone_or_in_a_batch():
    many_scans(3)
    run(*BATCH)
    assert run("denoise", "in/001.png").stdout == Path("out/001.png").read_bytes()


def test_corrupt_gives_each_file_and_page_its_own_noise():
    blank = save(Path("in/a.pbm"), np.zeros((50, 50), bool)).read_bytes()
    Path("in/b.pbm").write_bytes(blank)
    Path("in/c.pbm").write_bytes(blank * 2)
    for folder in ("out", "again"):
        run("corrupt", "in", "-o", folder, "--seed", 1, "--format", "tiff")
    pages = [page.tobytes() for name in "abc" for page in load_pages(f"out/{name}.tif")]
    assert len(set(pages)) == 4
    assert contents("out") == contents("again")
    assert not statuses("corrupt", "in", "-o", "out", "--format", "tiff")


def test_a_bad_file_is_reported_and_the_rest_go_on():
    many_scans(3)
    Path("in/001.png").write_text("no")
    found = statuses(*BATCH[:2], "gone.png", *BATCH[2:], code=1)
    assert [found[name] for name in sorted(found)] == ["failed", "ok", "failed", "ok"]
    assert listing(Path("out")) == ["000.png", "002.png"]


def test_a_file_failure_outranks_no_coalescence():
    many_scans(2)
    hopeless = *BATCH, "--beta", 3, "--phi", 1, "--max-sweeps", 1
    run(*hopeless, code=3)
    Path("in/001.png").write_text("no")
    run(*hopeless, code=1)


def test_inputs_that_share_an_output_name_are_an_error():
    for name in ("in/a.png", "in/a.bmp", "in/b.png", "more/b.png", "more/c.png"):
        scan(name)
    done = run("denoise", "in", "more", "more/c.png", "-o", "out", "--force", code=1)
    assert done.stderr.count(b"same output name") == 4
    assert listing(Path("out")) == ["c.png"]


def test_a_rerun_redoes_only_what_has_changed():
    many_scans(2)
    assert set(statuses(*BATCH).values()) == {"ok"}
    assert not statuses(*BATCH, "--threads", 1, "--timeout", 50)
    assert statuses("denoise", "in/000.png", "-o", "out") == {"in/000.png": "skipped"}
    assert set(statuses(*BATCH, "--force").values()) == {"ok"}
    for other in (("--seed", 1), ("--strength", 2), (), ("--changes", "changes")):
        assert set(statuses(*BATCH, *other).values()) == {"ok"}


@pytest.mark.parametrize("format", ["png", "tiff", "pbm"])
def test_a_reused_name_is_reported_and_its_output_left_alone(format):
    scan("in/a.png")
    run(*BATCH, "--format", format)
    assert not statuses(*BATCH, "--format", format)
    first = contents("out")
    scan("in/a.png", seed=1)
    assert "other content" in complaint(*BATCH, "--format", format, code=1)
    assert contents("out") == first
    run(*BATCH, "--format", format, "--force")
    assert contents("out") != first


def test_a_file_made_by_something_else_is_left_alone():
    scan("in/a.png")
    foreign = scan("out/a.png").read_bytes()
    assert "something else" in complaint("denoise", "in/a.png", "-o", "out/", code=1)
    assert Path("out/a.png").read_bytes() == foreign


def test_no_input_is_overwritten_even_by_force():
    scan("in/sub/a.png")
    scan("in/sub/sub/a.png", seed=1)
    before = Path("in/sub/a.png").read_bytes()
    assert "never overwritten" in complaint("denoise", "in", "-o", "in", "--force", code=2)
    assert "never overwritten" in complaint("denoise", "in/sub", "-o", "in", "--force", code=1)
    assert Path("in/sub/a.png").read_bytes() == before


@pytest.mark.skipif(sys.platform == "darwin", reason="its file names must be UTF-8")
def test_odd_names_stay_text_in_the_statistics():
    name = os.fsdecode(b'in/"\xff\n$(x).png')
    scan(name)
    assert statuses(*BATCH) == {name: "ok"}


@pytest.mark.slow
def test_overlapping_runs_harm_nothing():
    many_scans(12)
    runs = [start(*BATCH, "--stats", "log") for _ in range(2)]
    assert [(process.communicate()[1], process.returncode) for process in runs] == [(b"", 0)] * 2
    assert len({record["input"] for record in records("log")}) == 12
    run("denoise", "in", "-o", "alone")
    assert contents("out") == contents("alone")


def test_a_killed_run_takes_its_workers_along_and_can_be_resumed():
    many_scans(16)
    process = start(*BATCH, "--stats", "log", "--threads", 2)
    wait_for_a_record(process)
    process.kill()
    process.communicate(timeout=30)  # returns only when no worker holds standard error
    assert 0 < len(statuses(*BATCH)) < 16
    assert all(load(f"out/{number:03}.png").shape == TRUTH.shape for number in range(16))


def test_a_worker_that_dies_loses_no_file():
    many_scans(16)
    process = start(*BATCH, "--stats", "log", "--threads", 2)
    wait_for_a_record(process)
    psutil.Process(process.pid).children(recursive=True)[-1].kill()
    assert (process.communicate(timeout=100)[1], process.returncode) == (b"", 0)
    assert len(records("log")) == 16


def test_pages_of_one_file_give_the_same_bytes_on_any_number_of_cores():
    pages = [Image.fromarray(~flip(TRUTH[n:], 0.05, n)) for n in range(14)]
    pages[0].save("a.tif", save_all=True, append_images=pages[1:], compression="group4")
    one, two = (run("denoise", "a.tif", "--threads", n, "--stats", "log").stdout for n in (1, 2))
    assert one == two
    assert [record["page"] for record in records("log")] == [*range(1, 15)] * 2


def test_a_bad_page_fails_its_file_and_no_other():
    good = scan("in/b.pbm").read_bytes()
    Path("in/a.pbm").write_bytes(good * 2 + b"P5 1 1 9 \xff" + good * 20)
    assert "in/a.pbm: page 3: " in complaint(*BATCH, "--stats", "log", code=1)
    assert [record["status"] for record in records("log")] == ["ok", "ok", "failed", "ok"]
    assert listing(Path("out")) == ["b.pbm"]


def test_process_substitution_is_an_input_in_a_batch():
    many_scans(2)
    words = '"$@" denoise <(cat in/000.png) <(cat in/001.png) -o out --threads 2'
    subprocess.run(["bash", "-c", words, "-", *COMMAND], check=True)
    run("denoise", "in", "-o", "named")
    assert sorted(contents("out").values()) == sorted(contents("named").values())


def test_what_cannot_be_read_is_reported():
    scan("in/z.png")
    Path("in/photo.HEIC").write_bytes(b"\0\0\0\x18ftypheic")
    Path("in/scan.jp2").write_bytes(b"\0\0\0\x0cjP  ")
    Path("in/loop").symlink_to("loop")
    Path("in/loop.png").symlink_to("loop.png")
    Path("in/dangling.png").symlink_to("nothing")
    found = statuses(*BATCH, code=1)
    assert found.pop("in/z.png") == "ok"
    assert [*found.values()] == ["failed"] * 5


def test_a_record_after_a_torn_line_has_a_line_of_its_own():
    Path("log").write_text('{"schema": 1, "inp')
    run("denoise", scan("a.png"), "-o", "b.png", "--stats", "log")
    assert json.loads(Path("log").read_text().splitlines()[1])["status"] == "ok"


def test_help_and_a_rerun_import_nothing_heavy():
    many_scans(2)
    book, reviewed = ("denoise", "in", "-o", "book.pdf"), (*BATCH, "--report", "review.html")
    run(*book), run(*reviewed)
    for words in (BATCH, book, reviewed, ("denoise", "--help")):
        timed = [COMMAND[0], "-X", "importtime", *COMMAND[1:], *words]
        lines = subprocess.run(timed, capture_output=True, check=True, text=True).stderr
        imported = {line.split()[-1] for line in lines.splitlines()}
        assert "click" in imported
        assert not imported & {"numpy", "PIL", "pyvips", "tifffile", "pikepdf", "loky", "tqdm"}


def test_the_default_thread_count_honours_a_quota(monkeypatch):
    monkeypatch.setattr("loky.backend.context._cpu_count_cgroup", lambda cores: 1)
    assert usable_cores.__wrapped__() == 1


def test_named_files_are_done_in_the_order_given(tmp_path):
    pages = [save(tmp_path / f"{name}.png", np.zeros((20, 20), bool)) for name in "cab"]
    run("denoise", *pages, "-o", tmp_path / "out", "--stats", tmp_path / "log", "--threads", 1)
    assert [record["input"] for record in records(tmp_path / "log")] == [*map(str, pages)]
