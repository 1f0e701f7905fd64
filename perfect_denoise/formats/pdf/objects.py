"""Reads PDF objects, any of which may be missing or of the wrong type."""

from typing import Any

from pikepdf import Array, Name, Stream


def is_stream(value: Any) -> bool:
    return isinstance(value, Stream)


def as_list(value: Any) -> list[Any]:
    """Many entries hold an array, or else its only item."""
    return list(value) if isinstance(value, Array) else [] if value is None else [value]


def family_of(space: Any) -> str:
    """The kind of a colour space. A name is bytes, so it stays escaped."""
    return "".join(
        name.unparse(resolved=True).decode()
        for name in as_list(space)[:1]
        if isinstance(name, Name)
    )
