"""The commands that the review page offers, to do a page again more gently or harder."""

import os
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path

from ..batch.records import Record
from ..core.options import STRONGEST, WEAKEST, Options
from ..formats.source import STANDARD_STREAM
from .flags import flag_for
from .messages import PROGRAM

# What each multiplies the strength by, or else a given beta. Doubling that might never coalesce.
FACTORS = {"gentle": (0.5, 0.5), "hard": (2, 1.5)}


@dataclass(frozen=True)
class Redo:
    options: Options
    # Further arguments to repeat.
    others: Mapping[str, object]
    is_book: bool = False

    def command(self, record: Record, manner: str) -> str:
        """It writes beside the first result, which the next run would otherwise put back. It is
        empty if the input cannot be read again, or the options can go no further that way."""
        source, change = Path(record.input or ""), self._change(manner)
        if record.input == STANDARD_STREAM or not source.is_file() or not change:
            return ""
        first = Path(record.output or "")
        if record.output == STANDARD_STREAM or not first.suffix:
            first = Path(source.stem + ".tif")
        elif self.is_book:
            first = first.with_stem(f"{first.stem}.{source.stem}")
            # A book takes a PDF's pages as images, which cleaning within the PDF would not repeat.
            first = first.with_suffix(".tif") if source.suffix.lower() == ".pdf" else first
        second = first.with_stem(f"{first.stem}.page-{record.page}-{manner}")
        words = [PROGRAM, "denoise", str(source.absolute()), "-o", str(second.absolute())]
        for name, value in {"page": record.page, **self._given(), **change, **self.others}.items():
            if value is not None and value is not False:
                text = ",".join(map(str, value)) if isinstance(value, tuple) else str(value)
                words += [flag_for(name)] if value is True else [flag_for(name), text]
        return " ".join(map(_quoted, words))

    def _given(self) -> dict[str, object]:
        values = ((f, getattr(self.options, f.name)) for f in fields(self.options))
        given = {f.name: value for f, value in values if value != f.default}
        # For these two, the command's default is not the API's.
        scale = None if self.options.scale == "auto" else self.options.scale
        return given | {"seed": self.options.seed or None, "scale": scale}

    def _change(self, manner: str) -> dict[str, float]:
        options, (of_strength, of_beta) = self.options, FACTORS[manner]
        if options.is_explicit:
            return {"beta": round(options.beta * of_beta, 6)} if options.beta else {}
        strength = min(max(options.strength * of_strength, WEAKEST), STRONGEST)
        return {"strength": strength} if strength != options.strength else {}


def _quoted(word: str) -> str:
    """HTML cannot hold every byte that a name can, but a shell can be told them."""
    if word.isprintable():
        return shlex.quote(word)
    plain = (
        chr(b) if 32 <= b < 127 and b not in b"'\\" else f"\\{b:03o}" for b in os.fsencode(word)
    )
    return f"$'{''.join(plain)}'"
