"""Imports point down the list in docs/development.md."""

import ast
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "perfect_denoise"
LAYERS = [
    "__main__",
    "cli",
    "batch",
    "ocrmypdf",
    "formats",
    "review",
    "__init__",
    "api",
    "pipeline",
    "intake",
    "render",
    "fields",
    "geometry",
    "networks",
    "imageops",
    "sampling",
    "core",
]
DEPTH = {name: depth for depth, names in enumerate(LAYERS) for name in names.split()}
HOMES = {
    "torch": set(),
    "click": {"cli"},
    "tqdm": {"cli"},
    "distributed": {"batch"},
    "PIL": {"batch", "ocrmypdf", "formats", "review", "imageops"},
    "pillow_heif": {"formats"},
    "pikepdf": {"formats"},
    "jinja2": {"review"},
    "pyvips": {"formats"},
    "tifffile": {"formats"},
}
MODULES = sorted(path.relative_to(PACKAGE) for path in PACKAGE.rglob("*.py"))


def imported_by(module):
    package = ".".join([PACKAGE.name, *module.parent.parts])
    for node in ast.walk(ast.parse((PACKAGE / module).read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{source}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("module", MODULES, ids=str)
def test_imports_point_down(module):
    own = module.with_suffix("").parts[0]
    for name in imported_by(module):
        top, *below = name.split(".")
        if top == PACKAGE.name:
            assert DEPTH[below[0]] >= DEPTH[own], name
        else:
            assert own in HOMES.get(top, {own}), name


def test_no_imports_form_a_circle():
    names = {".".join([PACKAGE.name, *m.with_suffix("").parts]): m for m in MODULES}
    needs = {
        name: {n for full in imported_by(module) for n in (full, full.rpartition(".")[0])}
        & names.keys()
        for name, module in names.items()
    }
    assert len(list(TopologicalSorter(needs).static_order())) == len(names)
