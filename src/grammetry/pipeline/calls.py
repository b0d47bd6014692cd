"""How a rule calls a function of this package, and what makes Snakemake call it again."""

import hashlib
import json
import re
from collections.abc import Callable, Iterable
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from grammetry.config.plan import Run
from grammetry.pipeline.inputs import Inputs
from grammetry.pipeline.turns import Turns
from grammetry.store.receipts import Receipt, Receipts

Values = dict[str, Any] | Callable[[Any], dict[str, Any]] | None

_PACKAGE = Path(__file__).parents[1]
_IMPORT = re.compile(r"^\s*from grammetry\.([\w.]+) import (\([^)]*\)|.*)", re.MULTILINE)
_NEUTRAL = ("config", "atomic", "digests", "errors", "progress", "store", "models")
"""Code that decides no analysis. The values of settings are tracked apart from it."""


class Calls:
    def __init__(self, inputs: Inputs, turns: Turns, history: Path) -> None:
        """The content of `history` changes when Snakemake's own records cannot be trusted."""
        self._inputs, self._turns, self._root = inputs, turns, inputs.paths.root
        self._repairs = Receipts(Path(self._root)).repairs()
        self._history, self.any_planned = history.read_text(), False
        self.worker: dict[str, str] | None = None
        """Set as the run starts, and so never in a job on a cluster's node."""

    def params(
        self,
        function: str,
        settings: Values = None,
        *,
        untracked: Values = None,
        key: Callable[[Any], str] | None = None,
        threaded: bool = False,
    ) -> dict[str, Callable[..., str]]:
        """The params of a rule that calls `grammetry.<function>`.

        The function is given the rule's named inputs and outputs, and the `settings` and
        `untracked` dicts, either of which may be a function of the wildcards. An input whose name
        starts with `needs` must be made first, but is not given to the function. The job reruns
        when `settings` change, or when an output was altered. It also reruns when its `key`
        changes or, without one, its code.
        """

        def label(wildcards: Any) -> str:
            module, name = function.replace(".jobs.", ".").split(".")[-2:]
            return " ".join([f"{module}.{name}", *wildcards])

        def tracked(wildcards: Any) -> str:
            follows = key(wildcards) if key else code_digest(function.rpartition(".")[0])
            repairs = self._repairs[label(wildcards)]
            self.any_planned = True
            return json.dumps([follows, repairs, self._history, _resolved(settings, wildcards)])

        # Snakemake does not track a param that depends on these further arguments.
        def call(wildcards: Any, input: Any, output: Any, threads: int) -> str:
            files = {
                name: list(map(str, value)) if isinstance(value, list) else str(value)
                for name, value in [*input.items(), *output.items()]
                if not name.startswith("needs")
            }
            arguments = files | _resolved(settings, wildcards) | _resolved(untracked, wildcards)
            arguments |= {"threads": threads} if threaded else {}
            name = label(wildcards)
            about = {
                "function": function,
                "label": name,
                "arguments": arguments,
                "worker": self.worker,
            }
            receipts = {path: asdict(self._receipt(path, name)) for path in self._ours(output)}
            keys = {path: self._key(path) for path in self._ours(input)}
            return json.dumps(about | {"study": self._root, "inputs": keys, "outputs": receipts})

        return {"tracked": tracked, "call": call}

    def _ours(self, files: Iterable[str]) -> list[str]:
        return [str(path) for path in files if path.startswith(f"{self._root}/")]

    def _key(self, path: str) -> str:
        return self._inputs.costly_key(path) or self._inputs.tables

    def _receipt(self, path: str, label: str) -> Receipt:
        stage, *run = Path(path).relative_to(self._root).parts[:4]
        return Receipt(
            key=self._key(path),
            job=label,
            repairs=self._repairs[label],
            only_for=self._turns.only_for(Run(*run)) if stage == "activations" else None,
        )


def _resolved(values: Values, wildcards: Any) -> dict[str, Any]:
    return dict(to_jsonable_python((values(wildcards) if callable(values) else values) or {}))


@cache
def code_digest(module: str) -> str:
    """A hash of a module and of all that it imports from this package. Cheap jobs follow it."""
    digest = hashlib.sha256()
    for name in sorted(imported_by(module)):
        digest.update(_source(name).encode())
    return digest.hexdigest()[:16]


def imported_by(module: str) -> set[str]:
    seen, pending = set(), [module]
    while pending:
        name = pending.pop()
        if name not in seen and name.partition(".")[0] not in _NEUTRAL:
            seen.add(name)
            pending += _imports(name)
    return seen


@cache
def _imports(module: str) -> list[str]:
    named = [
        each
        for parent, names in _IMPORT.findall(_source(module))
        for each in (parent, *(f"{parent}.{child}" for child in re.findall(r"\w+", names)))
    ]
    return [name for name in named if _path(name).is_file()]


def _path(module: str) -> Path:
    return _PACKAGE / f"{module.replace('.', '/')}.py"


@cache
def _source(module: str) -> str:
    return _path(module).read_text(encoding="utf-8")
