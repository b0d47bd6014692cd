"""The study, and the one way in which a rule calls the library. Every rule file may use these."""

import shlex
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

from snakemake.settings.types import DeploymentMethod

import grammetry
from grammetry.config.load import MAIN, load_study
from grammetry.config.plan import Plan, Run
from grammetry.pipeline import run as housekeeping, worker
from grammetry.pipeline.calls import Calls
from grammetry.pipeline.inputs import Inputs
from grammetry.pipeline.turns import Turns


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
    INPUTS = Inputs(PLAN)  # the keys of the config and of the user's own files
    FILES = INPUTS.paths
    OUT = FILES.root
    housekeeping.refuse_unkeyed(Path(OUT))

HISTORY = housekeeping.History(Path(OUT))
TURNS = Turns(INPUTS, HISTORY.since)
CALLS = Calls(INPUTS, TURNS, HISTORY.since)

ENVIRONMENT = str(ROOT / "envs" / "grammetry.yaml")
RUN = "{params.python} -m grammetry.pipeline {log:q} <<< {params.call:q}"


wildcard_constraints:
    variant="|".join(PLAN.methods),
    sample=r"[\w.-]+",
    corpus=r"[\w-]+",
    model=r"[\w-]+",
    block=r"\d+-\d+",
    layers=r"all|\d+-\d+",


def job(function, settings=None, **options):
    """The params of a rule whose shell command is RUN. `Calls.params` explains the arguments."""
    python = lambda wildcards, threads: PYTHON  # taking `threads` keeps it from being tracked
    return CALLS.params(function, settings, **options) | {"python": python}


def growing(amount):
    """A resource that doubles with each retry. `amount` may be a function of wildcards, threads."""

    def resource(wildcards, threads, attempt):
        return (amount(wildcards, threads) if callable(amount) else amount) * 2 ** (attempt - 1)

    return resource


def small_job(mem_mb=2000, runtime=30):
    return {"mem_mb": growing(mem_mb), "runtime": growing(runtime)}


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
    from grammetry.store.index import Index

    if not CALLS.any_planned:  # as for `estimate`
        return
    with plain_errors():
        housekeeping.lock_study(Path(OUT))
    housekeeping.clear_leftovers(Path(OUT))
    HISTORY.mark()
    avoid_two_faults_of_snakemake()
    CALLS.worker = worker.start()
    if (index := Path(OUT, "index.json")).exists():  # or else its rule makes it
        Index(**INPUTS.index(OUTPUTS.left_out)).write(index)


def avoid_two_faults_of_snakemake():
    """The only use of its insides. No option avoids either, and no result depends on this."""
    with suppress(AttributeError):
        # A job that --until names releases none that wait for it, so a run in which blocks wait
        # for room would stop halfway. The graph is already pruned by now.
        workflow.dag.untilrules.clear()
        workflow.dag.untilfiles.clear()
    with suppress(AttributeError):
        # Under any limit on jobs a second, each job that ends leaves a timer running: after 90
        # jobs they took a fifth of a core. The default limit never binds here.
        limit = workflow.scheduler.job_rate_limiter
        if (limit.max_jobs, limit.timespan) == (100, 1):
            workflow.scheduler.job_rate_limiter = None


onstart:
    start_study()


onerror:
    housekeeping.end_with_errors(Path(OUT))
