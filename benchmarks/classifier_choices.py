"""What the classifiers' open choices do to their distance from the paper's ModernBERT rows.

    python benchmarks/classifier_choices.py results/news

It refits the study's first draws with scikit-learn, without PROPN, and prints for each choice the
accuracy and F1 minus the paper's.
"""

import argparse
import warnings
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, f1_score
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from grammetry.analyses.role.words import look_up
from grammetry.config.study import Classes

PAPER = Path(__file__).parents[1] / "resources/paper/classification.csv"
KEY = ["task", "features", "metric"]


def scores(values: np.ndarray, target: pd.Series, *, scaled: bool, balanced: bool) -> dict:
    train, test, known, true = train_test_split(
        values, target, test_size=0.2, stratify=target, random_state=0
    )
    model = LogisticRegression(class_weight="balanced" if balanced else None)
    model = make_pipeline(StandardScaler(), model) if scaled else model
    found = model.fit(train, known).predict(test)
    average = "binary" if target.dtype == bool else "weighted"
    return {"accuracy": accuracy_score(true, found), "f1": f1_score(true, found, average=average)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", type=Path)
    parser.add_argument("--draws", type=int, default=3)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", ConvergenceWarning)  # scikit-learn's defaults are a choice too
    folder = arguments.study / "classifiers/main/news"
    gathered = pd.read_parquet(folder / "modernbert/features.parquet")
    drawn = pd.read_parquet(folder / "drawn.parquet").query("propn == 'no'")
    rows = []
    for draw, features in product(range(arguments.draws), ("id+ii", "ii", "id", "shuffled")):
        words = drawn[drawn.repetition == draw]
        values = np.nan_to_num(
            look_up([gathered], words).select(features, np.random.default_rng(0))
        )
        targets = {"binary": words.upos.isin(Classes().function), "pos": words.upos}
        for task, scaled, balanced in product(targets, (True, False), (False, True)):
            choice = ("standardised" if scaled else "raw") + (", balanced" if balanced else "")
            found = scores(values, targets[task], scaled=scaled, balanced=balanced)
            rows += [(task, features, metric, choice, value) for metric, value in found.items()]
    ours = pd.DataFrame(rows, columns=[*KEY, "choice", "value"]).pivot_table("value", KEY, "choice")
    paper = pd.read_csv(PAPER).query("model == 'modernbert' and propn == 'no'").set_index(KEY)
    print(ours.sub(paper["mean"][ours.index], axis=0).to_string(float_format="{:+.3f}".format))


if __name__ == "__main__":
    main()
