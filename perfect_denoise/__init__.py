"""Clean noisy black-and-white images with exact draws from an Ising posterior."""

from importlib import import_module
from typing import TYPE_CHECKING

from .core.errors import BudgetError, PerfectDenoiseError, UsageError
from .core.version import __version__

if TYPE_CHECKING:
    from .api import (
        ChainDraw,
        Corrupted,
        Denoised,
        Diagnosis,
        Epoch,
        Fitted,
        Removal,
        Samples,
        Statistics,
        corrupt,
        couple_from_the_past,
        denoise,
        denoise_spread,
        fit,
        sample,
    )

__all__ = [
    "BudgetError",
    "ChainDraw",
    "Corrupted",
    "Denoised",
    "Diagnosis",
    "Epoch",
    "Fitted",
    "PerfectDenoiseError",
    "Removal",
    "Samples",
    "Statistics",
    "UsageError",
    "__version__",
    "corrupt",
    "couple_from_the_past",
    "denoise",
    "denoise_spread",
    "fit",
    "sample",
]


def __getattr__(name: str) -> object:
    # The API loads late, so that the command can set numpy up before importing it.
    if name in __all__:
        return getattr(import_module(".api", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
