"""Small studies of planted values, whose tables the jobs' own functions make."""

from dataclasses import replace
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
import pandas as pd
import reports

from grammetry.analyses.compare import jobs
from grammetry.analyses.series import jobs as series_jobs
from grammetry.analyses.values import COLUMNS, mean_over_documents
from grammetry.corpus.excerpts import Excerpted, write_excerpted
from grammetry.tables import read_csv

WORDS, EXCERPTS = 100, 3
GROUPS = {"all": "all", "content": "class", "function": "class", "NOUN": "upos", "VERB": "upos"}
CELLS = pd.DataFrame(
    [
        (measure, grouping, group, layer)
        for measure in ("cid", "to_first")
        for group, grouping in GROUPS.items()
        for layer in range(measure == "cid", 7)
    ],
    columns=["measure", "grouping", "group", "layer"],
)
_ANSWER = {
    "table": "comparison",
    "curves": "comparison_curves",
    "reliability": "reliability",
    "prediction": "prediction",
    "flow": "comparison_flow",
    "units": "comparison_points",
    "unit_values": "comparison_values",
}


def long_table(shifts, own, seed, group="VERB"):
    """Each document's cID of one group is shifted. `own` is what its speaker adds to all values."""
    rows = pd.DataFrame({"document": range(len(shifts)), "shift": shifts, "own": own})
    rows = rows.merge(CELLS, how="cross")
    noise = np.random.default_rng(seed).normal(0, 0.6, len(rows))
    planted = (rows["measure"] == "cid") & (rows["group"] == group)
    value = 8 + rows["layer"] / 2 + rows["own"] + rows["shift"] * planted + noise
    rows = rows.assign(value=value, model="", corpus="c", n=WORDS, se=0.0, missing="")
    return rows[list(COLUMNS)].astype(COLUMNS)


def documents(people):
    """`people` has a row for each document: its metadata, `shift`, and a `fate` if it is lost."""
    random = np.random.default_rng(1)
    for number, row in enumerate(people.to_dict("records")):
        fate = row.pop("fate", "")
        metadata = {key: str(value) for key, value in row.items() if key != "shift"}
        name = f"secret{number}"
        if fate:
            short = fate == "too_short"
            lost, digest = ("", name) if short else (fate, "")
            yield Excerpted(name, metadata, 40 * short, 0, None, WORDS, digest, lost=lost)
            continue
        ttr, mattr, length = random.normal([0.6, 0.8, 4], 0.03).tolist()
        features = {"ttr": ttr, "mattr": mattr, "word_length": length}
        words = WORDS * EXCERPTS + int(random.integers(WORDS))
        yield Excerpted(
            *(name, metadata, words, EXCERPTS),
            **features | {"length": WORDS, "digest": name, "features": [features] * EXCERPTS},
        )


def excerpt_values(people, seed=0, strength=1):
    """The long table of the excerpts, whose `id` and `excerpt` say whose each is."""
    measured = people[people.get("fate", pd.Series("", people.index)) == ""]
    speaker = pd.factorize(measured["speaker"])[0]
    own = np.random.default_rng(2).normal(0, 0.4, len(measured))[speaker]
    shifts = strength * measured["shift"].to_numpy()
    rows = long_table(shifts.repeat(EXCERPTS), own.repeat(EXCERPTS), seed)
    place, excerpt = np.divmod(rows["document"].to_numpy(), EXCERPTS)
    return rows.assign(id=[f"secret{n}" for n in measured.index[place]], excerpt=excerpt)


