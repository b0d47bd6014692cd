"""The topic probe in the report."""

from collections.abc import Iterable, Iterator, Mapping

import pandas as pd

from grammetry.analyses.reporting import Results, paper_table
from grammetry.analyses.topics import paper_corpora
from grammetry.analyses.topics.labels import label_tables
from grammetry.typeset import ShownTable


def probed(results: Results) -> bool:
    """Whether the topic probe ran."""
    return bool(results.study.topics.corpora) and "encoder" in results.families


def absent(results: Results) -> dict[str, str]:
    if results.study.topics.corpora:
        return {}
    return {"topics": "The study has no topic corpus, so Figures 2 and 3 and Table 2 are absent."}


def methods(results: Results) -> Iterator[str]:
    if probed(results):
        sources = results.tables["label_counts"].groupby("corpus", sort=False)["source"].first()
        labels = "; ".join(f"{corpus}: {source}" for corpus, source in sources.items())
        yield (
            "At each layer of each encoder, a logistic regression over five folds predicted the "
            f"topic of {results.sample('topics')} from the mean vector of a group of words "
            f"({labels})."
        )
        fits = results.tables["topic_probe"].query("metric == 'accuracy'")
        if stopped := int(fits["n_unconverged"].sum()):
            yield f"Of its fits, {stopped:,} stopped before they converged."
        if results.study.extraction.windows:
            yield "The probe read a document over the context in overlapping windows."


def curves(results: Results) -> Iterator[pd.DataFrame]:
    """The probe's accuracy, which some verdicts rest on."""
    probes = {
        "topic_probe": ("accuracy", ""),
        "controls/topic_probe": ("accuracy.standardised", " (with a standardised probe)"),
    }
    for name, (measure, how) in probes.items():
        if name in results.tables:
            rows = results.tables[name].query("metric == 'accuracy'")
            tags = rows["group"].isin(results.study.classes.tags)
            rows = rows.assign(grouping=tags.map({True: "upos", False: "class"}), se=rows["sd"])
            yield rows.assign(measure=measure, title=f"Topic accuracy{how}", spread="sd")


def table2(results: Results) -> Iterable[ShownTable]:
    """One for each corpus."""
    counts, paper = results.tables["label_counts"], paper_table("specialties")
    return label_tables(counts, paper, paper_corpora(results.study)).values()


def without_text(tables: Mapping[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    """Topic labels come from the corpus, so they are numbered instead."""
    if (counts := tables.get("label_counts")) is None:
        return {}
    numbers = counts.groupby("corpus").cumcount() + 1
    return {"label_counts": counts.assign(label=[f"Label {n}" for n in numbers])}
