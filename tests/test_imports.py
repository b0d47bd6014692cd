"""Imports run one way, as docs/architecture.md says. Only the source's import lines are read."""

import re
from pathlib import Path

PACKAGE = Path(__file__).parents[1] / "src" / "grammetry"

ORDER = [
    *("errors", "atomic", "progress", "startup", "stored", "tables", "typeset"),
    *("folder", "config"),
    *("downloads", "corpus", "words", "activations", "geometry", "curves", "classifiers"),
    *("controls", "claims", "figures", "report"),
    *("index", "results", "__init__", "jobs", "cli", "__main__"),
]
"""A package or top-level module may import only those before it."""

EXCEPTIONS = {("config.entries", "corpus.files"), ("config.sizes", "geometry.limits")}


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
    assert {
        (module, name) for module, name in imports() if place(name) > place(module)
    } == EXCEPTIONS


def test_what_is_imported_against_the_order_leads_no_further():
    early = {name for _, name in EXCEPTIONS}
    assert {name for module, name in imports() if module in early} <= {"errors"}
