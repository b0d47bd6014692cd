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

try:
    STUDY = load_study(config, ", ".join(map(str, workflow.configfiles)) or "the config")
except grammetry.InputError as error:
    raise WorkflowError(str(error)) from None

PLAN = Plan(STUDY)
OUT = f"results/{STUDY.study}"
TITLES = {name: model.title or name for name, model in PLAN.models.items()}
TARGETS = []  # each stage adds the tables and figures that the study asks of it
TABLES = set()  # all that some study could ask for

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


CATEGORIES = {
    "Scorecard": ["claims"],
    "Curves": ["curves", "figure1", "figure4", "groups"],
    "Grammatical role": ["role", "confusion"],
    "Topic probe": ["topics", "figure2", "figure3"],
    "Controls": ["controls", "neighbours"],
    "Accounting": ["accounting"],
}


def caption_file(caption):
    return str(ROOT / "workflow" / "report" / f"{caption}.rst")


def reported(path, caption):
    """A result, flagged for `snakemake --report` with its caption and the caption's category."""
    (category,) = (name for name, captions in CATEGORIES.items() if caption in captions)
    return report(f"{OUT}/{path}", caption_file(caption), category, labels={"file": path})


def figure_files(name):
    return [f"{OUT}/figures/{name}.pdf", reported(f"figures/{name}.png", name.partition("_{")[0])]


def table_file(name, caption):
    TABLES.add(name)
    return reported(f"tables/{name}.csv", caption)


def table_files(name, caption):
    return [table_file(name, caption), *(f"{OUT}/tables/{name}.{end}" for end in ("md", "tex"))]


PYTHON = python_command()
ENVIRONMENT = str(ROOT / "envs" / "grammetry.yaml")
