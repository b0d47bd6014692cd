"""Runs one job: `python -m grammetry.pipeline LOG`, with the call as JSON on standard input."""

import sys

from grammetry.pipeline.job import run_job

sys.exit(run_job(sys.argv[1], sys.stdin.read()))
