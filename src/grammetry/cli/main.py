"""The commands, their arguments and help. What goes wrong becomes one message and an exit code."""

import logging
import sys
from argparse import (
    Action,
    ArgumentParser,
    ArgumentTypeError,
    Namespace,
    RawDescriptionHelpFormatter,
)
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from grammetry import __version__
from grammetry.errors import InputError, check_system
from grammetry.progress import log

_EXIT_CODES = """\
exit codes:
  0 done, 1 unusable input or a file that cannot be written, 2 wrong arguments, 130 interrupted"""

_INIT = """\
Write a small study into DIR: a Snakefile, a commented config.yaml and Snakemake
profiles. Run it there with `snakemake --cores N`. No file is ever overwritten."""

_CLEAN = """\
A study keeps the words, states and geometry of texts, models and settings that
have since left its config, so that going back to them costs nothing. This lists
what the config of its last run does not use. To remove every trace of a person,
take their texts and metadata out, run the study, and clean it with --delete."""

_REPORT = """\
Build a study's report from the folder tables/ alone, as for a recorded study
such as results/reference. It needs no model, corpus or network, and the report
holds no text of the corpus."""

_PREVIEW = """\
Show what would be measured, in seconds and with no model: each corpus's
speakers and their shares of the words, its documents and their lengths, what is
left out and why, and the start of a few texts as they will be read.

examples:
  grammetry preview .                  the study in this folder
  grammetry preview studies/gum.yaml   a study, by its config
  grammetry preview transcripts/ --unless "speaker=Dana Reyes"
"""

_MEASURE = """\
Measure cID and cII over a model's layers for a few files, with no study.
Writes cid.csv, cii.csv, correlations.csv, curves.png, curves.pdf, and
documents.csv, which has each document's own values beside its metadata.

A text or Word file is one document; so are one speaker's turns in a transcript,
each row of a table and each document of a treebank. The curves are means over
the documents. They depend on a document's length, so compare like with like:
the paper takes 1,000 to 1,500 words.

examples:
  grammetry measure essay.txt letter.txt --model answerdotai/ModernBERT-base
  grammetry measure tr.conllu --model FacebookAI/xlm-roberta-base --windows
  grammetry measure interviews.xlsx --id-column participant --join \\
      --where speaker=PAR --model answerdotai/ModernBERT-base"""


def parser() -> ArgumentParser:
    top = ArgumentParser(
        prog="grammetry",
        description="The geometry of words across a transformer's layers, by grammatical role.",
        epilog=_EXIT_CODES,
        formatter_class=RawDescriptionHelpFormatter,
    )
    top.add_argument("--version", action="version", version=f"grammetry {__version__}")
    commands = top.add_subparsers(dest="command", required=True, title="commands")

    def command(name: str, summary: str, description: str) -> ArgumentParser:
        return commands.add_parser(
            name,
            help=summary,
            description=description,
            epilog=_EXIT_CODES,
            formatter_class=RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )

    add = command("init", "start a study in a folder", _INIT).add_argument
    add("folder", metavar="DIR", type=Path, help="the study's folder, made if need be")
    add("--compare", action="store_true", help="ask whether groups of your own documents differ")
    preview = command("preview", "show what would be measured, with no model", _PREVIEW)
    _add_reading(preview, "a study's folder or config file, or what `grammetry measure` takes")
    _add_measure(command("measure", "cID and cII of a few files, with no study", _MEASURE))
    clean = command("clean", "list or delete work that a study no longer uses", _CLEAN)
    clean.add_argument("folder", metavar="DIR", type=Path, help="its results, such as results/demo")
    clean.add_argument("--delete", action="store_true", help="delete what is listed")
    report = command("report", "build a study's report from its tables", _REPORT)
    report.add_argument("folder", metavar="DIR", type=Path, help="the folder that holds tables/")
    report.add_argument("--out", metavar="FILE", type=Path, help="default: DIR/report.html")
    report.add_argument("--force", action="store_true", help="replace a file that is already there")
    return top


def _condition(argument: str) -> tuple[str, str]:
    name, equals, value = argument.partition("=")
    if not equals:
        raise ArgumentTypeError("write it as speaker=PAR")
    return name.strip(), value.strip()


