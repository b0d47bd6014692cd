"""Imports run one way, as docs/architecture.md says. Those inside functions count too."""

import ast
from collections import defaultdict
from functools import cache
from graphlib import CycleError, TopologicalSorter
from importlib import import_module
from pathlib import Path

import pytest

from grammetry.analyses.declaration import Outputs
from grammetry.config.load import load_study

PACKAGE = Path(__file__).parents[1] / "src" / "grammetry"

ORDER = ["config", "corpus", "models", "geometry", "store", "engine", "pipeline"]
ORDER += ["analyses", "report", "cli"]
"""A package may import only those before it."""


@cache
def imports(package=PACKAGE):
    """Each module with each that it imports from the package, as paths like ("store", "words")."""
    paths = {p.relative_to(package).with_suffix("").parts: p for p in package.rglob("*.py")}
    found = set()
    for module, path in paths.items():
        tree = ast.parse(path.read_bytes())
        if module == ("__init__",):  # under TYPE_CHECKING it only lists the public names
            tree.body = [line for line in tree.body if not isinstance(line, ast.If)]
        for name in names_imported(tree):
            top, *parts = name.split(".")
            if top == "grammetry":  # the name is a module, a package, or something in either
                files = (parts, [*parts, "__init__"], parts[:-1], [*parts[:-1], "__init__"])
                found |= {(module, file) for file in [*filter(paths.get, map(tuple, files))][:1]}
    return {(module, imported) for module, imported in found if module != imported}


def names_imported(tree):
    for line in ast.walk(tree):
        if isinstance(line, ast.Import):
            yield from (alias.name for alias in line.names)
        elif isinstance(line, ast.ImportFrom):
            assert not line.level, "a relative import"
            yield from (f"{line.module}.{alias.name}" for alias in line.names)


def circle(pairs):
    """Modules or packages that import one another, if any do.

    An import counts between the two things that lie side by side where the paths part. So a circle
    is found among a folder's modules, and also among its packages, whichever modules make it.
    """
    graph = defaultdict(set)
    for module, imported in pairs:
        depth = next(n for n, name in enumerate(module, 1) if name != imported[n - 1])
        graph[".".join(module[:depth])].add(".".join(imported[:depth]))
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        return set(error.args[1])
    return set()


def against(order, within=()):
    """The imports, among the named packages of a folder, of one that comes later."""
    place = {(*within, name): n for n, name in enumerate(order)}
    return {
        (module, imported)
        for module, imported in imports()
        if place.get(imported[: len(within) + 1], -1) > place.get(module[: len(within) + 1], 99)
    }


def test_no_modules_and_no_packages_import_one_another():
    assert not circle(imports())


def test_a_package_imports_only_those_before_it():
    assert {path.parent.name for path in PACKAGE.glob("*/__init__.py")} <= set(ORDER)
    assert not against(ORDER)


def test_an_analysis_imports_only_those_before_it():
    order = list(Outputs(load_study({"study": "s"})).analyses)
    assert not against(order, ["analyses"])
    assert against(order[::-1], ["analyses"])


@pytest.mark.parametrize(
    ("sources", "expected"),
    [
        ({"a/x": "import grammetry.a.y", "a/y": "def f(): from grammetry.a import x"}, "a.x a.y"),
        ({"a/x": "from grammetry.b.x import f", "b/x": "", "b/y": "import grammetry.a.x"}, "a b"),
        ({"a/x": "from grammetry.a import f", "a/__init__": "", "b/x": "import grammetry.a.x"}, ""),
    ],
)
def test_a_planted_circle_is_found(sources, expected, tmp_path):
    for name, source in sources.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / f"{name}.py").write_text(source)
    assert circle(imports(tmp_path)) == set(expected.split())


def test_what_the_benchmarks_import_of_the_library_exists():
    scripts = [ast.parse(path.read_bytes()) for path in PACKAGE.parents[1].glob("benchmarks/*.py")]
    lines = [n for script in scripts for n in ast.walk(script) if isinstance(n, ast.ImportFrom)]
    ours = [(n.module, a.name) for n in lines if n.module.startswith("grammetry") for a in n.names]
    assert ours and not [pair for pair in ours if not hasattr(import_module(pair[0]), pair[1])]
