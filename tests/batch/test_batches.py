"""Folders, reruns and clusters."""

import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import drawings
import numpy as np
import psutil
import pytest
from distributed import Client, LocalCluster
from helpers import COMMAND, FILES, complaint, flip, listing, load, load_pages, records, run, save

TRUTH = drawings.text(160, 100, 30)
BATCH = "denoise", "in", "-o", "out"


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def scan(name, seed=0):
    return save(Path(name), flip(TRUTH, 0.05, seed))


def statuses(*words, code=0):
    Path("log").unlink(missing_ok=True)
    run(*words, "--stats", "log", code=code)
    return {record["input"]: record["status"] for record in records("log")}


def contents(folder):
    return {name: Path(folder, name).read_bytes() for name in listing(Path(folder))}


def many_scans(count):
    for number in range(count):
        scan(f"in/{number:03}.png", number)


def start(*words):
    return subprocess.Popen([*COMMAND, *map(str, words)], stderr=subprocess.PIPE)


def wait_for_a_record(process):
    while process.poll() is None and not (Path("log").exists() and Path("log").stat().st_size):
        time.sleep(0.01)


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
    assert set(statuses("corrupt", "in", "-o", "out", "--format", "tiff").values()) == {"skipped"}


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
    assert set(statuses(*BATCH, "--threads", 1, "--timeout", 50).values()) == {"skipped"}
    assert set(statuses(*BATCH, "--force").values()) == {"ok"}
    for other in (("--seed", 1), ("--strength", 2), (), ("--changes", "changes")):
        assert set(statuses(*BATCH, *other).values()) == {"ok"}


@pytest.mark.parametrize("format", ["png", "tiff", "pbm"])
def test_a_reused_name_is_reported_and_its_output_left_alone(format):
    scan("in/a.png")
    run(*BATCH, "--format", format)
    assert statuses(*BATCH, "--format", format) == {"in/a.png": "skipped"}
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


def test_odd_names_stay_text_in_the_statistics():
    name = os.fsdecode(b'in/"\xff\n$(x).png')
    scan(name)
    assert statuses(*BATCH) == {name: "ok"}


def test_overlapping_runs_harm_nothing():
    many_scans(12)
    runs = [start(*BATCH, "--stats", "log") for _ in range(2)]
    assert [(process.communicate()[1], process.returncode) for process in runs] == [(b"", 0)] * 2
    assert len(records("log")) == 24
    run("denoise", "in", "-o", "alone")
    assert contents("out") == contents("alone")


def test_a_killed_run_takes_its_workers_along_and_can_be_resumed():
    many_scans(30)
    process = start(*BATCH, "--stats", "log", "--threads", 2)
    wait_for_a_record(process)
    process.kill()
    process.communicate(timeout=30)  # returns only when no worker holds standard error
    assert set(statuses(*BATCH).values()) == {"ok", "skipped"}
    assert all(load(f"out/{number:03}.png").shape == TRUTH.shape for number in range(30))


def test_a_worker_that_dies_loses_no_file():
    many_scans(30)
    process = start(*BATCH, "--stats", "log", "--threads", 2)
    wait_for_a_record(process)
    psutil.Process(process.pid).children(recursive=True)[-1].kill()
    assert (process.communicate(timeout=100)[1], process.returncode) == (b"", 0)
    assert len(records("log")) == 30


def test_a_cluster_gives_the_same_bytes_though_a_worker_is_killed():
    many_scans(40)
    Path("in/bad.png").write_text("no")
    run("denoise", "in", "-o", "local", code=1)
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as client:
        victim = next(iter(client.run(os.getpid).values()))
        process = start(*BATCH, "--stats", "log", "--scheduler", cluster.scheduler_address)
        wait_for_a_record(process)
        os.kill(victim, signal.SIGKILL)
        assert len(records("log")) < 41
        (line,) = process.communicate(timeout=100)[1].decode().splitlines()
    assert process.returncode == 1
    assert "in/bad.png" in line
    assert sorted(record["input"] for record in records("log")) == sorted(
        map(str, Path("in").iterdir())
    )
    assert [item for item in contents("out").items() if item[0][0] != "."] == [
        *contents("local").items()
    ]
