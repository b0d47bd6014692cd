"""Jobs that judge the paper's claims."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from grammetry.analyses.claims.cases import Case
from grammetry.analyses.claims.evidence import Evidence
from grammetry.analyses.claims.page import scorecard_page
from grammetry.analyses.claims.scorecard import OF_RANKS, scorecard, sensitivity
from grammetry.analyses.values import PAPER_MEASURES, read_values
from grammetry.atomic import write_text
from grammetry.config.load import CONTROL_CLOUDS, MAIN
from grammetry.config.study import Classes
from grammetry.store.records import ModelRecord
from grammetry.tables import concat, read_csv, write_csv


def score(
    claims: Path, survival: Path, page: Path, cases: list[Case], classes: Classes, seed: int
) -> None:
    card = scorecard((_evidence(case, classes) for case in cases), seed=seed)
    write_csv(card.claims, claims)
    write_csv(card.survival, survival)
    write_text(page, scorecard_page(card))


def compare(table: Path, claims: list[Path], variants: list[str]) -> None:
    tables = dict(zip(variants, map(read_csv, claims), strict=True))
    write_csv(sensitivity(tables, baseline=MAIN), table)


def score_other_form(
    table: Path, claims: Path, cases: list[Case], classes: Classes, seed: int
) -> None:
    """The claims about cII again, with a neighbour that must have another form."""

    def evidence(case: Case) -> Evidence:
        assert case.controls
        plain = _evidence(replace(case, controls=None, pooled=None, nulls={}), classes)
        ranks = read_values(case.controls / "values.parquet", control=["other_form"])
        return replace(plain, values=concat([plain.values.query("measure == 'cid'"), ranks]))

    found = scorecard(map(evidence, cases), seed=seed).claims
    tables = {MAIN: read_csv(claims), "other_form": found[found["claim"].isin(OF_RANKS)]}
    write_csv(sensitivity(tables, baseline=MAIN), table)


def _evidence(case: Case, classes: Classes) -> Evidence:
    controls = {"pooled": pd.read_parquet(case.pooled)} if case.pooled else {}
    if case.controls:
        for name in (*CONTROL_CLOUDS, "without_outliers"):
            controls[name] = read_values(case.controls / "values.parquet", control=[name])
    return Evidence(
        model=case.model,
        family=ModelRecord.read(case.record).family,
        paper_model=case.paper_model,
        classes=classes,
        sources=case.sources,
        values=read_values(case.values, grouping=["upos"], measure=PAPER_MEASURES),
        classification=concat(map(read_csv, case.scores)),
        topic=concat(map(pd.read_parquet, case.predictions)),
        controls=controls,
        nulls={name: _evidence(null, classes) for name, null in case.nulls.items()},
    )
