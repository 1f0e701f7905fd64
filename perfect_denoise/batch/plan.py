"""Pairs each input file with its outputs. Every folder is listed before anything is written."""

import errno
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..core.errors import Argument, UsageError
from ..formats.detection import (
    CONVERT_VOLUME,
    HEAD_BYTES,
    UNREAD_VOLUMES,
    Format,
    format_like,
    has_image_suffix,
    kind_of,
    renamed,
)
from ..formats.source import STANDARD_STREAM
from .destinations import RESULT, Destination, InputGuard, half_of, identity
from .earlier import origin_at


@dataclass(frozen=True)
class Task:
    """One input, and the file for each role. With a `problem`, it is only to be reported."""

    # None for draws from the prior.
    source: str | None
    outputs: Mapping[str, Destination] = field(default_factory=dict)
    # The result's path within the output folder, if there is one.
    name_in_folder: str | None = None
    problem: str | None = None
    # Whether it was found in a folder, rather than named.
    was_found: bool = False
    # For a book, the files whose pages it takes, in order. `source` then names the first input.
    parts: tuple[str, ...] = ()
    # Another input, whose output has the name that a half of this one would get.
    rival: str | None = None

    @property
    def sources(self) -> tuple[str, ...]:
        return self.parts or (() if self.source is None else (self.source,))

    @property
    def output_name(self) -> str | None:
        return self.outputs[RESULT].name if self.outputs else None


