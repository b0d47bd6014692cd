"""Whether a word's ID among other people's words deserves to be a measure for short samples.

This rule was committed before the trial ran, and is not to be changed. A pilot on the children and
on 120 of the articles was known when it was written, so only GUM and the fixed reference are new.

The measure
    A word's distances r(1) to r(20) are the Euclidean ones to its 20 nearest in a reference of
    4,000 words, none of which is its own unit's. An excerpt's ID at a layer is 1 over the mean of
    ln(r(20) / r(j)), over its words and j < 20. Its value is the mean over layers 1 to 6 of MiniLM.
    The reference `own` is drawn from the corpus's other units. The reference `fixed` is the first
    excerpt of each of 40 articles of the built-in corpus `news`.

The data
    The first two excerpts of 100 words, marks included, of every document that has two: the
    recordings of UD_English-CHILDES (a unit is a child), the advanced articles of OneStopEnglish,
    and the documents of GUM. cID is that of all the words of the same excerpts. Intervals are the
    middle 95% of 2,000 resamples of whole units.

The rule
    The measure is shipped with a reference that meets all of 1 to 4, and with `fixed` if both do.

    1. It is clearly more reliable than cID. Reliability is the ICC of a document's two excerpts.
       On at least two of the three corpora it is higher than cID's by 0.10 or more, with an
       interval of that gain above zero. On no corpus is it lower than cID's, since we would tell
       everyone with short samples to prefer it.
    2. It is free of repetition. On every corpus, the correlation of the documents' values with
       their type-token ratios lies within 0.3 of zero, so that repetition accounts for under a
       tenth of their variance, and its interval lies within 0.5 of zero.
    3. Random labels give few findings. Our test of a primary outcome says yes at the level of 5% in
       at most 7% of 1,000 studies, which is three standard errors above 5%. The studies are 20
       against 20 and 8 against 40 units, of the articles and of GUM, and a slope on ages that are
       shuffled within each child.
    4. The shared reference gives few findings. Random labels cannot show this fault, since they
       are independent of the reference too. So the articles are halved by topic, along the first
       principal component of their mean vectors at the last state, and the topics are compared at
       20 against 20, 8 against 40 and 40 against 8 articles, drawn with replacement. For each
       design `own` is drawn twice more, from that many articles of each topic. `fixed` is drawn
       twice more in all, from other news. What the topics truly differ by is first taken away: it
       is their mean difference under the three references that favour neither (for `own`, the
       whole corpus's and the two of 20 against 20). What is left comes from the draw of the
       reference and the sizes of the groups. In each design at most 7% of 1,000 studies say yes.

    Three things are shown and not judged: the correlation with the type-token ratio over single
    excerpts, reliability within GUM's genres, and how often the topics differ as they stand.
"""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

import grammetry
from grammetry.analyses.compare.inference import Design, estimate
from grammetry.analyses.compare.reliability import reliability
from grammetry.analyses.resampling import Resampled, corrected
from grammetry.config.entries import Corpus, ReadingOptions
from grammetry.config.load import catalog
from grammetry.corpus.document import Document
from grammetry.corpus.excerpts import Excerpting, cheap_features, cut_excerpts
from grammetry.corpus.fetch import fetch_corpus
from grammetry.corpus.given import read_files
from grammetry.engine.words import PASS_A_TAGGER, tag_documents, tagger_for
from grammetry.models.opening import open_model
from grammetry.models.vectors import Settings

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
WORDS, NEAREST, REFERENCE = 100, 20, 4000
RESAMPLES, STUDIES = 2000, 1000
MEASURES = ["cid", "own", "fixed"]
SIZES = [(20, 20), (8, 40), (40, 8)]


@dataclass(frozen=True)
class Excerpts:
    table: pd.DataFrame
    """A row for each excerpt: its document, unit, type-token ratio and metadata."""
    states: list[np.ndarray]
    """For each excerpt, (layers from 1, words, width)."""


def embedded(documents: list[Document], unit: str | None = None, each: int = 2) -> Excerpts:
    """The first excerpts of every document that has `each` of them."""
    documents = [d if d.words is not None else replace(d, text=d.text[:2000]) for d in documents]
    rows, states = [], []
    tagged = tag_documents(documents, tagger_for(documents, "auto", PASS_A_TAGGER))
    with open_model(MODEL, settings=Settings(), device="cpu") as extractor:
        for document, words in tagged:
            if len(words) < each * WORDS:
                continue
            excerpts, _ = cut_excerpts([(document, words)], Excerpting(WORDS, True, each), Path())
            about = {"document": document.id, "unit": document.metadata.get(unit, document.id)}
            for excerpt, its_words in excerpts:
                states.append(extractor(excerpt.text, its_words).array[1:].copy())
                features = cheap_features(its_words, True)
                rows.append({**document.metadata, **about, **features, "text": excerpt.text})
    return Excerpts(pd.DataFrame(rows), states)


