"""What geometry adds to cheap features, in telling the group or number of units not seen before."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.stats import t as student
from sklearn.impute import SimpleImputer
from sklearn.linear_model import RidgeCV
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold, StratifiedGroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from grammetry.analyses.compare.inference import Design
from grammetry.geometry.result import Floats, Ints

FOLDS, REPEATS = 5, 5
PENALTIES = np.logspace(-1, 3, 9)


def prediction(design: Design, surface: Floats, geometry: Floats, seed: int) -> pd.DataFrame:
    """The rows of prediction.csv. The features have a row for each document.

    The design's covariates count among the surface features.
    """
    cheap = np.column_stack([surface, design.covariates])
    rows, features = design.averaged(np.column_stack([cheap, geometry]))
    usable = rows.usable(np.ones(len(features), bool))
    rows, features = rows.of(usable), features[usable]
    is_cheap = np.arange(features.shape[1]) < cheap.shape[1]
    sets = {"surface": is_cheap, "geometry": ~is_cheap, "both": np.ones_like(is_cheap)}
    scores = pd.DataFrame(_scores(rows, features, sets, *fold) for fold in folds(rows, seed))
    scores["gain"] = scores["both"] - scores["surface"]
    # Folds share most of their training units, so their scores vary less than new studies' would.
    # Nadeau and Bengio (2003) allow for that by the ratio of tested to trained units.
    count, n_units = scores.count(), len(np.unique(rows.unit))
    error = scores.std() * np.sqrt(1 / count + 1 / (FOLDS - 1))
    margin = error * student.ppf(0.975, np.minimum(count, n_units) - 1)
    value, bounded = scores.mean(), scores.columns != "gain"
    columns = {
        "metric": "auc" if rows.n_groups else "r2",
        "value": value,
        "low": (value - margin).clip(lower=np.where(bounded & bool(rows.n_groups), 0, -np.inf)),
        "high": (value + margin).clip(upper=np.where(bounded, 1, np.inf)),
        "n_units": n_units,
    }
    return pd.DataFrame(columns).reset_index(names="features")


def folds(rows: Design, seed: int) -> Iterator[tuple[Ints, Ints]]:
    """The rows to learn from and those to test on. No unit is in both."""
    kind = StratifiedGroupKFold if rows.n_groups else GroupKFold
    for state in np.random.SeedSequence(seed).generate_state(REPEATS):
        yield from kind(FOLDS, shuffle=True, random_state=state).split(rows.by, rows.by, rows.unit)


def _scores(
    rows: Design, features: Floats, sets: dict[str, np.ndarray], train: Ints, test: Ints
) -> dict[str, float]:
    """Each set's score in one fold. Gaps, scales and the penalty are learnt from `train` alone."""
    prepare = make_pipeline(SimpleImputer(keep_empty_features=True), StandardScaler())
    seen, new = prepare.fit_transform(features[train]), prepare.transform(features[test])
    truth = 1.0 * (rows.by[:, None] == np.arange(rows.n_groups)) if rows.n_groups else rows.by
    scores = {}
    for name, columns in sets.items():
        told = RidgeCV(PENALTIES).fit(seen[:, columns], truth[train]).predict(new[:, columns])
        if rows.n_groups:
            scores[name] = _auc(truth[test], told)
        else:  # against all rows' variance, since a fold may hold a single unit
            scores[name] = 1 - np.mean((truth[test] - told) ** 2) / truth.var()
    return scores


def _auc(truth: Floats, told: Floats) -> float:
    """The mean over the groups in a fold, each against the rest. Of two, one says it all."""
    groups = np.flatnonzero(np.ptp(truth, axis=0))[truth.shape[1] == 2 :]
    areas = [roc_auc_score(truth[:, group], told[:, group]) for group in groups]
    return float(np.mean(areas)) if areas else np.nan
