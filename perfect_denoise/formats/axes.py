"""The axes and the voxel size of a stack, and how TIFF and NIfTI state them."""

import json
import math
from collections.abc import Sequence
from typing import NamedTuple

# tifffile's letters for an axis with no meaning: of an array, and of a plain sequence of pages.
UNNAMED = "QI"
# Other units, in one that every format has.
UNITS = dict.fromkeys(["um", "µm", "μm", "\\u00b5m", "micron", "microns"], (1.0, "um"))
UNITS |= {"nm": (1e-3, "um"), "mm": (1, "mm"), "cm": (10, "mm"), "inch": (25.4, "mm")}
UNITS |= dict.fromkeys(["m", "meter", "metre"], (1.0, "m"))


class Voxel(NamedTuple):
    x: float
    y: float
    z: float
    # "um", "mm" or "m", if it is known.
    unit: str | None

    @classmethod
    def of(cls, sizes: Sequence[float], units: Sequence[object]) -> "Voxel | None":
        """None if the sizes say nothing. Each axis may have a unit of its own."""
        factors, names = zip(*(UNITS.get(str(u).lower(), (1, None)) for u in units), strict=True)
        in_metres = [{"um": 1e-6, "mm": 1e-3}.get(name, 1) for name in names]
        x, y, z = (
            round(float(size) * factor * (metres / in_metres[0]), 12)
            for size, factor, metres in zip(sizes, factors, in_metres, strict=True)
        )
        is_sound = all(1e-6 < size < 1e6 for size in (x, y, z))
        return cls(x, y, z, names[0]) if is_sound and (names[0] or not x == y == z == 1) else None


class Axes(NamedTuple):
    """How one series of a file's pages is laid out, with the slowest axis first."""

    shape: tuple[int, ...] = ()
    # A letter for each: Z for depth, T for time, C for channels, or any other of tifffile's.
    names: str = ""
    # Whether the file says that it is a stack, and not a document of several pages.
    is_declared: bool = False
    voxel: Voxel | None = None

    @property
    def pages(self) -> int:
        return math.prod(self.shape)

    @property
    def coupled(self) -> int | None:
        """The axis that may run through a volume: depth, or else one with no name, or time."""
        return next((self.names.rindex(n) for n in f"Z{UNNAMED}T" if n in self.names), None)

    def repeated(self, count: int, name: str = "Q") -> "Axes":
        return self._replace(shape=(count, *self.shape), names=name + self.names)

    def in_nifti(self) -> list[int | None]:
        """The axis for each of NIfTI's from the third: depth, time, channels and any more. None
        stands for one of length 1."""
        places = [self.names.index(name) if name in self.names else None for name in "ZTC"]
        others = [axis for axis in reversed(range(len(self.names))) if axis not in places]
        for slot, axis in enumerate(places):
            if axis is None and others and (slot or self.names[others[0]] in UNNAMED):
                places[slot] = others.pop(0)
        places += others
        while places and places[-1] is None:
            places.pop()
        return places

    def tiff_description(self, page: Sequence[int]) -> str:
        """As ImageJ writes it, if ImageJ has such axes, and otherwise as tifffile does."""
        scale = {"spacing": self.voxel.z, "unit": self.voxel.unit or "pixel"} if self.voxel else {}
        if self.names != "".join(name for name in "TZC" if name in self.names):
            return json.dumps({"shape": [*self.shape, *page], "axes": f"{self.names}YX", **scale})
        words = ({"T": "frames", "Z": "slices", "C": "channels"}[name] for name in self.names)
        entries = {"images": self.pages, **dict(zip(words, self.shape, strict=True)), **scale}
        return "ImageJ=1.11a\nhyperstack=true\n" + "".join(f"{k}={v}\n" for k, v in entries.items())
