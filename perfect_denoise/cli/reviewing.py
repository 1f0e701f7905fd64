"""`--report`: from a run's records to the review page, with the commands that redo its pages."""

import os
import shlex
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields
from pathlib import Path

from ..batch.records import Record
from ..core.errors import spelled
from ..core.options import WEAKEST, Options
from ..formats.atomic import Draft, Place, writing
from ..formats.permissions import readers_of
from ..formats.source import STANDARD_STREAM
from ..review.report import Note, Review
from .flags import as_flag, flag_for
from .messages import PROGRAM


def reviewed(
    records: Iterable[Record], place: Place, options: Options, others: Mapping[str, object]
) -> Iterator[Record]:
    """Pass the records on, and then write the page. `others` are further arguments to repeat."""
    review, names = Review(), set()
    with writing(place):
        draft = Draft(place)
    with draft:
        for record in records:
            names.add(record.input or "")
            if record.error:
                review.failures.append(
                    Note(record.input, record.page, spelled(record.error, as_flag))
                )
            elif record.reason:
                review.left.append(Note(record.input, record.page, spelled(record.reason, as_flag)))
            elif record.statistics:
                command = _gentler_command(record, options, others) if record.close_ups else ""
                review.add(record.input, record.page, record.statistics, record.close_ups, command)
            else:
                review.files_skipped += 1
            yield record
        # Under cron, most runs find nothing new, and would wipe a page before it was read.
        has_news = review.pages or review.failures or review.left
        if has_news or isinstance(place, int) or not place.is_file():
            with writing(place):
                draft.file.writelines(part.encode() for part in review.html())
                draft.publish(readers_of(names, place))


def _gentler_command(record: Record, options: Options, others: Mapping[str, object]) -> str:
    """It writes beside the first result, which the next run would otherwise put back."""
    source = Path(record.input or "")
    if record.input == STANDARD_STREAM or not source.is_file() or options.strength == WEAKEST:
        return ""
    given = {
        f.name: value for f in fields(options) if (value := getattr(options, f.name)) != f.default
    }
    given["seed"] = options.seed or None
    if options.is_explicit:
        given["beta"] = (options.beta or 0) / 2
    else:
        given["strength"] = max(options.strength / 2, WEAKEST)
    first = Path(record.output or "")
    if record.output == STANDARD_STREAM or not first.suffix:
        first = Path(source.stem + ".tif")
    gentle = first.with_stem(f"{first.stem}.page-{record.page}-gentle")
    words = [PROGRAM, "denoise", str(source.absolute()), "-o", str(gentle.absolute())]
    for name, value in {"page": record.page, **given, **others}.items():
        if value is not None and value is not False:
            text = ",".join(map(str, value)) if isinstance(value, tuple) else str(value)
            words += [flag_for(name)] if value is True else [flag_for(name), text]
    return " ".join(map(_quoted, words))


def _quoted(word: str) -> str:
    """HTML cannot hold every byte that a name can, but a shell can be told them."""
    if word.isprintable():
        return shlex.quote(word)
    plain = (
        chr(b) if 32 <= b < 127 and b not in b"'\\" else f"\\{b:03o}" for b in os.fsencode(word)
    )
    return f"$'{''.join(plain)}'"
