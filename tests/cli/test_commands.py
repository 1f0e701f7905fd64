"""The three commands on single files and pipes."""

import io
import json
import os
import re
import resource
import signal
import stat
import subprocess
import sys
import time

import drawings
import numpy as np
import pytest
from helpers import (
    COMMAND,
    FILES,
    complaint,
    flip,
    listing,
    load,
    load_pages,
    on_a_terminal,
    records,
    run,
    save,
    wrong,
)
from PIL import Image, ImageSequence

import perfect_denoise
from perfect_denoise.core.control import KERNEL_VARIABLE

TRUTH = drawings.text(240, 160, 30)
NOISY = flip(TRUTH, 0.08)
FAX = FILES / "pages/fax-3pages.tif"
PLAIN = "--beta", 1.4, "--phi", 1.2
HOPELESS = "sample", "--size", "600x600", "--beta", 3, "--method", "heat-bath"


@pytest.fixture(autouse=True)
def _in_a_folder_with_a_noisy_image(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(tmp_path / "in.png", NOISY, dpi=(300, 300))


def stamp_of(path):
    with Image.open(path) as image:
        return json.loads(image.info["perfect-denoise"])


def test_a_pipe_gives_what_the_api_gives(tmp_path):
    clean = save(tmp_path / "clean.png", TRUTH)
    noisy = run("corrupt", clean, "--flip-rate", 0.05, "--seed", 3).stdout
    expected = perfect_denoise.corrupt(TRUTH, flip_rate=0.05, seed=3).image
    assert np.array_equal(load(io.BytesIO(noisy)), expected)
    cleaned = run("denoise", "-", stdin=noisy).stdout
    assert np.array_equal(load(io.BytesIO(cleaned)), perfect_denoise.denoise(expected).image)


def test_the_same_bytes_whatever_the_path_kernel_threads_or_budget(tmp_path):
    run("denoise", "in.png", "-o", "a.png")
    limits = "--threads", 1, "--max-sweeps", 999, "--timeout", 99
    environment = os.environ | {KERNEL_VARIABLE: "portable"}
    piped = run("denoise", "-", *limits, stdin=(tmp_path / "in.png").read_bytes(), env=environment)
    assert piped.stdout == (tmp_path / "a.png").read_bytes()


@pytest.mark.parametrize("command", [("corrupt", "in.png"), ("sample", "in.png", *PLAIN)])
def test_a_drawn_seed_is_recorded_and_gives_the_same_bytes_again(tmp_path, command):
    run(*command, "-o", "a.png", "--stats", "log")
    first, (record,) = (tmp_path / "a.png").read_bytes(), records("log")
    assert record["seed"] == stamp_of("a.png")["seed"]
    assert run(*command, "--seed", record["seed"]).stdout == first
    run(*command, "-o", "a.png")
    assert (tmp_path / "a.png").read_bytes() != first


def test_the_statistics_record():
    record = json.loads(run("denoise", "in.png", *PLAIN, "-o", "a.png", "--stats", "-").stdout)
    expected = {"schema": 1, "input": "in.png", "output": "a.png", "page": 1, "status": "ok"}
    expected |= {"width": 240, "height": 160, "seed": 0, "beta": 1.4, "phi": 1.2, "exact": True}
    expected |= {"method": "heat-bath", "changed": np.count_nonzero(load("a.png") != NOISY)}
    assert expected.items() <= record.items()
    assert record["epochs"][-1]["T"] == record["coalescence_times"][0]
    assert record["coalescence_times"] == stamp_of("a.png")["coalescence_times"]
    infinite = run(
        "denoise", "in.png", "--beta", 1, "--flip-rate", 0, "-o", "a.png", "--stats", "-"
    )
    assert json.loads(infinite.stdout)["phi"] is None


def test_probability_and_changes():
    run("denoise", "in.png", "-o", "a.png", "--probability", "p.npy", "--changes", "c.png")
    run("denoise", "in.png", "-o", "a.png", "--probability", "p.png")
    result, chance = load("a.png"), np.load("p.npy")
    # Doubtful specks are kept, down to the odds that the greatest cost allows.
    assert result[chance > 0.5].all()
    assert not result[(chance < 1 / 101) | ((chance < 0.5) & ~NOISY)].any()
    assert wrong(result, chance > 0.5) < 0.02 * wrong(NOISY, chance > 0.5)
    assert abs(np.asarray(Image.open("p.png")) - 255 * (1 - chance)).max() <= 0.501
    red, _, blue = np.asarray(Image.open("c.png").convert("RGB")).transpose(2, 0, 1)
    assert np.array_equal(red > blue, NOISY & ~result)
    assert np.array_equal(red < blue, result & ~NOISY)


def test_masks_come_from_files(tmp_path):
    mask = np.zeros(TRUTH.shape, bool)
    mask[:80] = True
    run("denoise", "in.png", "-o", "a.png", "--protect", save(tmp_path / "m.png", mask))
    assert np.array_equal(load("a.png")[:80], NOISY[:80])
    run("denoise", "in.png", "-o", "a.png", "--protect", save(tmp_path / "m.png", ~mask))
    assert np.array_equal(load("a.png")[80:], NOISY[80:])
    assert "mask is 240x160" in complaint(
        "denoise", FAX, "-o", "b.tif", "--missing", "m.png", code=2
    )


def test_draws_go_to_an_array_a_folder_or_pages(tmp_path):
    prior = "sample", "--size", "7x5", "--beta", 0.5, "-n", 3, "--seed", 1
    for output in ("x.npy", "draws/", "x.tif"):
        run(*prior, "-o", output)
    spins = np.load("x.npy")
    assert (spins.dtype, spins.shape) == (np.int8, (3, 5, 7))
    assert np.array_equal(spins, perfect_denoise.sample(size=(7, 5), beta=0.5, n=3, seed=1).spins)
    assert listing(tmp_path / "draws") == [f"draw-000{n}.png" for n in (1, 2, 3)]
    assert np.array_equal(load("draws/draw-0003.png"), spins[2] > 0)
    assert np.array_equal(load_pages("x.tif"), spins > 0)


def test_one_page_can_be_chosen():
    for command in ("denoise", "sample"):
        piped = run(command, "-", "--page", 2, "--format", "png", stdin=FAX.read_bytes()).stdout
        assert np.array_equal(load(io.BytesIO(piped)), load_pages(FAX)[1])
    assert "no page 4" in complaint("denoise", FAX, "--page", 4, "-o", "a.png", code=1)


def test_a_fax_keeps_its_pages_and_resolution_as_group_4():
    run("denoise", FAX, "-o", "a.tif", "--probability", "p.tif", "--changes", "c.tif")
    assert [page.tolist() for page in load_pages("a.tif")] == [p.tolist() for p in load_pages(FAX)]
    assert len(load_pages("p.tif")) == len(load_pages("c.tif")) == 3
    for page in ImageSequence.Iterator(Image.open("a.tif")):
        facts = page.mode, page.info["compression"], page.tag_v2[262], page.info["dpi"]
        assert facts == ("1", "group4", 0, (204, 98))
        assert page.tag_v2[270] == "converted PNM file"
        assert json.loads(page.tag_v2[305])["exact"]


@pytest.mark.parametrize(
    ("name", "options", "magic"),
    [
        ("really-a-tiff.png", ("--bilevel",), b"II*"),
        ("p5-comment.pgm", ("--bilevel",), b"P4"),
        ("grey.jpg", (), b"\x89PNG"),
        ("grey.jpg", ("--format", "pbm"), b"P4"),
    ],
)
def test_the_format_follows_the_input_unless_given(name, options, magic):
    output = run("denoise", FILES / "forms" / name, *options).stdout
    assert output.startswith(magic)
    assert Image.open(io.BytesIO(output)).mode == "1"


@pytest.mark.parametrize(
    "words",
    [
        "denoise in.png -o a.png --beta -1",
        "denoise in.png -o a.png --beta nan",
        "denoise in.png -o a.png --phi inf",
        "denoise in.png -o a.png --flip-rate 0.7",
        "denoise in.png -o a.png --flip-rate 0.1 --phi 1",
        "denoise in.png -o a.png --samples 0",
        "denoise in.png -o a.png --timeout nan",
        "denoise in.png -o a.png --max-sweeps 0",
        "denoise in.png -o a.png --threads 0",
        "denoise in.png -o a.png --seed -1",
        "denoise in.png -o a.png --strength 0",
        "denoise in.png -o a.png --sweeps 5",
        "denoise in.png -o a.png --probability a.png",
        "denoise in.png -o a.png --stats in.png",
        "denoise in.png -o a.png --method gibbs --animate a.gif",
        "denoise in.png -o a.jpg",
        "denoise in.png -o a",
        "denoise in.png --stats -",
        "denoise in.png in.png",
        "denoise --bogus",
        "corrupt in.png -o a.png --flip-rate nan",
        "corrupt in.png -o a.png --noise specks --sigma 1",
        "sample --size 0x3 --beta 1 -o a.png",
        "sample --size 2x9 --beta 1 --boundary periodic -o a.png",
        "sample --size 3x3 -o a.png",
        "sample --size 3x3 --beta 1 -o d/ --format npy",
        "sample --size 3x3 --beta 1 --field nan -o a.png",
        "sample --size 3x3 --beta 1 -n 2 -o a.png",
        "sample --size 3x3 --beta 1 -n 0 -o a.npy",
        "sample in.png --size 3x3 --beta 1 -o a.png",
        "sample in.png --beta 1 --phi 1 --method cluster -o a.png",
    ],
)
def test_wrong_usage_gets_one_line_and_no_file(tmp_path, words):
    assert complaint(*words.split(), code=2).startswith("perfect-denoise: ")
    assert listing(tmp_path) == ["in.png"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["denoise", "no\nsuch\x1b.png", "-o", "old.tif"], r"no\nsuch\x1b.png: No such file"),
        (["denoise", FILES / "broken/truncated-in-page3.pbm", "-o", "old.tif"], "cut off"),
        (["denoise", FAX, "-o", "a.png"], "--format tiff"),
        (["denoise", "in.png", "-o", "nowhere/a.png"], "no folder nowhere"),
        (["denoise", "in.png", "-o", "in.png", "--force"], "never overwritten"),
        (["denoise", "in.png", "-o", "link.png"], "never overwritten"),
        (["sample", "in.png", "-o", "in.png"], "never overwritten"),
        (["sample", FAX, "-o", "old.tif"], "one page"),
        (["sample", "--size", "99999x99999", "--beta", 1, "-o", "old.tif"], "--max-pixels"),
        pytest.param(
            ["denoise", "in.png", "-o", "/dev/full", "--format", "png"],
            "No space left",
            marks=pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full"),
        ),
    ],
)
def test_file_errors_lose_nothing(tmp_path, words, cause):
    (tmp_path / "old.tif").write_text("old")
    (tmp_path / "link.png").symlink_to("in.png")
    assert cause in complaint(*words, code=1)
    assert listing(tmp_path) == ["in.png", "link.png", "old.tif"]
    assert (tmp_path / "old.tif").read_text() == "old"
    assert np.array_equal(load("in.png"), NOISY)