def plain_id(words: np.ndarray, reference: np.ndarray) -> float:
    """The measure as the rule states it, in float64."""
    ids = []
    for of_words, of_reference in zip(words, reference, strict=True):
        r = np.sort(cdist(of_words, of_reference), axis=1)[:, :NEAREST]
        ids.append(1 / np.log(r[:, -1:] / r[:, :-1]).mean())
    return float(np.mean(ids))


def reference_ids(excerpts: Excerpts, pool: np.ndarray, owner: np.ndarray) -> np.ndarray:
    """Each excerpt's ID among the first 4,000 words of the pool that are not its own unit's."""
    squares, found = np.einsum("lwd,lwd->lw", pool, pool), []
    for words, unit in zip(excerpts.states, excerpts.table["unit"], strict=True):
        others = np.flatnonzero(owner != unit)[:REFERENCE]
        assert len(others) == REFERENCE
        end, ids = others[-1] + 1, []
        barred = np.where(owner[:end] == unit, np.inf, squares[:, :end])
        for layer, vectors in enumerate(words):
            far = (-2 * vectors) @ pool[layer, :end].T
            far += barred[layer]
            far.partition(NEAREST - 1, axis=1)
            log_r = np.log(far[:, :NEAREST] + (vectors**2).sum(axis=1)[:, None], dtype=float) / 2
            ids.append(1 / (log_r[:, -1:] - log_r[:, :-1]).mean())
        found.append(np.mean(ids))
        if len(found) == 1:
            np.testing.assert_allclose(found[0], plain_id(words, pool[:, others]), rtol=1e-4)
    assert np.isfinite(found).all()
    return np.array(found)


