"""Runs a command, and turns what goes wrong into one message and an exit code."""

import logging
import sys
from collections.abc import Sequence

from grammetry.cli.arguments import parser
from grammetry.errors import InputError, check_system
from grammetry.progress import log


def main(arguments: Sequence[str] | None = None) -> int:
    options = vars(parser().parse_args(arguments))
    terminal, level = logging.StreamHandler(sys.stderr), log.level
    log.addHandler(terminal)
    log.setLevel(logging.INFO)
    try:
        check_system()
        _run(options.pop("command"), options)
    except (InputError, OSError) as error:
        log.error("Error: %s", error)
        return 1
    except KeyboardInterrupt:
        log.error("Interrupted.")
        return 130
    finally:
        log.removeHandler(terminal)
        log.setLevel(level)
    return 0


def _run(command: str, options: dict) -> None:
    """A command is imported only to run it, so that help and usage errors come at once."""
    if command == "init":
        from grammetry.cli.init import init

        init(**options)
    elif command == "clean":
        from grammetry.cli.clean import clean

        clean(**options)
    else:
        from grammetry.cli.measure import Arguments, measure

        measure(Arguments(**options))
