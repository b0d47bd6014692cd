"""The study, and the one way in which a rule calls the library. Every rule file may use these."""

import json
import os
import re
import shlex
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from pydantic_core import to_jsonable_python
from snakemake.settings.types import DeploymentMethod

import grammetry
from grammetry.config.load import CONTROL_CLOUDS, MAIN, load_study
from grammetry.config.plan import Plan, Run
from grammetry.pipeline import fresh, run as housekeeping, worker
from grammetry.store.index import altered_tables
from grammetry.store.paths import FRESH, Paths


@contextmanager
def plain_errors():
    """Show a refusal as its message, without a traceback."""
    try:
        yield
    except grammetry.InputError as error:
        sys.exit(f"Error: {error}")


with plain_errors():
    STUDY = load_study(config, ", ".join(map(str, workflow.configfiles)) or "the config")
    PLAN = Plan(STUDY)  # which samples, runs and blocks the config asks for
    FILES = Paths(PLAN)
    OUT = FILES.root
    DIGEST = fresh.study_digest(PLAN)  # of the config, the user's own files and our code
    housekeeping.refuse_unkeyed(Path(OUT))

ENVIRONMENT = str(ROOT / "envs" / "grammetry.yaml")
COMMAND = "{params[0]} {log:q}"
STARTED = f"{OUT}/{FRESH}/{DIGEST}"
CLEARED = f"{OUT}/{FRESH}/cleared"
INDEX = f"{OUT}/index.json"
RUN = "{variant}/{sample}/{model}"
THIS_RUN = {"has_jobs": False, "worker": None}


wildcard_constraints:
    variant="|".join([*PLAN.methods, *CONTROL_CLOUDS]),
    sample=r"[\w.-]+",
    corpus=r"[\w-]+",
    model=r"[\w-]+",
    block=r"\d+-\d+",
    layers=r"all|\d+-\d+",


def call(function, settings=None, *, gpu=False):
    """The params of a rule that calls `grammetry.<function>`.

    The function is given the `settings`, a dict that may depend on the wildcards. It is also given
    whatever else it names among the rule's inputs, outputs and wildcards, `threads`, and `plan`.
    """

    def described(wildcards, input, output, threads):
        THIS_RUN["has_jobs"] = True
        content = {
            "function": function,
            "settings": settings(wildcards) if callable(settings) else settings or {},
            "files": dict([*input.items(), *output.items()]),
            "wildcards": dict(wildcards.items()),
            "threads": threads,
            "config": config,
            "started": None if STARTED in output else STARTED,
            "gpu": gpu and STUDY.extraction.device != "cpu",
            "worker": THIS_RUN["worker"],
        }
        quoted = shlex.quote(json.dumps(to_jsonable_python(content)))
        return f"{PYTHON} -m grammetry.pipeline <<< {quoted}"

    return described


def growing(amount):
    """A resource that doubles with each retry. `amount` may be a function of wildcards, threads."""

    def resource(wildcards, threads, attempt):
        return (amount(wildcards, threads) if callable(amount) else amount) * 2 ** (attempt - 1)

    return resource


def needing(mem_mb=2000, runtime=30):
    return {"mem_mb": growing(mem_mb), "runtime": growing(runtime)}


def gpus(model=lambda w: w.model):
    """Slurm may spread a job's GPUs over several nodes unless it is told that there is one."""
    if STUDY.extraction.device == "cpu":
        return {}
    return {"gpu": lambda w: STUDY.define.models[model(w)].gpus, "nodes": 1}


def made_after_the_check():
    """Patterns for what our rules make under any config, but for tables and figures."""
    apart = ("sources", "words", "tables", "figures", "index.json", FRESH)
    patterns = {re.sub(r"\{.*?\}", "*", path) for path in OUR_OUTPUTS}
    return sorted(p for p in patterns if Path(p).relative_to(OUT).parts[0] not in apart)


def due_if(needed, name):
    """An input that makes its rule run, if that is needed.

    Snakemake passes over a missing file while those that were made from it exist. But it does
    notice an input with a later time and new content. So this file is new, or else dated long ago.
    """
    path = Path(".snakemake/grammetry", STUDY.study, name)
    if workflow.is_main_process:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(str(time.time()))
        if not needed():
            os.utime(path, (0, 0))
    return str(path)


def run_of(wildcards):
    return Run(wildcards.variant, wildcards.sample, wildcards.model)


def states_to_read(w):
    """A block's stored states or, if they are streamed, what the job that saw them has made."""
    if STUDY.activations.mode == "stream":
        return {"streamed": FILES.geometry(PLAN.extraction(run_of(w)), w.block)}
    return {"states": FILES.states(run_of(w), w.block)}


def cloud_values(run):
    """The tables of each document's values with each form once, and with as many words."""
    table = rules.group_words.output.table
    return {name: table.format(**vars(each)) for name, each in PLAN.clouds(run).items()}


def clouds_of(run):
    """The file that holds each kind of cloud's values."""
    files = cloud_values(run)
    if run in PLAN.pooled_runs:
        files["pooled"] = rules.measure_pooled.output.resampled.format(**vars(run))
    return files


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


PYTHON = python_command()


def start_study():
    """Take the study's folder, and tidy it. A Snakefile with its own `onstart` must call this."""
    if THIS_RUN["has_jobs"]:  # the target `estimate` has none, and leaves the folder alone
        with plain_errors():
            housekeeping.lock_study(Path(OUT))
        housekeeping.clear_leftovers(Path(OUT))
        THIS_RUN["worker"] = worker.start()


onstart:
    start_study()


onsuccess:
    if THIS_RUN["has_jobs"]:
        with plain_errors():
            fresh.check_unchanged(PLAN, DIGEST)


onerror:
    with suppress(grammetry.InputError):
        fresh.check_unchanged(PLAN, DIGEST)
    housekeeping.end_with_errors(Path(OUT))
