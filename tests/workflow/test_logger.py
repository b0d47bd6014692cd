"""What `--logger grammetry` makes of Snakemake's events."""

import logging

from snakemake_interface_logger_plugins.common import LogEvent

from snakemake_logger_plugin_grammetry import LogHandler


def test_the_time_left_follows_each_rule_s_jobs_and_waits_for_a_model(capsys):
    handler = LogHandler(None, None)

    def send(event, created=0, **fields):
        record = {"event": event, "created": created, "levelno": logging.INFO} | fields
        handler.handle(logging.makeLogRecord(record))

    def job(rule, start, end, threads):
        send(LogEvent.JOB_INFO, start, jobid=start, rule_name=rule, threads=threads)
        send(LogEvent.JOB_FINISHED, end, job_id=start)

    stats = {"tag_words": 1, "extract_activations": 5, "claims": 240, "total": 246}
    send(LogEvent.RUN_INFO, stats=stats)
    send(LogEvent.RESOURCES_INFO, cores=4)
    job("tag_words", 100, 120, 1)
    job("extract_activations", 120, 300, 2)  # four more, two at a time, and a minute of small jobs
    job("claims", 300, 301, 1)  # too soon after the last line
    send(None, msg="Select jobs to execute...")
    send(LogEvent.ERROR, msg="Cannot use config.yaml", levelno=logging.ERROR)
    assert capsys.readouterr().err.splitlines()[1:] == [
        "1 of 246 steps done",
        "2 of 246 steps done, about 7 min to go",
        "Cannot use config.yaml",
    ]
