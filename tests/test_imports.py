"""Imports run one way, as docs/architecture.md says. Only the source's import lines are read."""

import re
from pathlib import Path

PACKAGE = Path(__file__).parents[1] / "src" / "grammetry"

ORDER = [
    *("errors", "atomic", "progress", "digests", "downloads", "tables", "typeset"),
    *("config", "corpus", "models", "geometry", "store", "__init__", "pipeline"),
    *("analyses", "report", "cli", "__main__"),
]
"""A package or top-level module may import only those before it."""


def imports():
    """Each module with each that it imports from the package, even inside a function."""
    for path in PACKAGE.rglob("*.py"):
        module = ".".join(path.relative_to(PACKAGE).with_suffix("").parts)
        source = path.read_text(encoding="utf-8")
        assert not re.search(r"^\s*from \.", source, re.MULTILINE), f"{path}: a relative import"
        for name in re.findall(r"^\s*(?:from|import) grammetry\b\.?([\w.]*)", source, re.MULTILINE):
            yield module, name or "__init__"


def place(module):
    return ORDER.index(module.partition(".")[0])


def test_imports_run_one_way():
    assert not {(module, name) for module, name in imports() if place(name) > place(module)}
