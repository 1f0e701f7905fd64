"""The default result for each sample image. A change here changes users' results, and belongs in
CHANGELOG.md."""

import hashlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from perfect_denoise import denoise
from perfect_denoise.core.control import KERNEL_VARIABLE, usable_kernels

SAMPLES = Path(__file__).parents[1] / "sample_images"
DIGESTS = {
    "clean/halftone.png": "b07b92977b30",
    "clean/line-art.png": "535f465ca6b1",
    "clean/mask.png": "0bfb69f103a2",
    "clean/text.png": "73c8dbcbc155",
    "noisy/halftone.png": "6f8fc2ba6da8",
    "noisy/line-art.png": "1602c099f0a3",
    "noisy/mask-gaussian.png": "b492a0142b02",
    "noisy/mask.png": "f4ff6e9c69e0",
    "noisy/phone.jpg": "b5aa5d5fdcbf",
    "noisy/text-grey.png": "4afd9cc486d8",
    "noisy/text-specks.png": "3ac64ba57b4e",
    "noisy/text.png": "4c3fa46a52fe",
}


def test_every_sample_is_pinned():
    assert {
        str(path.relative_to(SAMPLES)) for path in SAMPLES.glob("*/*.[pj][np]g")
    } == DIGESTS.keys()


@pytest.mark.parametrize("kernel", usable_kernels())
@pytest.mark.parametrize("name", DIGESTS)
def test_the_default_result(monkeypatch, name, kernel):
    monkeypatch.setenv(KERNEL_VARIABLE, kernel)
    rgb = np.asarray(Image.open(SAMPLES / name).convert("RGB"))
    result = denoise(rgb, threads=3 if kernel == "portable" else 1)
    assert hashlib.sha256(result.image.tobytes()).hexdigest()[:12] == DIGESTS[name]
