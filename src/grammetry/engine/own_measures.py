"""The further measures that a config names. A user's own are loaded from their files."""

import ast
import os
import runpy
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from grammetry.digests import key, sha256
from grammetry.errors import InputError, suggest


def measure_digests(listed: Iterable[str]) -> dict[str, str]:
    """By name, a digest of each measure's own file, and of the local files that it uses."""
    digests = {}
    for file, name in map(_split, listed):
        own, *imported = map(sha256, _with_what_it_uses(file)) if file else [""]
        digests[name] = key(own, sorted(imported)) if imported else own
    return digests


def load_measures(listed: Iterable[str]) -> list[str | Callable[..., Any]]:
    """The names of the built-in measures and the user's functions, as `measure` takes them."""
    return [_function(file, name) if file else name for file, name in map(_split, listed)]


def _split(measure: str) -> tuple[Path | None, str]:
    file, _, name = measure.rpartition(":")
    if file and not Path(file).expanduser().is_file():
        raise InputError(f"measures: there is no file {file}. Correct its path.")
    return Path(file).expanduser() if file else None, name


def _with_what_it_uses(first: Path) -> list[Path]:
    """A file, the local files that it imports, directly or not, and any other that these name.

    Modules are looked for beside each file, in the working folder, on PYTHONPATH, and in any folder
    that a file spells out, as it would to add that folder to `sys.path`.
    """
    files, data = [first.resolve()], set()
    roots = {Path.cwd(), *map(Path, os.environ.get("PYTHONPATH", "").split(os.pathsep))}
    for file in files:  # the list grows as imports are found
        nodes = []
        with suppress(SyntaxError, ValueError):  # loading the file reports it, with its line
            nodes = list(ast.walk(ast.parse(file.read_bytes())))
        texts = {n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)}
        near = [Path.cwd(), file.parent, file.parent.parent]
        named = [folder / text for folder in near for text in texts]
        roots |= {file.parent, *filter(os.path.isdir, named)}
        data |= {path.resolve() for path in filter(os.path.isfile, named)}
        for level, name in (each for node in nodes for each in _imported(node)):
            for folder in file.parents[level - 1 : level] if level else roots:
                for part in name.split("."):
                    folder /= part
                    found = (folder.with_name(f"{part}.py"), folder / "__init__.py")
                    files += {path.resolve() for path in found if path.is_file()} - set(files)
    return [*files, *data.difference(files)]


def _imported(node: ast.AST) -> Iterator[tuple[int, str]]:
    """The dotted names in an import statement, each with its number of leading dots."""
    if isinstance(node, ast.Import):
        yield from ((0, alias.name) for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        yield from ((node.level, f"{node.module or ''}.{a.name}".lstrip(".")) for a in node.names)


def _function(path: Path, name: str) -> Callable[..., Any]:
    sys.path += [str(path.parent.resolve()), str(Path.cwd())]  # for the user's own modules
    sys.dont_write_bytecode = True  # Python would trust a compiled copy by its file's time and size
    with _blamed(path):
        functions = {k: v for k, v in runpy.run_path(str(path)).items() if callable(v)}
    if name not in functions:
        raise InputError(f"measures: {path} has no function {name}. {suggest(name, functions)}")

    def own(layer: Any) -> Any:
        with _blamed(path):
            return functions[name](layer)

    own.__name__ = name
    return own


@contextmanager
def _blamed(path: Path) -> Iterator[None]:
    """A fault in a user's code is reported with its line, and is not taken for one of ours."""
    try:
        yield
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {frame.lineno}" for frame in frames if frame.filename == str(path)]
        raise InputError(
            f"{path}{''.join(lines[-1:])}: {type(error).__name__}: {error}. "
            "Mend your measure, and run the same command again."
        ) from None
