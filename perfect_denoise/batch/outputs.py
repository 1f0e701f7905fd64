"""The outputs of one input, written a page at a time and published together."""

import re
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, Protocol, cast

from ..core.errors import FileError, Message
from ..core.statistics import Statistics
from ..formats.atomic import Draft, writing
from ..formats.axes import Axes
from ..formats.detection import ARRAY_FORMATS, Format
from ..formats.page import Document
from ..formats.permissions import readers_of
from ..formats.stamp import HEAD_BYTES, KEYWORD, Origin, make_stamp
from ..formats.trailer import TRAILER_FORMATS, add_trailer
from ..formats.write import Encoded, PageWriter
from .destinations import ANIMATION, RESULT, SINGLE_FORMATS, Destination, InputGuard
from .earlier import check_replaceable, check_untouched, left_alone, origin_at
from .waiting import WaitingRoom
from .work import Piece, Unsized

if TYPE_CHECKING:
    from ..formats.pdf.writer import PdfWriter

SERIES_NAMES = {RESULT: r"draw-\d{4,}\.(png|tif|pbm|pdf)", ANIMATION: r"from-\d+\.gif"}
# One output file: its role, and its half of a spread if it holds only that.
Slot = tuple[str, int | None]


class Writer(Protocol):
    def add(self, page: Encoded) -> Message | None: ...

    def finish(self) -> None: ...


