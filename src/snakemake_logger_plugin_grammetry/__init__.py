"""`snakemake --logger grammetry`: progress and faults on the terminal, and the rest in the log.

Snakemake finds a logger by the name of its package, which is why this one stands beside grammetry.
"""

import logging
import sys
from collections import Counter, defaultdict
from statistics import fmean
from typing import Any

from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent

EVERY_SECONDS = 15
_MODEL_RULES = ("extract_activations", "stream_geometry")
_SMALL_JOB_SECONDS = 1


class LogHandler(LogHandlerBase):
    writes_to_stream = has_filter = has_formatter = True
    writes_to_file = needs_rulegraph = False

    def __post_init__(self) -> None:
        self._left: Counter[str] = Counter()
        self._running: dict[int, Any] = {}
        self._took: dict[str, list[float]] = defaultdict(list)
        """By rule, each finished job's seconds times its threads."""
        self._total, self._cores, self._said = 0, 1, 0.0

    def emit(self, record: Any) -> None:
        match getattr(record, "event", None):
            case LogEvent.RUN_INFO:
                self._left = Counter(record.stats)
                self._total = self._left.pop("total")
                _say(f"{self._total} steps to do. Snakemake's full output goes to .snakemake/log/.")
            case LogEvent.RESOURCES_INFO:
                self._cores = getattr(record, "nodes", getattr(record, "cores", self._cores))
            case LogEvent.JOB_INFO:
                self._running[record.jobid] = record
            case LogEvent.JOB_FINISHED if record.job_id in self._running:
                self._finish(self._running.pop(record.job_id), record.created)
            case LogEvent.JOB_ERROR:
                _say(f"The step {record.rule_name} failed. Its log is {', '.join(record.log)}.")
            case _ if "-m grammetry.pipeline" in record.getMessage():
                pass  # the whole command of a job that failed, which has itself said why
            case _ if record.levelno >= logging.WARNING:
                _say(record.getMessage())

    def _finish(self, job: Any, now: float) -> None:
        self._left[job.rule_name] -= 1
        self._took[job.rule_name].append((now - job.created) * job.threads)
        if job.rule_name == "figure1":
            _say(f"Figure 1 is drawn: {job.output[-1]}")
        if now - self._said >= EVERY_SECONDS and (left := self._left.total()) > 1:
            _say(f"{self._total - left} of {self._total} steps done{self._time_left()}")
            self._said = now

    def _time_left(self) -> str:
        """From what each rule's jobs have taken so far. Models take most, so one must have run."""
        if any(self._left[rule] and not self._took[rule] for rule in _MODEL_RULES):
            return ""
        work = (n * fmean(self._took[r] or [_SMALL_JOB_SECONDS]) for r, n in self._left.items())
        minutes = round(sum(work) / self._cores / 60)
        return f", about {minutes} min to go" if minutes else ", under a minute to go"


def _say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)
