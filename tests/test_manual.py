"""The introductions' examples run as they are written, and the manual's links lead somewhere."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]


def anchors_in(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors_in(target), f"{path}#{anchor}"


@pytest.mark.slow
@pytest.mark.parametrize("name", ["scans", "sampling", "masks", "python"])
def test_the_examples_run(tmp_path, name):
    text = (ROOT / "docs" / f"{name}.md").read_text()
    # Past its introduction, that page names the reader's own files.
    text = text.partition("\n## ")[0] if name == "masks" else text
    (tmp_path / "sample_images").symlink_to(ROOT / "sample_images")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    blocks = re.findall(r"(?s)```(python|sh)\n(.*?)```", text)
    assert blocks
    for language, program in {"python": [sys.executable, "-c"], "sh": ["sh", "-ec"]}.items():
        code = "\n".join(block for kind, block in blocks if kind == language)
        subprocess.run([*program, code], cwd=tmp_path, env=os.environ | {"PATH": path}, check=True)