class Plan:
    def __init__(
        self,
        inputs: Sequence[str],
        destinations: Mapping[str, Destination],
        netpbm_suffixes: Mapping[str, str],
        also_read: Sequence[str] = (),
    ) -> None:
        self._destinations, self._suffixes, self._named = destinations, netpbm_suffixes, set(inputs)
        self._output_folders = {
            os.path.realpath(to.name)
            for role, to in destinations.items()
            if to.is_folder and role in netpbm_suffixes
        }
        if STANDARD_STREAM in inputs and self._output_folders:
            raise UsageError(
                "standard input has no name to use in a folder: give ", Argument("output", "FILE")
            )
        # The files that land in each folder of the output.
        self._files: dict[Path, list[str]] = defaultdict(list)
        # The folders that each of those mirrors.
        self._folders: dict[Path, list[str]] = defaultdict(list)
        # The files that each input stands for.
        self._found: dict[str, list[str]] = {}
        self._problems: list[Task] = []
        for name in inputs:
            if name == STANDARD_STREAM or not os.path.isdir(name):  # noqa: PTH112
                self._files[Path()].append(name)
                self._found[name] = [name]
            elif (real := os.path.realpath(name)) in self._output_folders:
                raise UsageError(f"{real} is an input, and inputs are never overwritten")
            else:
                self._found[name] = list(self._walk(name, Path()))
        is_many = len(inputs) > 1 or bool(self._folders)
        self._book = self._bound(inputs) if is_many and not self._output_folders else None
        self.guard = InputGuard([*also_read, *(f for files in self._files.values() for f in files)])

    def __len__(self) -> int:
        files = 1 if self._book else sum(map(len, self._files.values()))
        return len(self._problems) + files

    def __iter__(self) -> Iterator[Task]:
        yield from self._problems
        if self._book:
            yield self._book
            return
        for place, files in sorted(self._files.items()):
            sharing = defaultdict(list)
            for source in files:
                format = self._format_for(source)
                name = renamed(Path(source).name, format, self._suffixes.get(RESULT, ""))
                sharing[name, format].append(source)
            for (name, format), sources in sharing.items():
                if len(sources) > 1:
                    sources = sorted({os.path.realpath(s): s for s in sources}.values())
                for i, source in enumerate(sources):
                    if len(sources) > 1:
                        clash = f"{sources[i - 1]} has the same output name, {name}"
                        yield Task(source, problem=clash)
                    else:
                        halves = (half_of(Path(name), part).name for part in (1, 2))
                        rivals = (sharing[h, format][0] for h in halves if (h, format) in sharing)
                        task = self._task(source, place, format, name)
                        yield replace(task, rival=next(rivals, None))

    def _bound(self, inputs: Sequence[str]) -> Task:
        """A book that an earlier run left among its own pages is not one of them."""
        first = inputs[0]
        books = {identity(to.path) for to in self._destinations.values() if origin_at(to)}
        for files in self._files.values():
            files[:] = [f for f in files if f in self._named or identity(f) not in books]
        kept = {f for files in self._files.values() for f in files}
        # The names of pipes say nothing about their order.
        if not any(name == STANDARD_STREAM or Path(name).is_fifo() for name in inputs):
            inputs = _in_order_meant(inputs)
        found = (f for name in inputs for f in _naturally(self._found[name]) if f in kept)
        parts = [*{Path(f).absolute(): f for f in found}.values()]
        problem = None if parts else "there are no images to bind"
        if self._problems:
            problem = f"{self._destinations[RESULT].name} is not written, since it might lack pages"
        was_found = self._named.isdisjoint(parts)
        return Task(first, self._destinations, None, problem, was_found, tuple(parts))

    def _walk(self, folder: str, place: Path) -> Iterator[str]:
        self._folders[place].append(folder)
        try:
            entries = [entry for entry in os.scandir(folder) if not entry.name.startswith(".")]
        except OSError as error:
            self._problems.append(Task(folder, problem=error.strerror))
            return
        for entry in sorted(entries, key=lambda entry: entry.name):
            try:
                if entry.is_dir():
                    if self._is_walked(entry):
                        yield from self._walk(entry.path, place / entry.name)
                elif UNREAD_VOLUMES.search(entry.name):
                    self._problems.append(Task(entry.path, problem=CONVERT_VOLUME))
                elif _is_image(entry):
                    self._files[place].append(entry.path)
                    yield entry.path
            except OSError as error:
                cause = "it is a link that loops" if error.errno == errno.ELOOP else error.strerror
                self._problems.append(Task(entry.path, problem=cause))

    def _is_walked(self, folder: os.DirEntry[str]) -> bool:
        """Links to folders are followed, unless they lead back up."""
        real = os.path.realpath(folder)
        above = Path(folder).absolute().parents if folder.is_symlink() else ()
        return real not in self._output_folders and real not in map(os.path.realpath, above)

    def _format_for(self, source: str) -> Format:
        format = self._destinations[RESULT].format
        # An unreadable file is reported when its turn comes.
        with suppress(OSError):
            if format is None and self._output_folders and Path(source).is_file():
                with Path(source).open("rb", buffering=0) as file:
                    format = format_like(kind_of(file.read(HEAD_BYTES)))
        return format or "png"

    def _task(self, source: str, place: Path, format: Format, name: str) -> Task:
        outputs = dict(self._destinations)
        mirrors = tuple(tuple(self._folders.get(folder, ())) for folder in (place, *place.parents))
        for role, suffix in self._suffixes.items():
            if (to := outputs.get(role)) and to.is_folder:
                own_name = renamed(Path(source).name, format, suffix)
                outputs[role] = Destination(Path(to.name, place, own_name), format, True, mirrors)
        in_folder = str(place / name) if outputs[RESULT].is_folder else None
        return Task(source, outputs, in_folder, was_found=source not in self._named)


def _in_order_meant(names: Sequence[str]) -> Sequence[str]:
    """As given, unless they are numbered and come sorted, as from a shell's `*`, which puts p10
    before p2. A shell sorts by bytes, or in most locales ignores case and punctuation."""
    orders = str, str.casefold, lambda name: [c for c in name.casefold() if c.isalnum()]
    is_sorted = any(list(names) == sorted(names, key=order) for order in orders)
    are_numbered = len({tuple(re.findall(r"\d+", name)) for name in names}) > 1
    return _naturally(names) if is_sorted and are_numbered else names


def _naturally(names: Sequence[str]) -> list[str]:
    from natsort import natsorted, ns  # slow to import

    return natsorted(sorted(names), key=os.path.normpath, alg=ns.PATH | ns.IGNORECASE)


def _is_image(entry: os.DirEntry[str]) -> bool:
    # A named pipe would hang the run. A broken link is kept, to be reported.
    return has_image_suffix(entry.name) and (entry.is_file() or not Path(entry).exists())
