"""Runs one job: `python -m grammetry.pipeline LOG`, with the call as JSON on standard input."""

import json
import sys

from grammetry.pipeline.worker import hand_over

call = json.load(sys.stdin)
if (code := hand_over(sys.argv[1], call)) is None:
    from grammetry.pipeline.job import run_job

    code = run_job(sys.argv[1], call)
sys.exit(code)
