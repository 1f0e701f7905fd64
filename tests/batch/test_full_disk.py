"""A full disk fails the files that do not fit, by name, and the batch goes on."""

import resource
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from folders import BATCH, scan
from helpers import complaint, listing, run, save

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")
NOISE = np.random.default_rng(0).random((600, 600)) < 0.5
UNCHANGED = "--beta", 0, "--phi", 20


def with_room_for(size):
    return {"preexec_fn": partial(resource.setrlimit, resource.RLIMIT_FSIZE, (size, size))}


@pytest.mark.parametrize("format", ["png", "tiff", "pbm", "pdf", "npy"])
@pytest.mark.parametrize("threads", [1, 2])
def test_only_the_file_that_does_not_fit_fails(format, threads):
    save(Path("in/a.png"), NOISE), scan("in/b.png")
    words = *BATCH, "--format", format, "--threads", threads, *UNCHANGED
    assert "in/a.png: cannot write out/a." in complaint(*words, code=1, **with_room_for(30_000))
    assert [Path(name).stem for name in listing(Path("out"))] == ["b"]


def test_with_no_room_at_all_each_file_is_named():
    scan("in/a.png"), scan("in/b.png")
    lines = run(*BATCH, "--threads", 2, code=1, **with_room_for(0)).stderr.decode().splitlines()
    assert [line.split(": ")[1:3] for line in lines] == [
        [f"in/{name}.png", f"cannot write out/{name}.png"] for name in "ab"
    ]


def test_a_pipe_that_does_not_fit_in_the_temporary_folder_fails_alone():
    data = save(Path("a.png"), NOISE).read_bytes()
    words = "denoise", "/dev/stdin", scan("z.png"), "-o", "out/", *UNCHANGED
    line = complaint(*words, stdin=data, code=1, **with_room_for(30_000))
    assert "/dev/stdin: cannot copy it to the temporary folder" in line
    assert listing(Path("out")) == ["z.png"]


@pytest.mark.parametrize("option", ["--stats", "--report"])
def test_a_log_or_a_review_page_that_does_not_fit_stops_no_file(option):
    scan("in/a.png"), scan("in/b.png"), Path("notes").write_text("\n" * 8000)
    words = *BATCH, option, "notes", "--threads", 1, *UNCHANGED
    assert "cannot write notes" in complaint(*words, code=1, **with_room_for(8000))
    assert listing(Path("out")) == ["a.png", "b.png"]
    assert Path("notes").read_text() == "\n" * 8000