def test_no_coalescence_exits_3_with_no_image(tmp_path):
    line = complaint(
        *HOPELESS, "--max-sweeps", 20, "--seed", 5, "-o", "a.png", "--stats", "log", code=3
    )
    assert "--seed 5" in line
    (record,) = records("log")
    assert (record["status"], record["exact"]) == ("failed", False)
    assert record["seconds"] > 0
    assert [epoch["T"] for epoch in record["epochs"]] == [16, 20]
    assert listing(tmp_path) == ["in.png", "log"]


def test_a_write_that_runs_out_of_room_keeps_the_old_file(tmp_path):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))

    (tmp_path / "a.pbm").write_text("old")
    line = complaint("denoise", "in.png", "-o", "a.pbm", code=1, preexec_fn=limit_file_size)
    assert "cannot write a.pbm" in line
    assert listing(tmp_path) == ["a.pbm", "in.png"]
    assert (tmp_path / "a.pbm").read_text() == "old"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_ends_the_process_by_that_signal_and_leaves_nothing(tmp_path, number):
    (tmp_path / "a.npy").write_text("old")
    process = subprocess.Popen(
        [*COMMAND, *map(str, HOPELESS), "-o", "a.npy", "--stats", "log"],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while not (tmp_path / "log").exists() and process.poll() is None:
        time.sleep(0.02)
    time.sleep(0.1)
    process.send_signal(number)
    assert (process.communicate(timeout=20)[1], process.returncode) == (b"", -number)
    assert listing(tmp_path) == ["a.npy", "in.png", "log"]
    assert (tmp_path / "a.npy").read_text() == "old"


def test_a_closed_pipe_ends_quietly_and_not_with_zero():
    words = ["sample", "--size", "2000x2000", "--beta", "0", "--format", "pbm"]
    with subprocess.Popen([*COMMAND, *words], stdout=-1, stderr=-1) as process:
        process.stdout.read(10)
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", -signal.SIGPIPE)


def test_outputs_have_normal_permissions_and_follow_links(tmp_path):
    run("denoise", "in.png", "-o", "a.png", umask=0o027)
    assert stat.S_IMODE((tmp_path / "a.png").stat().st_mode) == 0o640
    (tmp_path / "link.png").symlink_to("a.png")
    run("denoise", "in.png", "-o", "link.png", "--seed", 8)
    assert (tmp_path / "link.png").is_symlink()
    assert stamp_of("a.png")["seed"] == 8
    assert stat.S_IMODE((tmp_path / "a.png").stat().st_mode) == 0o640


def test_a_terminal_gets_a_line_of_statistics_but_no_image():
    code, shown = on_a_terminal("denoise", "in.png", "-o", "a.png")
    assert code == 0
    assert "2 exact draws by heat-bath" in shown
    code, shown = on_a_terminal("denoise", "in.png")
    assert code == 2
    assert "terminal" in shown


@pytest.mark.parametrize("command", ["denoise", "sample", "corrupt"])
def test_help_has_examples(command):
    assert f"  perfect-denoise {command} ".encode() in run(command, "--help").stdout


def test_version():
    assert run("--version").stdout.decode() == f"perfect-denoise {perfect_denoise.__version__}\n"


@pytest.mark.parametrize(
    "command",
    [
        ("denoise", "in.png", "--beta", 2, "--phi", 2),
        ("sample", "in.png", "--beta", 3, "--phi", 2, "--method", "strips"),
        ("sample", "--size", "40x30", "--beta", 0.9, "--method", "cluster"),
    ],
)
def test_watching_never_changes_the_draw(tmp_path, command):
    unwatched = run(*command, "--seed", 1, "--stats", "log").stdout
    assert run(*command, "--seed", 1, "--animate", "run.gif").stdout == unwatched
    assert Image.open("run.gif").n_frames > 5
    run(*command, "--seed", 1, "--animate", "cycles/")
    starts = [int(name[5:-4]) for name in listing(tmp_path / "cycles")]
    assert starts == [epoch["T"] for epoch in records("log")[0]["epochs"]]


def test_the_animation_of_a_large_image_is_thinned():
    run("sample", "--size", "3000x2000", "--beta", 0.5, "-o", "a.pbm", "--animate", "run.gif")
    with Image.open("run.gif") as animation:
        assert animation.width < 1700
        assert animation.n_frames <= 140


def test_a_closed_standard_error_is_no_failure(tmp_path):
    for name, code in ((FAX, 0), (FILES / "broken/g4-one-bit-wrong.tif", 1)):
        words = [*COMMAND, "denoise", name, "--stats", "log"]
        done = subprocess.run(words, stdout=subprocess.PIPE, preexec_fn=lambda: os.close(2))
        assert (done.returncode, done.stdout[:2]) == (code, b"" if code else b"II")
    assert [record["status"] for record in records("log")] == ["ok"] * 3 + ["failed"]


def test_the_bar_counts_pages_and_gives_the_time_left(tmp_path):
    (tmp_path / "a.pbm").write_bytes(save(tmp_path / "a.pbm", NOISY).read_bytes() * 200)
    code, shown = on_a_terminal("denoise", "a.pbm", "-o", "b.pbm")
    assert code == 0
    assert re.search(r"\d+ of 200 pages, \d\d:\d\d left", shown)


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("denoise --mod", "plain,--model"),
        ("denoise --model g", "plain,grey"),
        ("sample -o i", "file,i"),
    ],
)
def test_the_shell_can_complete(typed, offered):
    asking = {"COMP_WORDS": f"perfect-denoise {typed}", "COMP_CWORD": str(len(typed.split()))}
    asking["_PERFECT_DENOISE_COMPLETE"] = "bash_complete"
    assert run(env=os.environ | asking).stdout.decode().split() == [offered]
