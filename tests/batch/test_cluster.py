"""Batches on a real Dask cluster, on this machine."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from books import spread
from distributed import Client, LocalCluster
from folders import BATCH, contents, many_scans, start, wait_for_a_record
from helpers import load_pages, records, run, save

from perfect_denoise.cli import run as run_here

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")
LOCAL = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}


@pytest.mark.slow
def test_a_cluster_gives_the_same_bytes_though_a_worker_is_killed():
    many_scans(16)
    Path("in/bad.png").write_text("no")
    run("denoise", "in", "-o", "local", code=1)
    with LocalCluster(n_workers=2, **LOCAL) as cluster, Client(cluster) as client:
        victim = next(iter(client.run(os.getpid).values()))
        process = start(*BATCH, "--stats", "log", "--scheduler", cluster.scheduler_address)
        wait_for_a_record(process)
        os.kill(victim, signal.SIGKILL)
        assert len(records("log")) < 17
        (line,) = process.communicate(timeout=100)[1].decode().splitlines()
        assert "denoise" in cluster.scheduler.task_prefixes
        assert "in/003.png, page 1" in str(cluster.scheduler.transition_log)
    assert process.returncode == 1
    assert "in/bad.png" in line
    assert [record["input"] for record in records("log")] == sorted(map(str, Path("in").iterdir()))
    assert contents("out") == contents("local")


@pytest.mark.slow
def test_a_cluster_finishes_a_book_as_this_machine_does():
    for number in (1, 2):
        save(Path(f"in/{number}.jpg"), spread(degrees=number))
    words = "denoise", "in", "--finish", "--split", "--paper", "same", "-o"
    run(*words, "local.tif")
    with LocalCluster(n_workers=1, **LOCAL) as cluster:
        run(*words, "out.tif", "--scheduler", cluster.scheduler_address)
    assert len(load_pages("out.tif")) == 4
    assert Path("out.tif").read_bytes() == Path("local.tif").read_bytes()


def test_a_cluster_without_workers_is_an_error(monkeypatch, capfd):
    many_scans(2)
    monkeypatch.setattr("perfect_denoise.batch.cluster.SECONDS_WITHOUT_WORKERS", 1)
    with LocalCluster(n_workers=0, **LOCAL) as cluster:
        monkeypatch.setattr(sys, "argv", ["", *BATCH, "--scheduler", cluster.scheduler_address])
        assert run_here() == 1
    assert "has had no workers" in capfd.readouterr().err


@pytest.mark.slow
def test_a_lost_scheduler_is_one_line():
    many_scans(40)
    script = f"""if True:
        import distributed, time
        cluster = distributed.LocalCluster(1, processes=False, protocol="tcp", **{LOCAL})
        print(cluster.scheduler_address, flush=True)
        time.sleep(200)
    """
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as cluster:
        address = cluster.stdout.readline().decode().strip()
        process = start(*BATCH, "--stats", "log", "--scheduler", address)
        wait_for_a_record(process)
        cluster.kill()
    (line,) = process.communicate(timeout=100)[1].decode().splitlines()
    assert (process.returncode, "lost the scheduler" in line) == (1, True)
