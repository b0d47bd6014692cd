"""The job that writes report.html."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from grammetry.analyses.reporting import Example, Results
from grammetry.atomic import write_text
from grammetry.report.page import report_page, summary_text
from grammetry.store.formats import DocumentReader
from grammetry.store.geometry import MeasuredSample
from grammetry.tables import read_csv

SHORTEST, LONGEST = 100, 2000
"""A sample document's length in words: enough for local ID, and few enough to read."""


def choose_document(lengths: Mapping[int, int]) -> int:
    """The first document of a convenient length, or else the one that is nearest to it."""
    return min(sorted(lengths), key=lambda n: max(SHORTEST - lengths[n], lengths[n] - LONGEST, 0))


@dataclass(frozen=True)
class SampleFiles:
    """The files of one corpus of the curves."""

    corpus: str
    documents: Path
    words: Path
    geometry: dict[str, list[Path]]
    """By model."""


def write(
    page: Path,
    summary: Path,
    provenance: Path,
    tables: list[Path],
    figures: list[Path],
    names: list[str],
    samples: list[SampleFiles],
    text: bool | None,
) -> None:
    """`names` are those of the `tables`."""
    results = Results(
        provenance=json.loads(provenance.read_bytes()),
        tables=dict(zip(names, map(read_csv, tables), strict=True)),
        figures={path.stem: path for path in figures},
        examples=[example for sample in samples for example in _examples(sample)],
        treeless=[sample.corpus for sample in samples if not _has_trees(sample)],
    )
    write_text(page, report_page(results, text=text))
    write_text(summary, f"{summary_text(results, text=text)}\n\nThe report is {page}\n")


def _examples(sample: SampleFiles) -> Iterator[Example]:
    """One document, as each model measured it. It is the same for all that measured it."""
    documents = DocumentReader(sample.documents, "documents")
    lengths = documents.read_all(["document", "n_words"]).set_index("document")["n_words"]
    for model, files in sample.geometry.items():
        measured = MeasuredSample(sample.words, files)
        usable = [n for n, note in measured.notes.items() if "too_few_words" not in note]
        if usable:
            number = choose_document({n: lengths[n] for n in usable})
            id_, text = documents.read(number).loc[0, ["id", "text"]]
            yield Example(
                corpus=sample.corpus, model=model, id=id_, text=text, measured=measured[number]
            )


def _has_trees(sample: SampleFiles) -> bool:
    return bool((DocumentReader(sample.words, "words").read_all(["head"])["head"] >= 0).any())