def comparison(folder, people, null=None, **compare):
    """`null` is the share of the effect that a model of shuffled words has, if there is one."""
    models = {"m": {"id": "/private/model", "title": "Planted"}}
    if null is not None:
        models["shuffled"] = {"id": "/private/model", "like": "m", "control": "shuffled_words"}
    results = reports.results(
        models=list(models),
        curves={"corpora": []},
        compare={"corpora": ["c"], "unit": "speaker", "words": WORDS} | compare,
        define={"models": models, "corpora": {"c": {"path": "/private/c", "tagger": "gold"}}},
    )
    settings, excerpted = results.study.compare, folder / "excerpted.json"
    write_excerpted(excerpted, list(documents(people)))
    values = {model: {"c": folder / f"{model}.parquet"} for model in models}
    for seed, (model, strength) in enumerate(zip(models, (1, null), strict=False)):
        excerpt_values(people, seed, strength)[list(COLUMNS)].to_parquet(values[model]["c"])
    (folder / "left_out.csv").write_text("id,reason,repeats\n")
    names = [*_ANSWER.values(), "excerpts", "comparison_notes"]
    paths = {name: folder / f"{name}.csv" for name in names}
    jobs.check(
        table=paths["excerpts"],
        notes=paths["comparison_notes"],
        untested=folder / "untested.csv",
        excerpted=[excerpted],
        left_out=[folder / "left_out.csv"],
        settings=settings,
        measures=[],
        groups=None,
    )
    outputs = {key: paths[name] for key, name in _ANSWER.items()}
    jobs.answer([excerpted], values, settings, dict.fromkeys(list(models)[1:], "m"), 0, **outputs)
    tables = {name: read_csv(path) for name, path in paths.items()}
    accounting = results.tables["accounting"].head(1).assign(selection="compare")
    return replace(results, tables=tables | {"accounting": accounting})


def groups(shifts, size=12, lost=()):
    """So many speakers of each group, with one document each. `lost` adds (group, fate) pairs."""
    rows = [(group, shift, "") for group, shift in shifts.items() for _ in range(size)]
    people = pd.DataFrame(
        rows + [(group, 0, fate) for group, fate in lost], columns=["group", "shift", "fate"]
    )
    return people.assign(
        speaker=[f"secret speaker {n}" for n in people.index], age=20 + people.index * 7 % 31
    )


def series(folder, shifts, n_documents=14):
    """A model for each shift of the cID of content words. Equal shifts give equal models."""
    names = [f"step{n}" for n in range(len(shifts))]
    results = reports.results(
        models=names, series={"models": {name: n for n, name in enumerate(names)}}
    )
    own, members, curves = np.random.default_rng(0).normal(0, 2, n_documents), {}, []
    for name, shift in zip(names, shifts, strict=True):
        rows = long_table([shift] * n_documents, own, shifts.index(shift), "content")
        rows.to_parquet(path := folder / f"{name}.parquet")
        members[name] = series_jobs.Member(folder / "record.json", {"c": path})
        curves.append(mean_over_documents([rows], list(CELLS)).assign(corpus="c", model=name))
    with patch.object(series_jobs.ModelRecord, "read", return_value=SimpleNamespace(layers=6)):
        series_jobs.compare(folder / "series.csv", results.study.series, members, 0)
    tables = {"series": read_csv(folder / "series.csv"), "curves": pd.concat(curves)}
    tables["accounting"] = results.tables["accounting"].assign(count=n_documents)
    return replace(results, tables=results.tables | tables)


def _paired():
    """Fourteen speakers at two visits, of whom two lack the second."""
    people = groups({"0": 0, "1": -1.2}, 14).rename(columns={"group": "visit"})
    people["speaker"] = [f"secret speaker {n % 14}" for n in people.index]
    people.loc[[26, 27], "fate"] = ["too_short", "no_text"]
    return people


def _ageing():
    people = groups({"all": 0}, 24, lost=[("all", "too_short")])
    return people.assign(shift=people["age"] * 0.08)


_LOST = [("a - b", "too_short"), ("a - b", "no_text"), ("control", "empty"), ("", "no_text")]
_VERBS = {"measure": "cid", "group": "VERB"}
TWO = groups({"control": 0, "a - b": 1.5}, lost=_LOST)
STUDIES = {
    "two": lambda folder: comparison(
        folder, TWO, by="group", reference="control", covariates=["age"]
    ),
    "three": lambda folder: comparison(
        folder, groups({"A1": 0, "B1": 0, "C1": 1.5}), by="group", primary=_VERBS
    ),
    "slope": lambda folder: comparison(folder, _ageing(), null=1, by="age", primary=_VERBS),
    "paired": lambda folder: comparison(
        folder, _paired(), null=0, by="visit", reference="0", primary=_VERBS
    ),
    "series": lambda folder: series(folder, [0, 0.5, 1, 1]),
}
