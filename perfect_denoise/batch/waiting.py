"""Holds the pages of one output on disk, until the size that they are all to have is known."""

import pickle
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from ..core.paper import Size, usual_size
from ..formats.atomic import writing
from .work import Piece, Unsized


class WaitingRoom:
    def __init__(self, stack: ExitStack) -> None:
        with writing(Path(tempfile.gettempdir())):
            self._file = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        self._pages: list[tuple[Size, int]] = []

    def add(self, piece: Piece) -> None:
        assert isinstance(piece.encoded, Unsized)
        data = zlib.compress(pickle.dumps(piece), 1)
        with writing(Path(tempfile.gettempdir())):
            self._file.write(data)
            self._file.flush()
        self._pages.append((piece.encoded.size, len(data)))

    def sized(self) -> Iterator[Piece]:
        paper = usual_size([size for size, _ in self._pages])
        self._file.seek(0)
        for _, length in self._pages:
            piece = pickle.loads(zlib.decompress(self._file.read(length)))
            yield piece._replace(encoded=piece.encoded.encoded_on(paper))
