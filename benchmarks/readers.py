"""The readers' times and refusals: `PYTHONPATH=tests python benchmarks/readers.py`.

An invented interview of 500 turns, about an hour of talk, is read in each form, and then one of
ten and one of a hundred times that length. Files past the limits are then read in a process whose
memory is capped.
"""

import gzip
import multiprocessing
import resource
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import interviews
import prose
from tabulate import tabulate

from grammetry.config.entries import ReadingOptions
from grammetry.config.limits import MAX_TURNS
from grammetry.corpus.source import Source
from grammetry.errors import InputError

SIZES = (500, 5_000, 50_000)
CAP = 2**30  # bytes, besides what the process holds once it has imported the library
NAMES = ("zoom.vtt", "whisperx.srt", "typed.txt", "otter.txt", "teams.docx", "table.docx")
FORMS = {name: interviews.FORMS[name] for name in (*NAMES, "short.TextGrid", "elan.eaf")} | {
    "a.cha": interviews.lines("*{who}:\t{said}\n", "@Begin\n"),
    "prose.txt": interviews.lines("{said}\n"),
    "prose.docx": lambda turns: interviews.word("".join(interviews.paragraph(t) for _, t in turns)),
}


def read(file: Path) -> int:
    """The number of words that would be measured."""
    reading = ReadingOptions(where={} if file.stem == "prose" else {"speaker": "PAR"})
    return sum(len(document.text.split()) for document, _ in Source(file, reading))


def growth(folder: Path) -> None:
    turns = [(("INT", "PAR")[n % 2], prose.text(n, 1)) for n in range(SIZES[-1])]
    rows = []
    for name, write in FORMS.items():
        row: list[object] = [name]
        for size in SIZES:
            file, times = interviews.save(folder / name, write(turns[:size])), []
            spoken = turns[:size] if file.stem == "prose" else turns[1:size:2]
            for _ in range(1 if size == SIZES[-1] else 3):
                start = time.process_time()
                assert read(file) == sum(len(text.split()) for _, text in spoken)
                times.append(time.process_time() - start)
            row.append(min(times) / size * 1e6)
        rows.append(row)
    print("Microseconds of CPU time for a turn or paragraph. Linear growth keeps a row level.")
    print(tabulate(rows, ["file", *(f"{size:,} turns" for size in SIZES)], floatfmt=".0f"))


def read_capped(file: Path) -> None:
    pages = int(Path("/proc/self/statm").read_text().split()[0])
    limit = pages * resource.getpagesize() + CAP
    resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
    start = time.process_time()
    try:
        outcome = f"read {read(file):,} words"
    except InputError as error:
        outcome = "refused: over " + str(error).partition(" over ")[2].partition(". ")[0]
    print(f"{file.name:16} {time.process_time() - start:4.1f} s  {outcome}", flush=True)


def refusals(folder: Path) -> None:
    many = 2 * MAX_TURNS
    files = {
        "paragraphs.docx": interviews.word("<w:p/>" * 15_000_000),
        "prose.docx": interviews.word(interviews.paragraph("The boy fell.") * 160_000),
        "turns.txt": "INT: So?\nPAR: Yes.\n" * 1_000_000,
        "cues.vtt": "WEBVTT\n\n" + "00:00.000 --> 00:01.000\nPAR: Yes.\n\n" * many,
        "utterances.cha": "*PAR:\tyes .\n" * many,
        "tiers.TextGrid": '0\n1\n"yes"\n' * many,
        "tiers.eaf": "<ANNOTATION></ANNOTATION>" * many,
        "2 GB.vtt.gz": gzip.compress(b"WEBVTT " * 150_000) * 2000,
    }
    print(f"\nWith {CAP / 2**30:.0f} GiB of memory to spare:")
    for name, content in files.items():
        file = interviews.save(folder / name, content)
        process = multiprocessing.get_context("spawn").Process(target=read_capped, args=[file])
        process.start()
        process.join()
        assert process.exitcode == 0, name


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        growth(Path(scratch))
        refusals(Path(scratch))
