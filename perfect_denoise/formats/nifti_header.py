"""All that comes before a NIfTI file's voxels. Only the fields that describe those are read or
changed, so orientation, units and extensions pass through as they are."""

import math
from typing import IO, Any, Literal, NamedTuple, Self

import numpy as np

from ..core.errors import FileError
from .axes import Voxel

# By the header's size, which is its first field: the type and offset of each field.
FIELDS = {
    348: {
        "dim": ("8i2", 40),
        "datatype_and_bits": ("2i2", 70),
        "pixdim": ("8f4", 76),
        "vox_offset": ("f4", 108),
        "scaling": ("2f4", 112),
        "display_range": ("2f4", 124),
        "units": ("u1", 123),
        "intent": ("V14", 56),
        "intent_name": ("V16", 328),
        "quaternion": ("3f4", 256),
        "origin": ("3f4", 268),
        "affine": ("(3,4)f4", 280),
    },
    540: {
        "dim": ("8i8", 16),
        "datatype_and_bits": ("2i2", 12),
        "pixdim": ("8f8", 104),
        "vox_offset": ("i8", 168),
        "scaling": ("2f8", 176),
        "display_range": ("2f8", 192),
        "units": ("i4", 500),
        "intent": ("V24", 80),
        "intent_name": ("V20", 504),
        "quaternion": ("3f8", 352),
        "origin": ("3f8", 376),
        "affine": ("(3,4)f8", 400),
    },
}
KINDS = {2: "uint8", 4: "int16", 8: "int32", 16: "float32", 64: "float64", 256: "int8"}
KINDS |= {512: "uint16", 768: "uint32", 1024: "int64", 1280: "uint64"}
UNITS = {1: "m", 2: "mm", 3: "um"}
# Four bytes after the header say whether extensions follow.
EXTENDER, MOST_BYTES = 4, 1 << 26

ByteOrder = Literal["<", ">"]


class NiftiHeader(NamedTuple):
    data: bytes
    size: int
    byte_order: ByteOrder

    @classmethod
    def read(cls, file: IO[bytes]) -> Self:
        first = file.read(4)
        order: ByteOrder = "<" if int.from_bytes(first, "little") in FIELDS else ">"
        size = int(np.frombuffer(first, f"{order}i4")[0])
        if size not in FIELDS or len(data := first + file.read(size - len(first))) < size:
            raise FileError("its header is damaged or cut off")
        header = cls(data, size, order)
        offset = header._field("vox_offset")
        if not 0 <= offset <= MOST_BYTES:
            raise FileError(f"the file is damaged (its voxels cannot start at byte {offset})")
        return header._replace(data=header.data + file.read(max(int(offset) - size, EXTENDER)))

    @classmethod
    def blank(cls, voxel: Voxel | None) -> Self:
        data = (348).to_bytes(4, "little").ljust(344, b"\0") + b"n+1\0" + bytes(EXTENDER)
        *sizes, unit = voxel or (1, 1, 1, None)
        units = next((code for code, name in UNITS.items() if name == unit), 0)
        header = cls(data, 348, "<").with_kind("uint8")
        return header._with(pixdim=(1, *sizes, 1, 1, 1, 1), units=units, vox_offset=len(data))

    @property
    def voxel(self) -> Voxel | None:
        sizes = [float(str(abs(size) or 1)) for size in self._field("pixdim")[1:4]]
        return Voxel.of(sizes, [UNITS.get(int(self._field("units")) & 7)] * 3)

    @property
    def shape(self) -> tuple[int, ...]:
        """The fastest axis comes first."""
        count, *sides = self._field("dim").tolist()
        return tuple(sides[: max(count, 0)])

    @property
    def kind(self) -> np.dtype[Any]:
        if (code := int(self._field("datatype_and_bits")[0])) not in KINDS:
            raise FileError(f"NIfTI's data type {code} is unsupported; give integers or floats")
        return np.dtype(KINDS[code]).newbyteorder(self.byte_order)

    @property
    def scaling(self) -> tuple[float, float]:
        """A slope of 0 or NaN means that there is none."""
        slope, intercept = self._field("scaling").tolist()
        return (slope, intercept) if slope and math.isfinite(slope + intercept) else (1, 0)

    def with_shape(self, shape: tuple[int, ...]) -> Self:
        if shape == self.shape:
            return self
        if len(shape) > 7 or max(shape) > np.iinfo(self._field("dim").dtype).max:
            raise FileError(f"NIfTI cannot hold the shape {shape}; write .npy or TIFF")
        return self._with(dim=(len(shape), *shape, *[1] * (7 - len(shape))))

    def with_kind(self, name: str) -> Self:
        """The values are new, so their scaling goes, and their intent, such as being labels."""
        code = next(code for code, kind in KINDS.items() if kind == name)
        header = self._with(datatype_and_bits=(code, 8 * np.dtype(name).itemsize))
        return header._with(scaling=(1, 0), display_range=0, intent=b"", intent_name=b"")

    def from_page(self, number: int) -> Self:
        """With its origin moved to that slice, counted from 0, in both of its transforms."""
        depth, pixdim = number % (*self.shape, 1)[2], self._field("pixdim")
        affine, (b, c, d) = self._field("affine").copy(), self._field("quaternion").tolist()
        affine[:, 3] += depth * affine[:, 2]
        a = math.sqrt(max(0, 1 - b * b - c * c - d * d))
        normal = np.array([2 * (b * d + a * c), 2 * (c * d - a * b), 1 - 2 * (b * b + c * c)])
        step = normal * pixdim[3] * (-1 if pixdim[0] < 0 else 1)
        return self._with(affine=affine, origin=self._field("origin") + depth * step)

    def _field(self, name: str, data: bytearray | None = None) -> Any:
        kind, offset = FIELDS[self.size][name]
        return np.frombuffer(
            data or self.data, np.dtype(kind).newbyteorder(self.byte_order), 1, offset
        ).squeeze()

    def _with(self, **values: Any) -> Self:
        data = bytearray(self.data)
        for name, value in values.items():
            self._field(name, data)[...] = value
        return self._replace(data=bytes(data))
