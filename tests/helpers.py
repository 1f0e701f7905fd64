"""What the tests share."""

import json
import os
import pty
import subprocess
import sys
import termios
from contextlib import ExitStack, suppress
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageSequence
from scipy import ndimage

from perfect_denoise.core.control import Control
from perfect_denoise.core.model import Model
from perfect_denoise.core.options import Options
from perfect_denoise.formats.content import Content
from perfect_denoise.formats.page import Selection
from perfect_denoise.formats.read import open_document
from perfect_denoise.formats.source import Source
from perfect_denoise.sampling.exact import ExactSampler

FILES = Path(__file__).parent / "files"
COMMAND = [sys.executable, "-m", "perfect_denoise"]


def known_fault(reason):
    """A mark for what the shipped weights get wrong."""
    return pytest.mark.xfail(reason=reason, strict=True, raises=AssertionError)


def run(*words, code=0, stdin=b"", **options):
    """Run the command. It must exit with `code`, be silent on success, and show no traceback."""
    done = subprocess.run(
        [*COMMAND, *map(str, words)], input=stdin, capture_output=True, timeout=120, **options
    )
    assert done.returncode == code, done.stderr.decode()
    assert b"Traceback" not in done.stderr
    assert bool(done.stderr) == bool(code)
    return done


def complaint(*words, code, **options):
    """The one line that a failing command prints."""
    (line,) = run(*words, code=code, **options).stderr.decode().splitlines()
    return line


def records(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def save(path, picture, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(~picture if picture.dtype == bool else picture).save(path, **options)
    return path


def load_pages(file):
    with Image.open(file) as image:
        return [np.asarray(page.convert("L")) < 128 for page in ImageSequence.Iterator(image)]


def load(file):
    (page,) = load_pages(file)
    return page


def read_pages(path, max_pixels=10**8):
    """As the command reads them."""
    with ExitStack() as stack:
        document = open_document(Source(str(path), stack), Selection(max_pixels), stack)
        return [Content.of(page).page(page, Options()) for page in document.pages()]


def listing(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


def flip(ink, rate, seed=0):
    return ink ^ (np.random.default_rng(seed).random(ink.shape) < rate)


def wrong(result, truth):
    return np.count_nonzero(result != truth)


def legible(result, letters):
    """The share of the letters that stand out, in either colour, from a ring round them."""
    numbers, _ = ndimage.label(letters, np.ones((3, 3)))
    gap, nearest = ndimage.distance_transform_edt(~letters, return_indices=True)
    rings = numbers[tuple(nearest)] * ((gap >= 2) & (gap <= 4))
    large = np.flatnonzero(np.bincount(numbers.ravel()) >= 30)[1:]
    inside, around = (ndimage.mean(result, part, large) for part in (numbers, rings))
    return np.mean(abs(inside - around) >= 0.6)


def model_of(beta, field, periodic=False):
    values, levels = np.unique(field, return_inverse=True)
    levels = levels.reshape(field.shape).astype(np.uint8)
    return Model(beta, levels, tuple(values.tolist()), "periodic" if periodic else "free")


def sampler_of(beta, field, periodic=False, *, threads=2, seed=1, **options):
    return ExactSampler(model_of(beta, field, periodic), Control(threads), seed=seed, **options)


def draws_of(sampler, count):
    return np.concatenate(list(sampler.draws(count)))


def on_a_terminal(*words):
    reader, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    shown = b""
    with subprocess.Popen([*COMMAND, *words], stdout=terminal, stderr=terminal) as process:
        os.close(terminal)
        # Linux ends a terminal's output with an error, and other systems with an empty read.
        with suppress(OSError):
            while more := os.read(reader, 1 << 16):
                shown += more
    os.close(reader)
    return process.returncode, shown.decode()
