"""Nothing is more readable than the inputs that it shows."""

import ctypes
import os
import stat
import struct
import sys
from pathlib import Path

import numpy as np
import pytest
from folders import BATCH, scan
from helpers import run

from perfect_denoise.formats.atomic import Draft
from perfect_denoise.formats.permissions import ACL, EVERYONE, Readers, readers_of

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")
PLAIN = "--beta", 1, "--phi", 1.4, "--threads", 1
OTHER_GROUPS = {4321} if os.geteuid() == 0 else set(os.getgroups()) - {os.getegid()}


def mode(path):
    return stat.S_IMODE(Path(path).stat().st_mode)


def scan_with(name, bits):
    (path := scan(name)).chmod(bits)
    return path


@pytest.mark.parametrize(
    ("given", "made"),
    [(0o600, 0o600), (0o400, 0o600), (0o640, 0o640), (0o604, 0o600), (0o444, 0o644)],
)
def test_every_output_follows_its_input(given, made):
    others = "--changes", "c.tif", "--probability", "p.npy", "--animate", "a/", "--report", "r.html"
    run("denoise", scan_with("a.png", given), "-o", "b.pdf", *others, *PLAIN, umask=0o022)
    outputs = "b.pdf", "c.tif", "p.npy", "r.html", *Path("a").iterdir()
    assert {mode(path) for path in outputs} == {made}


def test_a_mirrored_folder_follows_its_own_and_a_closed_one_guards_its_files():
    for name in ("in/open/a.png", "in/closed/deep/b.png"):
        scan_with(name, 0o644)
    for name, bits in {"in": 0o755, "in/open": 0o755, "in/closed": 0o700}.items():
        Path(name).chmod(bits)
    run(*BATCH, "--report", "r.html", *PLAIN, umask=0o022)
    assert [mode(f"out/{name}") for name in ("", "open", "open/a.png")] == [0o755, 0o755, 0o644]
    closed = "out/closed", "out/closed/deep", "out/closed/deep/b.png", "r.html"
    assert [mode(name) for name in closed] == [0o700, 0o700, 0o600, 0o600]


def test_a_folder_or_a_book_of_several_follows_the_most_private():
    scan_with("a/1.png", 0o644), scan_with("b/2.png", 0o644), Path("b").chmod(0o700)
    for output in ("out", "book.tif"):
        run("denoise", "a", "b", "-o", output, *PLAIN, umask=0o022)
    assert (mode("out"), mode("book.tif")) == (0o700, 0o600)


def test_an_output_that_is_replaced_is_narrowed_and_never_widened():
    for bits, made in ((0o644, 0o644), (0o600, 0o600), (0o644, 0o600)):
        run("denoise", scan_with("a.png", bits), "-o", "b.png", "--force", *PLAIN, umask=0o022)
        assert mode("b.png") == made


def test_a_pipe_leaves_it_to_the_umask():
    run("denoise", "-", "-o", "b.png", *PLAIN, stdin=scan("a.png").read_bytes(), umask=0o022)
    assert mode("b.png") == 0o644


@pytest.mark.skipif(not OTHER_GROUPS, reason="needs a second group")
def test_only_the_inputs_own_group_may_read():
    os.chown(scan_with("a.png", 0o640), -1, group := min(OTHER_GROUPS))
    run("denoise", "a.png", "-o", "b.png", *PLAIN, umask=0o022)
    assert (mode("b.png"), Path("b.png").stat().st_gid) == (0o640, group)
    assert readers_of(["a.png", str(scan_with("c.png", 0o640))], Path("d.tif")) == Readers()


def test_a_group_that_cannot_be_given_is_shut_out(monkeypatch):
    def refuse(*arguments):
        raise PermissionError

    monkeypatch.setattr(os, "chown", refuse)
    with Draft(Path("a")) as draft:
        draft.publish(Readers(group=os.getegid() + 1))
    assert mode("a") == 0o600


def test_the_mask_of_an_access_control_list_is_not_taken_for_the_groups_right():
    # The owner and one named user may read, and the group may not.
    entries = (1, 6, -1), (2, 4, 4321), (4, 0, -1), (16, 4, -1), (32, 0, -1)
    acl = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)
    try:
        os.setxattr(scan("a.png"), ACL, acl)
    except (OSError, AttributeError):
        pytest.skip("needs access control lists")
    assert (mode("a.png"), readers_of(["a.png"], Path("b.png"))) == (0o640, Readers())


@pytest.mark.parametrize("readers", [EVERYONE, Readers()])
def test_it_is_the_same_without_unnamed_files(monkeypatch, readers):
    monkeypatch.delattr(os, "O_TMPFILE", raising=False)
    monkeypatch.setattr("tempfile._O_TMPFILE_WORKS", False)
    Path("usual").touch()
    with Draft(Path("a")) as draft:
        draft.publish(readers)
    assert mode("a") == mode("usual") & readers.mode


@pytest.mark.parametrize("options", [[], ["--force"]])
def test_the_review_page_narrows_when_an_input_does(options):
    path = scan_with("a.png", 0o644)
    for bits in (0o644, 0o600):
        path.chmod(bits)
        run("denoise", path, "-o", "b.png", "--report", "r.html", *options, *PLAIN, umask=0o022)
        assert mode("r.html") == bits


@pytest.mark.parametrize("private", ["h.npy", "j.npy"])
def test_draws_follow_their_field_and_couplings(private):
    np.save("h.npy", np.zeros(3)), np.save("j.npy", np.ones((3, 3)))
    Path(private).chmod(0o600)
    run(
        "sample",
        "--field",
        "h.npy",
        "--couplings",
        "j.npy",
        "--beta",
        1,
        "-o",
        "x.npy",
        umask=0o022,
    )
    assert mode("x.npy") == 0o600


@pytest.mark.parametrize(("allowed", "readers"), [(0, Readers()), (4, EVERYONE)])
def test_a_user_whom_a_list_denies_counts(allowed, readers):
    nobody = 2**32 - 1
    entries = (1, 6, nobody), (2, allowed, 4321), (4, 4, nobody), (16, 4, nobody), (32, 4, nobody)
    value = struct.pack("<I", 2) + b"".join(struct.pack("<HHI", *entry) for entry in entries)
    try:
        os.setxattr(scan_with("a.png", 0o644), ACL, value)
    except (OSError, AttributeError):
        pytest.skip("needs access control lists")
    assert readers_of(["a.png"], Path("b.png")) == readers


@pytest.mark.skipif(sys.platform != "linux", reason="needs inotify")
@pytest.mark.parametrize("replace", [False, True])
def test_a_watcher_sees_the_result_arrive_by_a_rename(replace):
    libc, moved_to = ctypes.CDLL(None), 0x80
    with (
        os.fdopen(libc.inotify_init1(os.O_NONBLOCK), "rb") as events,
        Draft(Path("b.png")) as draft,
    ):
        libc.inotify_add_watch(events.fileno(), b".", moved_to)
        draft.publish(EVERYONE, replace=replace)
        assert b"b.png" in events.read()
