"""Who may read an output: nobody who could not read what it shows."""

import os
import stat
import struct
from collections.abc import Iterable
from contextlib import suppress
from functools import reduce
from operator import and_
from pathlib import Path
from typing import NamedTuple

from .source import STANDARD_STREAM

# In a mode's last three bits.
READ, SEARCH = 4, 1
ACL = "system.posix_acl_access"


class Readers(NamedTuple):
    """Beside the owner: everyone, one group, or nobody."""

    everyone: bool = False
    group: int | None = None

    def __and__(self, other: "Readers") -> "Readers":
        if self.everyone or other.everyone:
            return other if self.everyone else self
        return self if self == other else Readers()

    @property
    def mode(self) -> int:
        """The most that a file or a folder may allow."""
        return 0o7777 if self.everyone else 0o7700 if self.group is None else 0o7770


EVERYONE = Readers(everyone=True)


def readers_of(inputs: Iterable[str], output: Path | int) -> Readers:
    """Those who can read all these files or folders. The folders above them count too, but for
    those that are also above the output, and so guard it as well."""
    if isinstance(output, int):
        return EVERYONE
    shared, found = set(Path(os.path.realpath(output)).parents), [EVERYONE]
    for name in inputs:
        if name == STANDARD_STREAM:
            found.append(_allowed(0, READ))
            continue
        found.append(_allowed(path := Path(name), READ | SEARCH if os.path.isdir(name) else READ))  # noqa: PTH112
        if not _is_stream(path):
            above = set(Path(os.path.realpath(path)).parents) - shared
            found += [_allowed(folder, SEARCH) for folder in above]
    return reduce(and_, found)


def restrict(file: Path | int, readers: Readers, mode: int | None = None) -> None:
    """Give a file this mode, or else its own, less what would let others read it."""
    status = os.stat(file)  # noqa: PTH116
    if readers.group is not None:
        with suppress(OSError):
            os.chown(file, -1, readers.group)
        if os.stat(file).st_gid != readers.group or _acl(file):  # noqa: PTH116
            readers = Readers()
    wanted = stat.S_IMODE(status.st_mode if mode is None else mode) & readers.mode
    if wanted != stat.S_IMODE(status.st_mode):
        # FAT and some network shares have no modes.
        with suppress(PermissionError):
            os.chmod(file, wanted)  # noqa: PTH101


def _allowed(file: Path | int, bits: int) -> Readers:
    try:
        status = os.stat(file)  # noqa: PTH116
    except OSError:
        return Readers()
    group, others = (status.st_mode >> shift & bits == bits for shift in (3, 0))
    if _is_stream(file) or (group and others and all(e & bits == bits for e in _acl(file))):
        return EVERYONE
    # With an access control list, the group's bits are only a limit on its entries.
    return Readers(group=status.st_gid) if group and not _acl(file) else Readers()


def _is_stream(file: Path | int) -> bool:
    """A pipe's mode says nothing about what flows through it."""
    with suppress(OSError):
        return stat.S_IFMT(os.stat(file).st_mode) not in (stat.S_IFREG, stat.S_IFDIR)  # noqa: PTH116
    return False


def _acl(file: Path | int) -> list[int]:
    """What each entry of its access control list allows, after the owner's."""
    with suppress(OSError, AttributeError):
        return [bits for _, bits, _ in struct.iter_unpack("<HHI", os.getxattr(file, ACL)[4:])][1:]
    return []
