"""The job that tags a comparison's documents, chooses one length, and cuts them into excerpts."""

from pathlib import Path

from grammetry.analyses.compare.design import excerpt_length
from grammetry.config.plan import Plan
from grammetry.corpus.excerpts import (
    Excerpting,
    cut_excerpts,
    uncut,
    without_excerpts,
    write_excerpted,
)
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
        write_excerpted(path, account)
        reader.selected.left_out += without_excerpts(account)
        reader.selected.kept = sum(document.excerpts > 0 for document in account)
        reader.write(excerpts)
