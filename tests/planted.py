"""Curves and states with a known answer, for the claims and their controls."""

from dataclasses import replace
from types import SimpleNamespace
from unittest import mock

import numpy as np
import pandas as pd

import grammetry
from grammetry.analyses.claims.cases import CorpusUsed
from grammetry.analyses.claims.evidence import NULL_MODELS, Evidence
from grammetry.analyses.claims.scorecard import CLAIMS, scorecard
from grammetry.analyses.controls.neighbours import Neighbours
from grammetry.analyses.values import document_values
from grammetry.config.paper import MODELS
from grammetry.config.study import Classes
from grammetry.geometry.result import Measured

CLASSES = Classes()


def by_class(function, content, propn=None):
    """A curve for every tag. PROPN follows the content tags unless it has its own."""
    curves = dict.fromkeys(CLASSES.content, content) | dict.fromkeys(CLASSES.function, function)
    return curves | {"PROPN": content if propn is None else propn}


def bumps(depth, *layers, width=1.0):
    """A curve over states 0 to L with a peak at each of the layers."""
    state = np.arange(depth + 1)
    return 8 + sum(3 * np.exp(-0.5 * ((state - layer) / width) ** 2) for layer in layers)


def per_document(documents=12, noise=0.002, seed=0, **columns):
    """A per-document table: each measure's curves by group, with relative noise."""
    random = np.random.default_rng(seed)
    first = next(iter(columns.values()))
    states = range(len(next(iter(first.values()))))
    axes = {"document": range(documents), "group": list(first), "layer": states}
    table = pd.MultiIndex.from_product(axes.values(), names=axes).to_frame(index=False)
    for name, curves in columns.items():
        values = np.tile(np.concatenate([curves[group] for group in first]), documents)
        table[name] = values * (1 + noise * random.standard_normal(len(table)))
    return long(table)


def long(table):
    """A table with a column for each measure, as the per-document table has them."""
    return table.melt(["document", "group", "layer"], var_name="measure")


def predictions(accuracy, probe="default", documents=200):
    """Topic predictions in which each group is right as often as its curve says."""
    table = per_document(documents, noise=0, accuracy=accuracy).drop(columns="measure")
    correct = (table.document + 0.5) / documents < table.pop("value")
    return table.assign(probe=probe, correct=correct)


def differences(task, split="random", half_width=0.005, **means):
    """Paired rows of a classification table, such as shuffled=0.2 or gain=0.03."""
    features = [name if name == "gain" else f"gain_over_{name}" for name in means]
    mean = np.array(list(means.values()))
    figures = {"mean": mean, "low": mean - half_width, "high": mean + half_width}
    keys = {"task": task, "propn": "no", "split": split, "metric": "accuracy", "n_documents": 12}
    return pd.DataFrame(keys | {"features": features} | figures)


def evidence(kind, cid=None, to_first=None, to_last=None, documents=12, noise=0.002, **fields):
    """Evidence from planted curves, for a model of the paper or an `encoder` or `decoder`."""
    tables = []
    if cid is not None:
        tables.append(per_document(documents, noise, cid=cid).query("layer > 0"))
    if to_first or to_last:
        cii = {"to_first": to_first or to_last, "to_last": to_last or to_first}
        tables.append(per_document(documents, noise, seed=1, **cii))
    if tables:
        fields["values"] = pd.concat(tables, ignore_index=True)
    curves = CorpusUsed(fields.pop("corpus", "planted"), fields.pop("paper_corpus", False))
    return Evidence(
        family="encoder" if kind in ("encoder", "modernbert", "bigbird") else "decoder",
        paper_model=kind if kind in MODELS else None,
        classes=CLASSES,
        sources={"curves": curves, **fields.pop("sources", {})},
        **{"model": kind} | fields,
    )


def judged(claim, case, **controls):
    """A claim's row of the scorecard, and its controls' rows by name."""
    nulls = {name: controls.pop(name) for name in NULL_MODELS if name in controls}
    own = [each for each in CLAIMS if each.id == claim]
    with mock.patch("grammetry.analyses.claims.scorecard.CLAIMS", own):  # the rest would be unread
        card = scorecard([replace(case, controls=controls, nulls=nulls)], seed=0)
    (row,) = card.claims[card.claims.claim == claim].itertuples()
    return row, card.survival[card.survival.claim == claim].set_index("control")


def planted_words(random, function, content):
    """Shuffled words, given each class's number of word types of each count."""
    rows = []
    for tags, types in ((CLASSES.function, function), (CLASSES.content, content)):
        counts = [count for count, n in types.items() for _ in range(n)]
        for index, count in enumerate(counts):
            tag = tags[index % len(tags)]
            rows += [(f"{tag.lower()}{index}", tag)] * count
    words = pd.DataFrame(rows, columns=["form", "upos"])
    return words.iloc[random.permutation(len(words))].reset_index(drop=True)


def planted_document(number, depth=6):
    """A document whose function words repeat more than its content words.

    Each form has a random vector, and each word drifts from it layer by layer.
    """
    random = np.random.default_rng(number)
    words = planted_words(random, {1: 30, 2: 6, 4: 6, 8: 6}, {1: 92, 2: 8, 4: 4, 8: 1})
    form, forms = pd.factorize(words.form)
    steps = 0.2 * random.standard_normal((depth + 1, len(words), 8))
    steps[0] = random.standard_normal((len(forms), 8))[form]
    states = steps.cumsum(axis=0).astype(np.float32)
    return Measured(number, words, grammetry.measure(states, forms=words.form))


def plain_values(documents):
    """The per-document table of the plain analysis."""
    return pd.concat(document_values(d, {"upos": lambda words: words.upos}) for d in documents)


def neighbour_tables(documents, groups):
    sums = Neighbours(groups)
    for document in documents:
        sums.add(document)
    return SimpleNamespace(**sums.tables())
