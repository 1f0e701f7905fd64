"""The file of statistics records, which runs append to."""

import fcntl
import os
from contextlib import suppress

from ..formats.atomic import Place, is_file_place, writing


class Log:
    def __init__(self, place: Place) -> None:
        self._place = place
        self._is_file = is_file_place(place)
        flags = os.O_APPEND | os.O_CREAT | (os.O_RDWR if self._is_file else os.O_WRONLY)
        with writing(place):
            self._descriptor = place if isinstance(place, int) else os.open(place, flags, 0o666)

    def append(self, line: str) -> None:
        """One write a line, so that overlapping runs do not interleave."""
        data, descriptor = f"{line}\n".encode(), self._descriptor
        with writing(self._place):
            self._lock(fcntl.LOCK_EX)
            # A full disk or a crash can leave half a line.
            size = os.fstat(descriptor).st_size if self._is_file else 0
            if size and os.pread(descriptor, 1, size - 1) != b"\n":
                data = b"\n" + data
            while data:
                data = data[os.write(descriptor, data) :]
            self._lock(fcntl.LOCK_UN)

    def _lock(self, operation: int) -> None:
        # Without locks, the worst is an empty line after one that another run is writing.
        with suppress(OSError):
            fcntl.flock(self._descriptor, operation)
