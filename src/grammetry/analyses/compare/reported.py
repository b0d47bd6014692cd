"""A finished study's comparisons, as the report's section and its methods read them."""

import pandas as pd

from grammetry.analyses.compare.shown import completed, like
from grammetry.analyses.compare.wording import Answer
from grammetry.analyses.reporting import (
    Results,
    number,
)


def answers(results: Results) -> dict[tuple[str, str], Answer]:
    """By corpus and model. A null model comes within the answer of the model that it controls."""
    settings, entries, tables = results.study.compare, results.study.define.models, results.tables
    tests = completed(tables["comparison"], tables["comparison_curves"])
    parts = dict(iter(tests.groupby(["corpus", "model"], sort=False)))
    return {
        (str(corpus), str(model)): Answer(
            tests=rows,
            curves=like(tables["comparison_curves"], rows.iloc[0], ["corpus", "model"]),
            reliability=own_rows(tables.get("reliability"), rows),
            prediction=own_rows(tables.get("prediction"), rows),
            flow=own_rows(tables.get("comparison_flow"), rows),
            settings=settings,
            title=model_title(results, str(corpus), str(model)),
            nulls={
                str(entries[name].control): parts[corpus, name]
                for name in results.titles
                if entries[name].control and entries[name].like == model and (corpus, name) in parts
            },
        )
        for (corpus, model), rows in parts.items()
        if model in results.trained
    }


def own_rows(table: pd.DataFrame | None, tests: pd.DataFrame) -> pd.DataFrame | None:
    """A table's rows about the corpus and the model of these tests."""
    if table is None:
        return None
    return like(table, tests.iloc[0], [name for name in ("corpus", "model") if name in table])


def model_title(results: Results, corpus: str, model: str) -> str:
    several = results.tables["comparison"]["corpus"].nunique() > 1
    return results.titles[model] + f" on {corpus}" * several


def by_corpus(results: Results) -> dict[str, Answer]:
    """One answer of each corpus, for what is the same in all models."""
    return {corpus: each for (corpus, _), each in answers(results).items()}


def excerpt_words(results: Results) -> int:
    """The words in every excerpt."""
    rows = results.tables["excerpts"]
    return int((rows["words"] - rows["words_dropped"]).sum() // rows["excerpts"].sum())


def used_documents(results: Results) -> tuple[pd.DataFrame, str]:
    """The documents that were tested. Version 0.1 recorded only which were measured."""
    rows = results.tables["excerpts"]
    if "reason" in rows:
        return rows[rows["reason"] == "tested"], "tested"
    return rows[rows["excerpts"] > 0], "measured"


def share_dropped(documents: pd.DataFrame) -> str:
    return number(documents["words_dropped"].sum() / documents["words"].sum(), ".0%")
