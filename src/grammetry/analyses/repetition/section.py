"""Grammar or repetition, in the report."""

from collections import defaultdict
from collections.abc import Iterator

from grammetry.analyses.claims import is_aside
from grammetry.analyses.repetition.differences import CLOUDS, DIFFERENCES
from grammetry.analyses.reporting import Results, interval, laid_out, strong
from grammetry.typeset import ShownTable

_SENTENCES = {
    ("holds",): "They {}.",
    ("holds", "inconclusive"): "{way} they {}, but the other way leaves that unclear.",
    ("does not hold",): "They do not {}.",
    ("does not hold", "holds"): "The two ways of removing it disagree on whether they {}.",
    ("does not hold", "inconclusive"): "Neither way shows that they {}.",
    ("inconclusive",): "It is unclear whether they {}.",
}
"""By the verdicts that the designs gave."""
_WAYS = {"once_each": "With each word taken once", "pooled": "In clouds pooled across texts"}


def answer(results: Results) -> Iterator[str]:
    if "repetition" in results.tables and not is_aside(results.study):
        yield from findings(results)


def findings(results: Results) -> Iterator[str]:
    """For each trained model, what the designs agree on."""
    table = results.tables["repetition"].query("cloud != 'as_many' and verdict != 'not run'")
    table = table[table["model"].isin(results.trained)]
    for (corpus, model), rows in table.groupby(["corpus", "model"], sort=False):
        found: dict[tuple[str, ...], dict[str, list[str]]] = defaultdict(dict)
        for name, own in rows.groupby("difference", sort=False):
            verdicts = tuple(sorted(set(own["verdict"])))
            clouds = own.loc[own["verdict"] == "holds", "cloud"]
            way = _WAYS[clouds.iloc[0]] if verdicts == ("holds", "inconclusive") else ""
            found[verdicts].setdefault(way, []).append(DIFFERENCES[name].wording)
        where = f" on {corpus}" if len(results.study.curves.corpora) > 1 else ""
        sentences = [
            strong(f"Function words in {results.titles[model]}{where}, with repetition removed.")
        ]
        for verdicts, sentence in _SENTENCES.items():
            joint = ", and " if verdicts[0] == "holds" else ", or "
            for way, differences in found[verdicts].items():
                sentences.append(sentence.format(joint.join(differences), way=way))
        yield " ".join(sentences)


def ratio_table(results: Results) -> ShownTable:
    table = results.tables["repetition"]
    clouds = [name for name in CLOUDS if name in set(table["cloud"])]
    cells = {
        (row.difference, row.corpus, row.model, row.cloud): ": ".join(
            filter(None, [interval(row.ratio, row.low, row.high, ".2f"), row.verdict])
        )
        for row in table.itertuples()
    }
    rows = [
        [
            *(f"{difference.title}: {difference.threshold}", corpus, title),
            *(cells.get((name, corpus, model, cloud)) for cloud in clouds),
        ]
        for name, difference in DIFFERENCES.items()
        for corpus in results.study.curves.corpora
        for model, title in results.titles.items()
    ]
    caption = (
        "Function words' value divided by content words', with its 95% interval. A difference "
        "holds if the whole interval meets the threshold. If it holds only for words at random, it "
        "is repetition. If it also holds with the words shuffled, it comes from the kind of word "
        "and needs no word order. If it also holds in an untrained model, it needs no training."
    )
    header = ["Difference", "Corpus", "Model", *(CLOUDS[name] for name in clouds)]
    return laid_out(table, header, rows, caption)


def methods(results: Results) -> Iterator[str]:
    if "repetition" in results.tables:
        yield (
            "To remove repetition, we measured each document again with one occurrence of each "
            "lower-cased form, beside a random draw of as many words."
        )
