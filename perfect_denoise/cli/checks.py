"""Checks on the outputs, made before any work."""

from pathlib import Path

from ..batch.outputs import Destination, InputGuard, check_distinct, names_folder
from ..errors import UsageError
from ..formats.detection import IMAGE_SUFFIXES
from ..formats.read import STANDARD_STREAM
from ..options import Options


def animation_destination(text: str | None, options: Options) -> Destination | None:
    if text is None:
        return None
    if options.is_forward:
        raise UsageError(f"--animate shows coupled chains, and {options.method} has none")
    if not names_folder(text) and not text.lower().endswith(".gif"):
        raise UsageError("--animate needs a .gif file, or a folder")
    return Destination(Path(text), None, names_folder(text))


def check_outputs(
    images: list[Destination], animation: Destination | None, stats: str | None, guard: InputGuard
) -> None:
    paths = [to.path for to in images]
    if animation and not animation.is_folder:
        paths.append(animation.path)
    check_distinct(
        paths + ([] if stats is None else [None if stats == STANDARD_STREAM else Path(stats)])
    )
    for path in paths:
        guard.check(path)
    if stats not in (None, STANDARD_STREAM) and Path(stats or "").suffix.lower() in IMAGE_SUFFIXES:
        raise UsageError(f"--stats would append text to {stats}, which is named as an image")
