"""interface.txt lists what users may script against. A changed line needs a step to upgrade."""

import inspect
import json
from pathlib import Path

from forked import snakemake
from pydantic import BaseModel
from pydantic_core import to_jsonable_python

import grammetry
from grammetry.analyses.claims.scorecard import WORDING
from grammetry.cli.main import parser
from grammetry.config.entries import Corpus, Labeller, Model
from grammetry.config.load import catalog
from grammetry.config.study import Study
from grammetry.engine.embed import Embedded
from grammetry.geometry.result import Geometry
from grammetry.pooling import PooledCloud
from grammetry.store.study import StoredDocument, StoredStudy
from studies import ROOT

PROMISED = set(Path(__file__).with_name("interface.txt").read_text().splitlines())
TARGETS = {line for line in PROMISED if line.startswith("target ")}


def python_lines(name, thing):
    yield f"python {name}"
    if inspect.isfunction(thing):
        parameters = (p for p in inspect.signature(thing).parameters.values() if p.name != "self")
        for place, p in enumerate(parameters):
            default = "" if p.default is p.empty else f"={p.default!r}"
            yield f"python {name}({'*' if p.kind is p.KEYWORD_ONLY else place}: {p.name}{default})"


def config_lines(prefix, section):
    for name, field in section.model_fields.items():
        if isinstance(field.default, BaseModel):
            yield from config_lines(f"{prefix}{name}.", type(field.default))
        elif field.is_required():
            yield f"config {prefix}{name}"
        else:
            yield f"config {prefix}{name} = {json.dumps(to_jsonable_python(field.default))}"


def offered():
    for name in grammetry.__all__:
        yield from python_lines(name, getattr(grammetry, name))
    for kind in (Embedded, Geometry, PooledCloud, StoredStudy, StoredDocument):
        for name in {*vars(kind), *kind.__annotations__}:
            if not name.startswith("_"):
                yield from python_lines(f"{kind.__name__}.{name}", getattr(kind, name, None))
    (commands,) = (action.choices for action in parser()._actions if action.dest == "command")
    for name, command in commands.items():
        for action in command._actions:
            default = f" = {action.default}" if action.nargs != 0 and action.default else ""
            yield f"command {name} {(action.option_strings or [action.metavar])[-1]}{default}"
    yield from config_lines("", Study)
    yield from config_lines("define.models.*.", Model)
    yield from config_lines("define.corpora.*.", Corpus)
    yield from config_lines("define.corpora.*.labeller.", Labeller)
    yield from (f"entry {kind}.{name}" for kind, names in catalog().items() for name in names)
    yield from (f"claim {name}" for name in WORDING)


def test_the_interface_is_what_is_promised():
    lines = set(offered())
    assert not PROMISED - TARGETS - lines, "Bring these back, or give the step to upgrade."
    assert not lines - PROMISED, "If these are meant to be public, add them to interface.txt."


def test_the_promised_targets_are_rules(tmp_path):
    listed = snakemake(["--snakefile", ROOT / "Snakefile", "--list-target-rules"], tmp_path)
    assert TARGETS and {f"target {name}" for name in listed.split()} >= TARGETS
