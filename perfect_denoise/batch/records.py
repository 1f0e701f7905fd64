"""The statistics record of one page."""

from dataclasses import dataclass, fields
from typing import TYPE_CHECKING

from ..core.errors import FileError, Message, PerfectDenoiseError, Spelling, spelled
from ..core.statistics import Statistics
from ..formats.stamp import to_json

if TYPE_CHECKING:
    from ..review.entries import Pictures

SCHEMA = 1


@dataclass(frozen=True)
class Record:
    input: str | None
    output: str | None
    status: str
    page: int | None = None
    statistics: Statistics | None = None
    seconds: float = 0
    pictures: "Pictures | None" = None
    # Why an image of a PDF was left as it was.
    reason: Message = ()
    # Whether the page was blank, and is not in the output.
    dropped: bool = False
    error: Message = ()
    exit_code: int = 0
    # How many of the file's pages are still to come.
    pages_left: int = 0
    is_last: bool = True
    is_logged: bool = True

    @classmethod
    def of_failure(
        cls,
        error: BaseException,
        input: str | None,
        output: str | None = None,
        page: int | None = None,
    ) -> "Record":
        if isinstance(error, MemoryError):
            error = FileError("out of memory")
        elif not isinstance(error, PerfectDenoiseError):
            error = FileError(f"unexpected {type(error).__name__}: {error}")
        facts = getattr(error, "statistics", None)
        return cls(
            input, output, "failed", page, facts, error=error.args, exit_code=error.exit_code
        )

    def line(self, spelling: Spelling) -> str:
        facts = {f.name: getattr(self.statistics, f.name, None) for f in fields(Statistics)}
        facts["epochs"] = facts["epochs"] and [epoch._asdict() for epoch in facts["epochs"]]
        where = {
            name: getattr(self, name) for name in ("input", "output", "page", "status", "dropped")
        }
        where["error"] = spelled(self.error, spelling) or None
        where["reason"] = spelled(self.reason, spelling) or None
        return to_json({"schema": SCHEMA, **where, **facts, "seconds": round(self.seconds, 3)})
