"""What --colour does with the grey and colour scans of a PDF."""

from pathlib import Path

import drawings
import numpy as np
import pytest
from folders import statuses
from helpers import records, run, wrong
from pdfs import build, jpeg, rendered

from perfect_denoise import corrupt

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")


def test_dropping_the_colour_removes_the_specks_too():
    truth = drawings.text(600, 400, 36)
    dirty = corrupt(truth, noise="specks", cover=0.02, seed=1).image
    grey = np.where(dirty, 40, np.linspace(110, 240, 600)).astype(np.uint8)
    build(jpeg(grey), content="600 0 0 400 0 0 cm /I0 Do", size=(600, 400)).save("in.pdf")
    words = "denoise", "in.pdf", "-o", "out.pdf"
    assert statuses(*words) == {"in.pdf": "skipped"}
    assert np.array_equal(rendered("out.pdf"), rendered("in.pdf"))

    assert statuses(*words, "--colour", "drop") == {"in.pdf": "ok"}
    assert records("log")[0]["model"] == "grey+specks"
    assert wrong(rendered("out.pdf")[0] < 128, truth) < wrong(dirty, truth) / 2
    assert run("denoise", "in.pdf", "--color", "drop").stdout == Path("out.pdf").read_bytes()
