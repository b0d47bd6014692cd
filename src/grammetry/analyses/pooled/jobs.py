"""Jobs that choose the words of the pooled clouds, and measure the clouds."""

from pathlib import Path

import pandas as pd

from grammetry.analyses.pooled.curves import resampled_curves, with_intervals
from grammetry.config.plan import Plan, Run
from grammetry.engine.pooled import pair_forms, reserve
from grammetry.errors import InputError
from grammetry.geometry.measure import measure
from grammetry.geometry.result import Geometry, Ints
from grammetry.pipeline.model import StudyModel
from grammetry.pipeline.pooled import PooledVectors
from grammetry.store.formats import DocumentReader
from grammetry.tables import concat, keyed, write_csv, write_parquet


def choose(chosen: Path, matching: Path, words: Path, plan: Plan, sample: str) -> None:
    """Each model gets the same forms, and occurrences from the documents that it reads."""
    corpus, study = plan.samples[sample].corpus, plan.study
    limits = {run.model: plan.limit(run) for run in plan.runs_of("curves", corpus)}
    every = DocumentReader(words, "words").read_all(["document", "word", "form", "upos"])
    fewest = min(filter(None, limits.values()), default=None)
    try:
        pairs = pair_forms(dict([*every.groupby("document")]), study.classes, study.pooled, fewest)
    except InputError as error:
        raise InputError(f"pooled, for the corpus {corpus}: {error}") from None
    tables = []
    for model, limit in limits.items():
        read = pairs.words[pairs.words["document"] < limit] if limit else pairs.words
        tables.append(reserve(read, study.pooled, study.seed).assign(model=model))
    write_parquet(concat(tables), chosen)
    write_csv(pd.DataFrame([{"corpus": corpus} | pairs.matching]), matching)


def measure_clouds(
    resampled: Path, curves: Path, keys_files: list[Path], plan: Plan, run: Run, threads: int
) -> None:
    study = plan.study
    with StudyModel.of(plan, run, {}, threads) as model:  # which names the cache, and is not loaded
        words, states = PooledVectors(model, plan, run).read(keys_files)
    how = study.method.model_dump(include={"metric", "cii_metric", "alpha", "first_state"})

    def measure_rows(rows: Ints) -> Geometry:
        return measure([state[rows] for state in states], threads=threads, **how)

    table = resampled_curves(words, measure_rows, study.pooled, study.seed)
    write_parquet(table, resampled)
    corpus = plan.samples[run.sample].corpus
    write_csv(keyed(with_intervals(table), corpus=corpus, model=run.model), curves)
