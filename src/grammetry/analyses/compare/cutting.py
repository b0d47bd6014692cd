"""The job that tags a comparison's documents, chooses one length, and cuts them into excerpts."""

from collections.abc import Iterator
from pathlib import Path

from grammetry.analyses.compare.design import excerpt_length
from grammetry.config.plan import Plan
from grammetry.corpus.excerpts import (
    Excerpted,
    Excerpting,
    cut_excerpts,
    uncut,
    without_excerpts,
    write_excerpted,
)
from grammetry.corpus.metadata import MetadataTable
from grammetry.corpus.selection import Selected
from grammetry.corpus.source import Source
from grammetry.pipeline.words import SampleReader


def cut(excerpted: list[Path], plan: Plan) -> None:
    """To choose the length, it reads the corpora twice. The cache then has their words."""
    settings, punctuation = plan.study.compare, plan.study.method.punctuation
    samples = {corpus: plan.sample("compare", corpus).name for corpus in settings.corpora}
    length = settings.words
    if length == "auto":
        whole = {
            corpus: [uncut(*each, punctuation) for each in SampleReader(plan, sample).tagged()]
            for corpus, sample in samples.items()
        }
        length = excerpt_length(whole, settings)
    for sample, path in zip(samples.values(), excerpted, strict=True):
        reader, how = (
            SampleReader(plan, sample),
            Excerpting(length, punctuation, settings.max_excerpts),
        )
        excerpts, account = cut_excerpts(reader.tagged(), how, reader.selected.path)
        write_excerpted(path, [*account, *without_text(reader.selected, {d.id for d in account})])
        reader.selected.left_out += without_excerpts(account)
        reader.selected.kept = sum(document.excerpts > 0 for document in account)
        reader.write(excerpts)


def without_text(selected: Selected, cut: set[str]) -> Iterator[Excerpted]:
    """The documents that never came to be cut, and the rows of the metadata with no document."""
    reading = selected.reading
    reasons = {each.id: each.reason for each in selected.left_out if each.id not in cut}
    table = reading.metadata
    roster = MetadataTable(Path(table).expanduser(), reading) if table else None
    known: dict[str, dict[str, str]] = {}
    for row, chosen in Source(selected.path, reading).rows() if reasons or roster else ():
        if roster and row.id:
            roster.describe(row)
        if row.id in reasons and (chosen or row.id not in known):
            known[row.id] = dict(row.metadata)
    for name, reason in reasons.items():
        lost = "empty" if reason == "text_withheld" else reason
        yield Excerpted(name, known.get(name, {}), 0, 0, None, lost=lost)
    for name, metadata in roster.unmatched() if roster else ():
        if name not in cut and name not in reasons:
            yield Excerpted(name, metadata, 0, 0, None, lost="no_text")