def drawn(
    excerpts: Excerpts, units: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Some units' words in a random order, and the unit of each."""
    rows = excerpts.table["unit"][excerpts.table["unit"].isin(units)]
    states = [excerpts.states[row] for row in rows.index]
    owner = rows.to_numpy(str).repeat([each.shape[1] for each in states])
    order = rng.permutation(len(owner))[: 2 * REFERENCE]
    return np.concatenate(states, axis=1).take(order, axis=1), owner[order]


def fixed_references(rng: np.random.Generator) -> tuple[list[np.ndarray], set[str]]:
    """Three references from different news articles, and the texts that they hold."""
    with TemporaryDirectory() as scratch:
        folder = Path(scratch) / "news"
        fetch_corpus(Corpus.model_validate(catalog()["corpora"]["news"]).source, folder)
        articles = read_files([folder], ReadingOptions(id_column="article_id"))
    news = embedded([articles[row] for row in rng.permutation(len(articles))[:150]], each=1)
    whole = news.table[[each.shape[1] == WORDS for each in news.states]].drop_duplicates("text")
    thirds = whole.index[: 3 * REFERENCE // WORDS].to_numpy().reshape(3, -1)
    pools = [np.concatenate([news.states[row] for row in rows], axis=1) for rows in thirds]
    return pools, set(whole["text"])


def measured(
    excerpts: Excerpts, fixed: list[np.ndarray], rng: np.random.Generator, topics: bool
) -> pd.DataFrame:
    """A column for each measure and, with `topics`, for each further reference of point 4."""
    table, nobody = excerpts.table.drop(columns="text"), np.full(REFERENCE, "")
    table["cid"] = [
        grammetry.measure(each, threads=1).cid("all")["cid"].mean(skipna=False)
        for each in excerpts.states
    ]
    table["own"] = reference_ids(excerpts, *drawn(excerpts, table["unit"].unique(), rng))
    table["fixed"] = reference_ids(excerpts, fixed[0], nobody)
    if not topics:
        return table
    last = pd.DataFrame([each[-1].mean(axis=0) for each in excerpts.states])
    centred = last.groupby(table["unit"]).mean() - last.mean()
    along = centred @ np.linalg.svd(centred, full_matrices=False)[2][0]
    table["topic"] = table["unit"].map(along > along.median()).astype(int)
    of_topic = table.groupby("topic")["unit"].unique()
    for draw in (1, 2):
        table[f"fixed {draw}"] = reference_ids(excerpts, fixed[draw], nobody)
        for sizes in SIZES:
            units = [rng.permutation(of_topic[topic])[:size] for topic, size in enumerate(sizes)]
            pool = drawn(excerpts, np.concatenate(units), rng)
            table[f"own {sizes} {draw}"] = reference_ids(excerpts, *pool)
    return table


def resampled(table: pd.DataFrame, rng: np.random.Generator) -> dict[str, np.ndarray]:
    """Each column as (excerpts, samples), padded with NaN. Sample 0 is the corpus itself."""
    units = list(table.groupby("unit").indices.values())
    draws = [range(len(units)), *rng.integers(len(units), size=(RESAMPLES, len(units)))]
    samples = [np.concatenate([units[unit] for unit in draw]) for draw in draws]
    rows = np.full((max(map(len, samples)), len(samples)), -1)
    for column, sample in enumerate(samples):
        rows[: len(sample), column] = sample
    return {name: np.append(table[name], np.nan)[rows] for name in [*MEASURES, "ttr"]}


def icc(excerpts: np.ndarray) -> np.ndarray:
    """Rows 0 and 1 are of one document, rows 2 and 3 of the next, and so on."""
    document = np.arange(len(excerpts)) // 2
    return reliability(pd.DataFrame(excerpts), document, document, WORDS)["icc"].to_numpy()


def correlation(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    return pd.DataFrame(one).corrwith(pd.DataFrame(other)).to_numpy()


def of_documents(excerpts: np.ndarray) -> np.ndarray:
    return (excerpts[::2] + excerpts[1::2]) / 2


def with_intervals(name: str, table: pd.DataFrame, rng: np.random.Generator) -> Iterator[dict]:
    """The figures of points 1 and 2, and two of those that are only shown."""
    columns = resampled(table, rng)
    iccs = {measure: icc(columns[measure]) for measure in MEASURES}
    figures = {}
    for measure in MEASURES:
        values, ttr = columns[measure], columns["ttr"]
        figures["ICC", measure] = iccs[measure]
        if measure != "cid":
            figures["gain", measure] = iccs[measure] - iccs["cid"]
        figures["r with TTR", measure] = correlation(of_documents(values), of_documents(ttr))
        figures["r with TTR, of excerpts", measure] = correlation(values, ttr)
    if name == "gum":
        genres = table[MEASURES].groupby(table["genre"]).transform("mean")
        columns = resampled(table.assign(**(table[MEASURES] - genres)), rng)
        figures |= {("ICC within genres", each): icc(columns[each]) for each in MEASURES}
    for (figure, measure), found in figures.items():
        low, high = np.quantile(found[1:], [0.025, 0.975])
        about = {"figure": figure, "case": name, "measure": measure}
        yield about | {"value": found[0], "low": low, "high": high}


def says_yes(design: Design, values: np.ndarray, rng: np.random.Generator) -> list[bool]:
    """For each column, what a comparison would say if that were its primary outcome."""
    columns, observed, by_chance = estimate(design, values, 0, rng, 199)
    assert np.isfinite(columns["p"]).all()
    alone = (
        Resampled(observed[[each]], by_chance[..., [each]], np.array([True]))
        for each in range(values.shape[1])
    )
    return [
        max(p, corrected([one])[0][0]) <= 0.05 for p, one in zip(columns["p"], alone, strict=True)
    ]


def two_groups(sizes: tuple[int, int]) -> Design:
    by = np.repeat([0.0, 1.0], sizes)
    return Design(np.arange(len(by)), by, 2, np.empty((len(by), 0)))


def shares(figure: str, case: str, measures: list[str], said: list) -> Iterator[dict]:
    for measure, share in pd.Series(np.mean(said, axis=0)).groupby(measures).mean().items():
        yield {"figure": figure, "case": case, "measure": measure, "value": share}


def random_labels(name: str, table: pd.DataFrame, rng: np.random.Generator) -> Iterator[dict]:
    """The figures of point 3."""
    values = of_documents(table[MEASURES].to_numpy())
    if name == "childes":
        child, age = pd.factorize(table["unit"][::2])[0], table["age"][::2].astype(float)
        design = Design(child, age.to_numpy(), 0, np.empty((len(age), 0)), within=True)
        ages = (age.groupby(child).transform(rng.permutation).to_numpy() for _ in range(STUDIES))
        said = [says_yes(replace(design, by=each), values, rng) for each in ages]
        yield from shares("yes, random labels", "childes, slope", MEASURES, said)
        return
    for sizes in SIZES[:2]:
        studies = (rng.choice(values, sum(sizes), replace=False) for _ in range(STUDIES))
        said = [says_yes(two_groups(sizes), each, rng) for each in studies]
        yield from shares("yes, random labels", f"{name} {sizes}", MEASURES, said)


def by_topic(table: pd.DataFrame, rng: np.random.Generator) -> Iterator[dict]:
    """The figures of point 4. Each further reference has half the weight of its design's share."""
    articles = table.groupby("unit").mean(numeric_only=True)
    topic = articles["topic"]
    fair = {
        "own": ["own", "own (20, 20) 1", "own (20, 20) 2"],
        "fixed": ["fixed", "fixed 1", "fixed 2"],
    }
    truth = {
        kind: articles[names].mean(axis=1).groupby(topic).transform("mean")
        for kind, names in fair.items()
    }
    kinds = ["own", "own", "fixed", "fixed"]
    for sizes in SIZES:
        names = [f"own {sizes} 1", f"own {sizes} 2", "fixed 1", "fixed 2"]
        left = [articles[name] - truth[kind] for name, kind in zip(names, kinds, strict=True)]
        values = np.column_stack([*left, articles[[*names, "cid"]]])
        said = []
        for _ in range(STUDIES):
            groups = [rng.choice(values[topic == side], size) for side, size in enumerate(sizes)]
            said.append(says_yes(two_groups(sizes), np.concatenate(groups), rng))
        judged, as_they_stand = np.split(np.array(said), [len(kinds)], axis=1)
        yield from shares("yes, shared reference", str(sizes), kinds, judged)
        yield from shares("yes, topics as they stand", str(sizes), [*kinds, "cid"], as_they_stand)


def verdict(figures: pd.DataFrame) -> dict[str, bool]:
    """Whether one reference's figures meet each point of the rule."""
    of = dict(list(figures.groupby("figure")))
    gain, r = of["gain"], of["r with TTR"]
    clear = (gain["value"] >= 0.1) & (gain["low"] > 0)
    return {
        "1 reliability": clear.sum() >= 2 and (gain["value"] >= 0).all(),
        "2 repetition": (r[["value", "low", "high"]].abs() <= [0.3, 0.5, 0.5]).all(axis=None),
        "3 random labels": (of["yes, random labels"]["value"] <= 0.07).all(),
        "4 shared reference": (of["yes, shared reference"]["value"] <= 0.07).all(),
    }


def report(values: pd.DataFrame) -> None:
    rng, rows = np.random.default_rng(1), []
    for name, table in values.groupby("corpus"):
        table = table.reset_index(drop=True)
        counts = table["document"].nunique(), table["unit"].nunique(), table["cid"].isna().sum()
        print("{}: {} documents, {} units, {} excerpts without cID".format(name, *counts))
        rows += [*with_intervals(name, table, rng), *random_labels(name, table, rng)]
        rows += by_topic(table, rng) if name == "onestop" else []
    figures = pd.DataFrame(rows).sort_values(["figure", "case"], kind="stable")
    print(figures.round(3).to_string(index=False, na_rep=""))
    print(pd.DataFrame({k: verdict(figures[figures["measure"] == k]) for k in MEASURES[1:]}))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("childes", type=Path, help="utterances.csv, as in studies/childes.yaml")
    parser.add_argument("onestop", type=Path, help="the folder of the advanced articles")
    parser.add_argument("gum", type=Path, help="the folder of GUM's documents, as CoNLL-U")
    parser.add_argument("kept", type=Path, help="a Parquet file in which the values are kept")
    given = parser.parse_args()
    if not given.kept.exists():
        rng, tables = np.random.default_rng(0), []
        fixed, news = fixed_references(rng)
        children = ReadingOptions(
            id_column=("child", "age"), where={"role": "Target_Child"}, join=True
        )
        for name, reading, unit in [
            ("childes", children, "child"),
            ("onestop", ReadingOptions(), None),
            ("gum", ReadingOptions(name_pattern="GUM_(?P<genre>[a-z]+)_.+"), None),
        ]:
            excerpts = embedded(read_files([getattr(given, name)], reading), unit)
            assert excerpts.table["text"].is_unique and news.isdisjoint(excerpts.table["text"])
            tables.append(measured(excerpts, fixed, rng, name == "onestop").assign(corpus=name))
        pd.concat(tables).to_parquet(given.kept)
    report(pd.read_parquet(given.kept))


if __name__ == "__main__":
    main()
