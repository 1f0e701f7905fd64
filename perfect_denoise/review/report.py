"""The review page: one HTML file that ranks pages by what they may have lost. It holds its own
entries as JSON, so that the next run can go on from it."""

import json
import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from ..core.errors import printable
from .entries import MOST_LISTED, MOST_SHOWN, Cleaned, CloseUp, Note, Pictures, Review

MOST_BYTES, LONGEST_TEXT = 20_000_000, 160
# To fit, pictures are dropped until this many pages have them, and then rows.
FEWEST_SHOWN = 20
SCHEMA = 1
# Users' text cannot pass for either, since its < is always escaped.
ENTRIES = re.compile(r'<script type="application/json" id="entries">([^<]*)</script>')
IMAGE = re.compile(r'<img alt="\w+" src="(data:image/\w+;base64,[\w+/=]*)"')


def html_of(review: Review) -> bytes:
    """This cuts `review` to what fits."""
    import jinja2  # slow to import

    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, ""),
        autoescape=True,
        trim_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    templates.filters |= {"short": short, "printable": printable}
    template, time = templates.get_template("report.html"), datetime.now().astimezone()
    shown, listed = MOST_SHOWN, MOST_LISTED
    while True:
        review.rank(shown, listed)
        html = template.render(review=review, entries=_entries(review), most=listed, time=time)
        if len(data := html.encode()) < MOST_BYTES:
            return data
        if shown > FEWEST_SHOWN:
            shown = shown * 7 // 8
        else:
            listed = listed * 3 // 4


def review_in(html: bytes) -> Review:
    """Empty if the page was made by something else, or has been damaged."""
    text = html.decode(errors="replace")
    try:
        stored, urls = json.loads(ENTRIES.findall(text)[0]), iter(IMAGE.findall(text))
        if stored["schema"] != SCHEMA:
            return Review()
        pages = [Cleaned(*row) for row in stored["pages"]]
        return Review(
            [page._replace(pictures=_restored(page.pictures, urls)) for page in pages],
            [Note(*row) for row in stored["failures"]],
            [Note(*row) for row in stored["left"]],
            [Note(*row) for row in stored.get("dropped", ())],
        )
    except (LookupError, StopIteration, TypeError, ValueError):
        return Review()


def short(text: str) -> str:
    text, half = printable(text), LONGEST_TEXT // 2
    return text if len(text) <= LONGEST_TEXT else f"{text[:half]}…{text[1 - half :]}"


def _entries(review: Review) -> dict[str, object]:
    """The images are left out, since the page has them already."""

    def row(page: Cleaned) -> tuple[object, ...]:
        if not page.pictures:
            return page._replace(name=short(page.name))
        marks = [close_up[:3] for close_up in page.pictures.close_ups]
        pictures = (*page.pictures[:2], marks, *[True] * bool(page.pictures.uncut))
        return tuple((page._asdict() | {"pictures": pictures}).values())

    pages = [row(page) for page in review.pages]
    notes = {"failures": review.failures, "left": review.left, "dropped": review.dropped}
    return {"schema": SCHEMA, "pages": pages, **notes}


def _restored(stored: Any, urls: Iterator[str]) -> Pictures | None:
    if not stored:
        return None
    (width, height, marks, *is_cut), before, after = stored, next(urls), next(urls)
    close_ups = [CloseUp._make([*mark, next(urls), next(urls)]) for mark in marks]
    return Pictures(width, height, before, after, tuple(close_ups), next(urls) if is_cut else "")