class _Gather(Action):
    """Gathers the values that a repeated NAME=VALUE option gives each name."""

    def __call__(self, parser: Any, namespace: Any, values: Any, option_string: Any = None) -> None:
        name, value = values
        so_far = getattr(namespace, self.dest) or {}
        setattr(namespace, self.dest, so_far | {name: (*so_far.get(name, ()), value)})


def _add_reading(command: ArgumentParser, files: str) -> None:
    add = command.add_argument_group("text").add_argument
    add("files", metavar="FILE", type=Path, nargs="+", help=files)
    add("--text-column", metavar="NAME", help="a table's column of text (default: text)")
    add("--id-column", metavar="NAME", help="a table's column of ids (default: id)")
    add("--sheet", metavar="NAME", help="a workbook's sheet (default: the one with the columns)")
    add(
        "--where",
        metavar="NAME=VALUE",
        type=_condition,
        action="append",
        help="keep only the rows or turns with this value, as in speaker=PAR; may be repeated",
    )
    add(
        "--unless",
        metavar="NAME=VALUE",
        type=_condition,
        action=_Gather,
        help="leave out the rows or turns with this value, as in speaker=INT; may be repeated",
    )
    add(
        "--plain-text",
        action="store_true",
        help="measure each text whole, even if it looks like a transcript of several speakers",
    )
    add("--join", action="store_true", help="make the rows of one id one document")
    add("--metadata", metavar="FILE", help="a table of ids and any columns, for documents.csv")
    add("--encoding", metavar="NAME", help="such as cp1251 (default: told from the file)")


def _add_measure(measure: ArgumentParser) -> None:
    _add_reading(
        measure,
        "text, Word, WebVTT, SRT, TextGrid, ELAN, CHAT, Excel, CSV, TSV, JSON Lines, Parquet, "
        "CoNLL-U, or a folder",
    )
    add = measure.add_argument_group("words").add_argument
    add(
        "--tagger",
        metavar="NAME",
        help="a spaCy pipeline's name or folder, or gold for a treebank's own tags "
        "(default: gold for CoNLL-U, and en_core_web_sm for the rest)",
    )
    add(
        "--grouping",
        metavar="NAME",
        default="upos",
        help="what groups the words: upos (default), class, deprel, head_direction, form, pieces, "
        "shared, feats.NAME, misc.NAME or file:PATH",
    )

    add = measure.add_argument_group("model").add_argument
    add("--model", metavar="ID", required=True, help="a Hugging Face model id, or a folder")
    add("--revision", metavar="REV", default="main", help="a commit, branch or tag (default: main)")
    add(
        "--windows",
        action="store_true",
        help="read a document that is over the model's context in overlapping windows; in a "
        "model with learnt positions this lowers the early layers' cID",
    )
    add("--allow-pickle", action="store_true", help="accept weights published only as a pickle")
    add(
        "--device",
        choices=("auto", "cpu", "cuda"),
        default="auto",
        help="auto, the default, takes a GPU if there is one",
    )

    add = measure.add_argument_group("method").add_argument
    metrics = ("euclidean", "cosine")
    add("--metric", choices=metrics, help="the distance for both cID and cII")
    add("--cii-metric", choices=metrics, help="for cII alone (default: cID Euclidean, cII cosine)")
    add("--pooling", choices=("mean", "first", "last"), help="of a word's pieces (default: mean)")
    add("--points", choices=("words", "pieces", "sentences"), help="of the cloud (default: words)")
    add(
        "--tags",
        metavar="A,B",
        type=lambda listed: [tag.strip() for tag in listed.split(",")],
        help="keep only these tags or classes in the cloud, as in content,PROPN",
    )
    add("--repeats", choices=("all", "once"), help="once keeps one occurrence of each form")
    add(
        "--no-final-norm",
        dest="final_norm",
        action="store_false",
        help="take the last state before the model's final norm",
    )

    add = measure.add_argument_group("results").add_argument
    add(
        "--out",
        metavar="DIR",
        type=Path,
        default=Path("measured"),
        help="the folder for the results (default: measured)",
    )
    add("--force", action="store_true", help="replace results that are already there")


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
    elif command == "preview":
        from grammetry.cli.preview import preview

        preview(Namespace(**options))
    elif command == "clean":
        from grammetry.cli.clean import clean

        clean(**options)
    elif command == "report":
        from grammetry.cli.report import report

        report(**options)
    else:
        from grammetry.cli.measure import measure

        measure(Namespace(**options))