@dataclass
class Outputs:
    """Whatever has not been published is dropped when `stack` closes."""

    sources: Sequence[str]
    destinations: Mapping[str, Destination]
    formats: Mapping[str, Format]
    document: Document | None
    # Of the pages to be written, and the whole shape of an array file if that is known already.
    axes: Axes
    whole: tuple[int, ...] | None
    origin: Origin
    settings: Mapping[str, object]
    force: bool
    stack: ExitStack
    guard: InputGuard
    # See `Task`.
    rival: str | None
    _drafts: dict[Slot, tuple[Draft, Writer]] = field(default_factory=dict)
    _waiting: WaitingRoom | None = None
    _stale: dict[str, list[Path]] = field(default_factory=dict)
    _facts: set[tuple[str | None, str | None, bool | None]] = field(default_factory=set)

    def prepare_series(self, role: str) -> None:
        """An earlier series goes when this one's first file is ready, so that they never mix."""
        folder = Path(self.destinations[role].name)
        with writing(folder):
            files = [f for f in folder.glob("*") if re.fullmatch(SERIES_NAMES[role], f.name)]
        for path in files:
            self.guard.check(path)
            if role == RESULT and not self.force:
                if not (origin := origin_at(Destination(path))):
                    raise left_alone(path, "was made by something else")
                check_untouched(path, origin)
        self._stale[role] = [path for path in files if role == RESULT or _is_our_gif(path)]

    def add(self, piece: Piece) -> Message | None:
        """Gives the reason, if a scan has to stay in its PDF as it was."""
        path = self.destinations[piece.role].path
        if isinstance(piece.encoded, Unsized):
            self._waiting = self._waiting or WaitingRoom(self.stack)
            self._waiting.add(piece)
            return None
        if not piece.name:
            with writing(path):
                return self._draft(self._slot(piece.role, piece.part))[1].add(piece.encoded)
        path = Path(str(path), piece.name)
        with writing(path), Draft(path) as draft, ExitStack() as stack:
            writer = self._writer(piece.role, draft.file, stack)
            writer.add(piece.encoded)
            self._finish(piece.role, draft, writer)
            for stale in self._stale.pop(piece.role, ()):
                stale.unlink(missing_ok=True)
            draft.publish(readers_of(self.sources, path))
        return None

    def drop(self, role: str, part: int | None) -> None:
        if self.formats[role] == "pdf":
            with writing(self.destinations[role].path):
                cast("PdfWriter", self._draft((role, None))[1]).drop(part)

    def name_of(self, part: int | None) -> str:
        """Of the file that holds this part of the result."""
        return self._destination(self._slot(RESULT, part)).name

    def note(self, facts: Statistics) -> None:
        """For the stamp of a file that has one for all its pages."""
        self._facts.add((facts.model, facts.weights, facts.exact))
        self.origin = self.origin._replace(seed=facts.seed)

    def publish(self) -> None:
        for piece in self._waiting.sized() if self._waiting else ():
            self.add(piece)
        if self._is_in_place(RESULT):
            with writing(self.destinations[RESULT].path):
                self._draft((RESULT, None))
        for (role, _), (draft, writer) in self._drafts.items():
            with writing(draft.path):
                self._finish(role, draft, writer)
        # The result goes last: once it is there, the file is done.
        for slot in sorted(self._drafts, key=lambda slot: slot[0] == RESULT):
            to, (role, _), (draft, _) = self._destination(slot), slot, self._drafts[slot]
            readers = readers_of(self.sources, to.path)
            with writing(to.path):
                try:
                    draft.publish(readers, replace=self.force or not to.is_folder)
                except FileExistsError:
                    # Another run may have taken the name since it was checked.
                    check_replaceable(to, role, self.origin.input_sha256)
                    draft.publish(readers)

    def _is_in_place(self, role: str) -> bool:
        return role == RESULT and bool(self.document and self.document.selection.in_place)

    def _slot(self, role: str, part: int | None) -> Slot:
        return role, part if self.formats[role] in SINGLE_FORMATS else None

    def _destination(self, slot: Slot) -> Destination:
        role, part = slot
        return self.destinations[role].half(part) if part else self.destinations[role]

    def _draft(self, slot: Slot) -> tuple[Draft, Writer]:
        if slot not in self._drafts:
            to, (role, part) = self._destination(slot), slot
            if part:
                self._check_half(to, role)
            draft = self.stack.enter_context(Draft(to.path, to.mirrors))
            self._drafts[slot] = draft, self._writer(role, draft.file, self.stack)
        return self._drafts[slot]

    def _check_half(self, to: Destination, role: str) -> None:
        """The user did not name this file, so it is as safe as one in a folder."""
        if self.rival:
            raise FileError(f"{self.rival} has the same output name as one of its halves")
        self.guard.check(to.path)
        if not self.force:
            check_replaceable(replace(to, is_folder=True), role, self.origin.input_sha256)

    def _writer(self, role: str, file: IO[bytes], stack: ExitStack) -> Writer:
        if self.formats[role] in ("nii", "nii.gz"):
            return self._nifti_writer(role, file, stack)
        if self.formats[role] != "pdf":
            return PageWriter(file, self.axes, self.whole)
        from ..formats.pdf.document import PdfDocument  # slow to import
        from ..formats.pdf.writer import PdfWriter

        original = self.document if self._is_in_place(role) else None
        assert original is None or isinstance(original, PdfDocument)
        return PdfWriter(file, original, self.settings, stack)

    def _nifti_writer(self, role: str, file: IO[bytes], stack: ExitStack) -> Writer:
        from ..formats.nifti import NiftiWriter  # slow to import

        document, settings = self.document, self.settings
        header: Any = document and document.nifti
        if header and document and document.selection.page:
            header = header.from_page(document.selection.page - 1)
        # Draws of two colours are spins, whose type an input of labels may share.
        are_spins = settings["command"] == "sample" and bool(header) and header.kind == "int8"
        is_new = (
            are_spins
            or settings.get("model") == "probability"
            or settings.get("noise") == "gaussian"
        )
        return NiftiWriter(
            file,
            self.axes,
            header,
            stack,
            is_compressed=self.formats[role] == "nii.gz",
            has_same_values=role == RESULT and not is_new,
        )

    def _finish(self, role: str, draft: Draft, writer: Writer) -> None:
        writer.finish()
        # Strict readers of arrays refuse a stamp, so one is added only where reruns need it.
        format, in_folder = self.formats[role], self.destinations[role].is_folder
        if format in TRAILER_FORMATS and (format not in ARRAY_FORMATS or in_folder):
            add_trailer(draft.file, partial(self._stamp, role))

    def _stamp(self, role: str, digest: str) -> str:
        models, weights, exact = ({facts[i] for facts in self._facts} - {None} for i in range(3))
        facts = Statistics(
            width=0,
            height=0,
            seed=self.origin.seed,
            model=",".join(sorted(map(str, models))) or None,
            weights=",".join(sorted(map(str, weights))) or None,
            exact=all(exact) if exact else None,
        )
        return make_stamp(
            self.origin._replace(kind=role, pixels_sha256=digest), self.settings, facts
        )


def _is_our_gif(path: Path) -> bool:
    with writing(path), path.open("rb") as file:
        return KEYWORD.encode() in file.read(HEAD_BYTES)
