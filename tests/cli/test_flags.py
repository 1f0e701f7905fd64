"""The library names its arguments, and the command translates them."""

import numpy as np
import pytest
from helpers import complaint, records, save

from perfect_denoise import UsageError, denoise

INK = np.eye(8, dtype=bool)


def test_each_caller_is_answered_in_its_own_words(tmp_path):
    with pytest.raises(UsageError, match=r"use method='strips'$"):
        denoise(INK, beta=1, phi=1, method="cluster")
    words = "--beta", 1, "--phi", 1, "--method", "cluster", "-o", tmp_path / "out.png"
    line = complaint("denoise", save(tmp_path / "in.png", INK), *words, code=2)
    assert line.endswith("use --method strips")


def test_file_names_are_not_translated(tmp_path):
    mask = save(tmp_path / "max_pixels {0} `force`.png", INK)
    words = "--max-pixels", 5, "-o", tmp_path / "out.png"
    line = complaint("denoise", mask, "--protect", mask, *words, code=1)
    assert line.startswith(f"perfect-denoise: {mask}: ")
    assert line.endswith("(--max-pixels)")


def test_the_statistics_name_flags(tmp_path):
    words = "--max-pixels", 5, "-o", tmp_path / "out.png", "--stats", tmp_path / "log"
    complaint("denoise", save(tmp_path / "in.png", INK), *words, code=1)
    assert records(tmp_path / "log")[0]["error"].endswith("(--max-pixels)")
