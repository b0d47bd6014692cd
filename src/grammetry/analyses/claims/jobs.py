"""Jobs that judge the paper's claims."""

from pathlib import Path
from typing import Any

import pandas as pd

from grammetry.analyses.claims.cases import Case
from grammetry.analyses.claims.evidence import Controls, Evidence, Source
from grammetry.analyses.claims.page import scorecard_page
from grammetry.analyses.claims.scorecard import scorecard, sensitivity
from grammetry.analyses.controls.repetition import CONTROLLED
from grammetry.analyses.values import read_values
from grammetry.atomic import atomic
from grammetry.config.classes import Classes
from grammetry.config.load import MAIN
from grammetry.store.records import ModelRecord
from grammetry.tables import concat, read_csv, write_csv


def score(
    claims: Path, survival: Path, page: Path, cases: list[Case], classes: Classes, seed: int
) -> None:
    card = scorecard(((_evidence(c, classes), _controls(c, classes)) for c in cases), seed=seed)
    write_csv(card.claims, claims)
    write_csv(card.survival, survival)
    with atomic(page) as scratch:
        scratch.write_text(scorecard_page(card), encoding="utf-8")


def compare(table: Path, claims: list[Path], variants: list[str]) -> None:
    tables = dict(zip(variants, map(read_csv, claims), strict=True))
    write_csv(sensitivity(tables, baseline=MAIN), table)


def _evidence(case: Case, classes: Classes) -> Evidence:
    more: dict[str, Any] = {}
    if case.role:
        scores = concat(map(read_csv, case.role.files))
        more |= {
            "classification": scores,
            "role_source": Source(case.role.corpus, case.role.paper_corpus),
        }
        more |= {"role_documents": int(scores["n_documents"].min())}
    if case.topic:
        predictions = concat(map(pd.read_parquet, case.topic.files))
        more |= {
            "topic": predictions,
            "topic_source": Source(case.topic.corpus, case.topic.paper_corpus),
        }
    return Evidence(
        corpus=case.curves.corpus,
        paper_corpus=case.curves.paper_corpus,
        model=case.model,
        family=ModelRecord.read(case.record).family,
        paper_model=case.paper_model,
        classes=classes,
        values=read_values(case.curves.files[0], grouping=["upos"], measure=CONTROLLED),
        **more,
    )


def _controls(case: Case, classes: Classes) -> Controls:
    nulls: dict[str, Any] = {kind: _evidence(null, classes) for kind, null in case.nulls.items()}
    tables: dict[str, Any] = {}
    if case.controls:
        tables = {
            "matched": read_values(case.controls / "values.parquet", control=["count_matched"]),
            "barred": read_values(case.controls / "values.parquet", control=["barred"]),
            "shares": read_csv(case.controls / "band_shares.csv"),
            "permuted": pd.read_parquet(case.controls / "permuted.parquet"),
        }
    return Controls(**tables, **nulls)
