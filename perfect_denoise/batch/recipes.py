"""What `denoise` and `corrupt` do to a page of a file."""

import hashlib
import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..analysis.masks import Masks
from ..api import corrupt
from ..arrays import Bits
from ..control import Progress
from ..errors import FileError
from ..formats.atomic import Draft, writing
from ..formats.read import open_document
from ..formats.write import Raster
from ..options import NoiseOptions, Options
from ..posterior import Posterior
from ..review.maps import change_map, probability_picture
from ..statistics import Statistics
from ..tones import Picture, as_ink
from .outputs import Destination
from .plan import RESULT, Task

PROBABILITY, CHANGES = "probability", "changes"


class Made(NamedTuple):
    rasters: Mapping[str, Raster]
    statistics: Statistics


@dataclass(frozen=True)
class DenoiseRecipe:
    options: Options
    masks: Masks
    animation: Destination | None = None

    @property
    def seed(self) -> int | None:
        return self.options.seed

    @property
    def netpbm_suffixes(self) -> dict[str, str]:
        return {RESULT: ".pbm", PROBABILITY: ".pgm", CHANGES: ".ppm"}

    @cached_property
    def settings(self) -> dict[str, object]:
        return {"command": "denoise", **self.options.affecting_pixels(), **mask_digests(self.masks)}

    def apply(
        self, picture: Picture, task: Task, page: int, threads: int, progress: Progress | None
    ) -> Made:
        options = replace(self.options, threads=threads)
        posterior = Posterior.of_picture(picture, options, self.masks, progress)
        result = posterior.denoise()
        if self.animation and page == 1:
            write_animation(posterior, self.animation)
        del posterior  # frees the sampler before the pictures are made
        rasters: dict[str, Raster] = {RESULT: result.image}
        if to := task.outputs.get(PROBABILITY):
            floats = result.probability
            rasters[PROBABILITY] = floats if to.format == "npy" else probability_picture(floats)
        if CHANGES in task.outputs:
            rasters[CHANGES] = change_map(result.observed, result.image)
        return Made(rasters, result.statistics)


@dataclass(frozen=True)
class CorruptRecipe:
    options: NoiseOptions
    animation = None

    @property
    def seed(self) -> int | None:
        return self.options.seed

    @property
    def netpbm_suffixes(self) -> dict[str, str]:
        return {RESULT: ".pgm" if self.options.noise == "gaussian" else ".pbm"}

    @cached_property
    def settings(self) -> dict[str, object]:
        return {"command": "corrupt", **self.options.affecting_pixels()}

    def apply(
        self, picture: Picture, task: Task, page: int, threads: int, progress: Progress | None
    ) -> Made:
        # The name, not the content, sets a file apart, so that copies get noise of their own.
        index = page - 1
        if task.name_in_folder:
            index += int.from_bytes(hashlib.sha256(os.fsencode(task.name_in_folder)).digest()[:6])
        result = corrupt(picture, index=index, **asdict(self.options))
        return Made({RESULT: result.image}, result.statistics)


Recipe = DenoiseRecipe | CorruptRecipe


def read_masks(protect: str | None, missing: str | None, max_pixels: int) -> Masks:
    def read(name: str) -> Bits:
        try:
            with open_document(name, max_pixels) as document:
                if len(document.page_pixels) > 1:
                    raise FileError("a mask must have one page")
                return as_ink(next(document.pages()).picture)
        except FileError as error:
            raise FileError(f"{name}: {error}") from None

    return Masks(*(None if name is None else read(name) for name in (protect, missing)))


def mask_digests(masks: Masks) -> dict[str, str]:
    marked = {"protect": masks.protect, "missing": masks.missing}
    return {
        name: hashlib.sha256(np.packbits(mask).data).hexdigest()
        for name, mask in marked.items()
        if mask is not None
    }


def write_animation(posterior: Posterior, to: Destination) -> None:
    """One GIF, or in a folder one for each cycle."""
    from ..review.animation import Animation  # slow to import

    animation = Animation(posterior.record(), posterior.observed)
    gifs = {to.path: animation.cycles}
    if to.path and to.is_folder:
        digits = len(str(animation.cycles[-1].times[0]))
        gifs = {to.path / f"from-{c.times[0]:0{digits}}.gif": [c] for c in animation.cycles}
    for path, cycles in gifs.items():
        with writing(path), Draft(path) as draft:
            animation.write(draft.file, cycles)
            draft.publish()
