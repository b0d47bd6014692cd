"""What Snakemake has no words for. Every use of its insides is in this file."""

from snakemake.dag import DAG
from snakemake.scheduling.job_scheduler import JobScheduler


def only_orders(rule_name):
    """Jobs that take this rule's output wait for it, and are otherwise judged without it.

    `ancient()` is not enough. When a job must run, Snakemake 9.27 assumes that all below it will
    too and does not look at their settings; then it leaves out those behind an ancient file. They
    would keep their old results without a word.
    """
    plain = DAG.update_needrun

    async def update_needrun(dag, *args, **kwargs):
        hidden = {job: dag.depending.pop(job, {}) for job in dag.jobs if job.rule.name == rule_name}
        await plain(dag, *args, **kwargs)
        dag.depending.update({job: waiting for job, waiting in hidden.items() if waiting})

    DAG.update_needrun = update_needrun


def hold(dag, job, *, until):
    """Once it is settled which jobs run, keep one back until another has finished."""
    dag.depending[until][job] = set()
    dag._n_until_ready[job] += 1
    dag.ready_jobs.discard(job)
    # --until has pruned the graph by now, and would only keep its jobs from releasing others.
    dag.untilrules.clear()
    dag.untilfiles.clear()


def before_jobs(prepare):
    """Call `prepare(dag)` as a real run starts. Unlike `onstart`, no other Snakefile replaces it."""
    plain = JobScheduler.schedule

    def schedule(scheduler):
        real = workflow.is_main_process and not (workflow.dryrun or workflow.touch)
        if real and scheduler.workflow is workflow:
            prepare(workflow.dag)
        return plain(scheduler)

    JobScheduler.schedule = schedule


def stop_idle_timers():
    """Lift the default limit of 100 jobs a second, which never binds here.

    While a limit is set, Snakemake 9.27 starts a one-second timer for each job that ends and never
    stops it. After 90 jobs the timers took a fifth of a core.
    """
    limiter = workflow.scheduler.job_rate_limiter
    if limiter is not None and (limiter.max_jobs, limiter.timespan) == (100, 1):
        workflow.scheduler.job_rate_limiter = None


def resume_after_kills():
    """Turn on --rerun-incomplete and --nolock, also where no profile of ours is in reach."""
    plain = workflow.execute

    def execute(*args, **kwargs):  # the settings arrive after the Snakefile is read
        workflow.dag_settings.force_incomplete = True
        workflow.execution_settings.lock = False
        return plain(*args, **kwargs)

    workflow.execute = execute
