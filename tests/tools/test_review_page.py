"""The review page in a real browser."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import drawings
import pytest
from helpers import load, records, run, save, wrong
from playwright.sync_api import sync_playwright

from perfect_denoise import corrupt

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")
NAMES = [
    "<img src=x onerror=alert(1)>.png",
    "-it's $(touch made) `touch made` &amp;.png",
    os.fsdecode(b"line\nbreak ' \\ \xff.png"),
]


def test_the_page_ranks_steps_and_redoes():
    text = drawings.text(500, 300, 30)
    for number, name in enumerate(NAMES):
        save(
            Path("in", name), corrupt(text, noise="specks", cover=0.01 * (number + 1), seed=1).image
        )
    Path("in/<b>bad.png").write_text("no")
    run("denoise", "in", "-o", "out", "--report", "review.html", "--stats", "log", code=1)
    # The page is made once more, from the entries that it holds.
    Path("in/<b>bad.png").write_text("")
    run("denoise", "in", "-o", "out", "--report", "review.html", code=1)
    doubts = sorted((r["doubtful"] for r in records("log") if r["doubtful"]), reverse=True)

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        events = []
        for kind in ("request", "dialog", "pageerror", "console"):
            page.on(kind, lambda event: events.append(event))
        page.goto(Path("review.html").absolute().as_uri())
        assert page.locator("h2").first.inner_text() == "Failures"
        assert "in/<b>bad.png" in page.locator("#failures").inner_text()
        assert page.locator("#pages td:nth-child(3)").all_inner_texts() == [
            f"{d:.2f}" for d in doubts
        ]
        assert {f"in/{name}" for name in NAMES[:2]} < set(page.locator("bdi").all_inner_texts())
        widths = "images => images.map(image => image.naturalWidth)"
        assert set(page.locator(".marks img").evaluate_all(widths)) == {129}
        assert page.locator(".whole img").evaluate_all(widths) == [560] * 6
        for key, rank in [("j", 1), ("ArrowRight", 2), ("j", 3), ("j", 3), ("k", 2)]:
            page.keyboard.press(key)
            assert page.locator("article:focus h3").inner_text().startswith(f"{rank}. ")
        commands = page.locator("code").all_text_contents()
        for key, command in zip("ch", commands[2:4], strict=True):
            page.keyboard.press(key)
            assert page.evaluate("getSelection().toString()") == command
        assert [event.url for event in events] == [page.url]

    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    subprocess.run(
        ["bash", "-ec", "\n".join(commands)], check=True, env=os.environ | {"PATH": path}
    )
    assert not Path("made").exists()
    for name in NAMES:
        first = Path("out", name)
        gentle, hard = (first.with_stem(f"{first.stem}.page-1-{way}") for way in ("gentle", "hard"))
        changed = [wrong(load(path), load(Path("in", name))) for path in (gentle, first, hard)]
        assert changed[0] < changed[1] < changed[2]
