"""Imports run one way, as docs/architecture.md says. Only import lines are read."""

import ast
import re
from importlib import import_module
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


def test_what_the_benchmarks_import_of_the_library_exists():
    scripts = [ast.parse(path.read_bytes()) for path in PACKAGE.parents[1].glob("benchmarks/*.py")]
    lines = [n for script in scripts for n in ast.walk(script) if isinstance(n, ast.ImportFrom)]
    ours = [(n.module, a.name) for n in lines if n.module.startswith("grammetry") for a in n.names]
    assert ours and not [pair for pair in ours if not hasattr(import_module(pair[0]), pair[1])]
