"""The study, and the one way in which a rule calls the library."""

import json
import shlex
import sys
from pathlib import Path

from pydantic_core import to_jsonable_python
from snakemake.exceptions import WorkflowError
from snakemake.settings.types import DeploymentMethod

import grammetry
from grammetry.config.code import fingerprint
from grammetry.config.load import MAIN, load_study
from grammetry.config.plan import Plan, Run
from grammetry.store.paths import Paths

try:
    STUDY = load_study(config, ", ".join(map(str, workflow.configfiles)) or "the config")
except grammetry.InputError as error:
    raise WorkflowError(str(error)) from None

PLAN = Plan(STUDY)
OUT = f"results/{STUDY.study}"
FILES = Paths(PLAN)

RUN = "{params.python} -m grammetry.pipeline {log:q} <<< {params.call:q}"


wildcard_constraints:
    variant="|".join(PLAN.methods),
    sample=r"[\w.-]+",
    corpus=r"[\w-]+",
    model=r"[\w-]+",
    block=r"\d+-\d+",
    layers=r"all|\d+-\d+",


def job(function, settings=None, *, untracked=None, threaded=False):
    """The params of a rule that calls grammetry.pipeline.<function>.

    The function is given the rule's named inputs and outputs, and the `settings` and `untracked`
    dicts, either of which may be a function of the wildcards. A file whose name starts with
    `also` is only a dependency. A change in `settings`, or in the code that the function imports,
    reruns the rule; `untracked` is for what decides no result.
    """

    def resolved(values, wildcards):
        return to_jsonable_python((values(wildcards) if callable(values) else values) or {})

    def tracked(wildcards):
        code = fingerprint(function.rpartition(".")[0])
        return json.dumps({"code": code, **resolved(settings, wildcards)})

    def call(wildcards, input, output, threads):
        files = {
            name: list(map(str, value)) if isinstance(value, list) else str(value)
            for name, value in [*input.items(), *output.items()]
            if not name.startswith("also")
        }
        arguments = files | resolved(settings, wildcards) | resolved(untracked, wildcards)
        arguments |= {"threads": threads} if threaded else {}
        label = " ".join([".".join(function.split(".")[-2:]), *wildcards])
        return json.dumps({"function": function, "label": label, "arguments": arguments})

    # Snakemake does not track a param that depends on `threads`.
    return {"tracked": tracked, "call": call, "python": lambda wildcards, threads: PYTHON}


def python_command():
    """This interpreter or, under --sdm conda, the environment's, pointed at this same library."""
    if DeploymentMethod.CONDA not in workflow.deployment_settings.deployment_method:
        return shlex.quote(sys.executable)
    link, package = Path(".snakemake/library/grammetry"), Path(grammetry.__file__).parent
    if link.resolve() != package.resolve():
        link.parent.mkdir(parents=True, exist_ok=True)
        link.unlink(missing_ok=True)
        link.symlink_to(package)
    return f"PYTHONPATH={link.parent} python"


def growing(amount):
    """A resource that doubles with each retry. `amount` may be a function of wildcards, threads."""

    def resource(wildcards, threads, attempt):
        return (amount(wildcards, threads) if callable(amount) else amount) * 2 ** (attempt - 1)

    return resource


def small_job(mem_mb=2000, runtime=30):
    return {"mem_mb": growing(mem_mb), "runtime": growing(runtime)}


PYTHON = python_command()
ENVIRONMENT = str(ROOT / "envs" / "grammetry.yaml")
