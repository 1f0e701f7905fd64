"""Pairs each input file with its outputs. Folders are listed one at a time, as they are reached."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from ..errors import Argument, FileError, UsageError
from ..formats.detection import HEAD_BYTES, IMAGE_SUFFIXES, Format, format_like, renamed
from ..formats.read import STANDARD_STREAM
from .outputs import Destination, InputGuard

# Each output has a role. This one is the result; the others are pictures of it.
RESULT = "result"


@dataclass(frozen=True)
class Task:
    """One input, and the file for each role. With a `problem`, it is only to be reported."""

    # None for draws from the prior.
    source: str | None
    outputs: Mapping[str, Destination] = field(default_factory=dict)
    # The result's path within the output folder, if there is one.
    name_in_folder: str | None = None
    problem: str | None = None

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
        if STANDARD_STREAM in inputs and any(to.is_folder for to in destinations.values()):
            raise UsageError(
                "standard input has no name to use in a folder: give ", Argument("output", "FILE")
            )
        self._inputs, self._destinations, self._suffixes = inputs, destinations, netpbm_suffixes
        folders = [to.path for to in destinations.values() if to.path and to.is_folder]
        self.guard = InputGuard([*inputs, *also_read], folders)

    def __iter__(self) -> Iterator[Task]:
        folders = [name for name in self._inputs if name != STANDARD_STREAM and Path(name).is_dir()]
        return self._mirror(Path(), [name for name in self._inputs if name not in folders], folders)

    def _mirror(self, place: Path, files: list[str], folders: list[str]) -> Iterator[Task]:
        """Everything that lands in one folder of the output, and then in those below it."""
        below = defaultdict(list)
        for folder in folders:
            try:
                with os.scandir(folder) as entries:
                    for entry in (entry for entry in entries if not entry.name.startswith(".")):
                        if not entry.is_dir():
                            if _is_image(entry):
                                files.append(entry.path)
                        elif self._is_walked(entry):
                            below[entry.name].append(entry.path)
            except OSError as error:
                yield Task(folder, problem=error.strerror)

        sharing = defaultdict(list)
        for source in files:
            sharing[self._format_and_name(source, RESULT)].append(source)
        for (format, name), sources in sorted(sharing.items()):
            if len(sources) > 1:
                sources = sorted({Path(source).resolve(): source for source in sources}.values())
            for i, source in enumerate(sources):
                if len(sources) > 1:
                    yield Task(source, problem=f"{sources[i - 1]} has the same output name, {name}")
                else:
                    yield self._task(source, place, format, name)
        for name, sources in sorted(below.items()):
            yield from self._mirror(place / name, [], sources)

    def _is_walked(self, folder: os.DirEntry[str]) -> bool:
        """Links to folders are followed, unless they lead back up."""
        path = Path(folder.path)
        real = path.resolve()
        loops = folder.is_symlink() and any(real == up.resolve() for up in path.absolute().parents)
        return not loops and real not in self.guard.output_folders

    def _format_and_name(self, source: str, role: str) -> tuple[Format, str]:
        format = self._destinations[role].format
        if format is None and any(to.is_folder for to in self._destinations.values()):
            # An unreadable file is reported when its turn comes.
            with suppress(OSError):
                if Path(source).is_file():
                    with Path(source).open("rb", buffering=0) as file:
                        format = format_like(file.read(HEAD_BYTES))
        format = format or "png"
        return format, renamed(Path(source).name, format, self._suffixes[role])

    def _task(self, source: str, place: Path, format: Format, name: str) -> Task:
        outputs = dict(self._destinations)
        try:
            for role, to in self._destinations.items():
                if to.path and to.is_folder:
                    own_name = renamed(Path(source).name, format, self._suffixes[role])
                    outputs[role] = Destination(to.path / place / own_name, format, is_folder=True)
                self.guard.check(outputs[role].path, source)
        except FileError as error:
            return Task(source, problem=str(error))
        in_folder = self._destinations[RESULT].is_folder
        return Task(source, outputs, str(place / name) if in_folder else None)


def _is_image(entry: os.DirEntry[str]) -> bool:
    # A named pipe would hang the run. A broken link is kept, to be reported.
    is_special = not entry.is_file() and Path(entry.path).exists()
    return Path(entry.name).suffix.lower() in IMAGE_SUFFIXES and not is_special
