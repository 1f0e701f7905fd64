"""What each command is to do to a page. `pages.py` does it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

from ..core.options import NoiseOptions, Options
from .destinations import CHANGES, PROBABILITY, RESULT

if TYPE_CHECKING:
    from ..core.arrays import Values
    from ..core.masks import Masks


@dataclass(frozen=True)
class _Recipe:
    command: ClassVar[str]
    options: Options | NoiseOptions
    # The one page to do, if not all.
    page: int | None = field(default=None, kw_only=True)
    # Whether even a mask's result is to have one bit a pixel.
    bilevel: bool = field(default=False, kw_only=True)
    # In place of the resolution that the files state.
    dpi: tuple[float, float] | None = field(default=None, kw_only=True)

    @cached_property
    def settings(self) -> dict[str, object]:
        """All that affects the pixels, but for the seed."""
        names = "page", "bilevel", "dpi", "drop_blank"
        given = {name: value for name in names if (value := getattr(self, name, None))}
        return {
            "command": self.command,
            **self.options.affecting_pixels(),
            **given,
            **self._more_settings,
        }

    @property
    def takes_greys(self) -> bool:
        """Whether a PDF's grey and colour scans are to be replaced."""
        return False

    @property
    def _more_settings(self) -> Mapping[str, object]:
        return {}


@dataclass(frozen=True)
class ModelRecipe(_Recipe):
    options: Options
    masks: "Masks | None" = field(default=None, kw_only=True)

    @property
    def _more_settings(self) -> Mapping[str, object]:
        return self.masks.digests() if self.masks else {}


@dataclass(frozen=True)
class DenoiseRecipe(ModelRecipe):
    command = "denoise"
    wants_pictures: bool = False
    drop_blank: bool = field(default=False, kw_only=True)

    @property
    def takes_greys(self) -> bool:
        # By default they stay as they are, since they may be photographs.
        return self.options.colour is not None or self.options.model == "grey"

    @property
    def netpbm_suffixes(self) -> dict[str, str]:
        """For each role whose file in a folder is named after the input."""
        return {
            RESULT: ".pnm" if self.options.colour == "keep" else ".pbm",
            PROBABILITY: ".pgm",
            CHANGES: ".ppm",
        }


@dataclass(frozen=True)
class SampleRecipe(ModelRecipe):
    """Draws from a page's posterior, or from the prior of this size and field."""

    command = "sample"
    count: int
    size: tuple[int, ...] | None
    # None if the input is the field. With couplings, or in a volume, it has been read already.
    field: "float | Values | None"
    couplings: Any = None
    states: int | None = None

    @property
    def _more_settings(self) -> Mapping[str, object]:
        return {"input": "field"} if self.field is None else super()._more_settings

    @property
    def shape(self) -> tuple[int, ...] | None:
        """Of a draw on a graph or in a given volume, which only an array can hold."""
        if self.couplings is not None:
            return self.couplings.shape[:1] or (1,)
        if self.size and len(self.size) == 3:
            return self.size[::-1]
        return getattr(self.field, "shape", None)

    @property
    def netpbm_suffixes(self) -> dict[str, str]:
        return {}


@dataclass(frozen=True)
class CorruptRecipe(_Recipe):
    command = "corrupt"
    options: NoiseOptions

    @property
    def netpbm_suffixes(self) -> dict[str, str]:
        return {RESULT: ".pgm" if self.options.noise == "gaussian" else ".pbm"}


Recipe = DenoiseRecipe | SampleRecipe | CorruptRecipe
