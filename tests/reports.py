"""Made-up results to build a report from, and a report's whole content to search."""

import base64
import gzip
import html
import re
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import planted
from PIL import Image

from grammetry.analyses.claims.scorecard import scorecard
from grammetry.analyses.reporting import Example, Results
from grammetry.cli.report import recorded
from grammetry.config.study import Study
from grammetry.geometry.result import DIRECTIONS, Geometry, Measured
from studies import ROOT

HOSTILE = ["</script><script>alert(1)</script>", "<img/src=x/onerror=alert(2)>", "=1+1", "<b>&amp;"]


def decoded(page):
    """The page's markup, then its embedded data, but for Plotly."""
    packed = re.findall(r'<script type="application/gzip"(?! id="plotly)[^>]*>([^<]*)<', page)
    assert packed
    data = [gzip.decompress(base64.b64decode(content)).decode() for content in packed]
    return "\n".join([html.unescape(re.sub(r"[A-Za-z0-9+/=]{200,}", "", page)), *data])


def example(corpus="c", model="m", n=120, depth=6, forms=("one", "two"), id="first"):
    """Random neighbours, ranks and local IDs, which compress worse than real ones."""
    random = np.random.default_rng(0)
    form = np.resize(np.array(forms, dtype=object), n)
    end = np.cumsum([len(word) + 1 for word in form]) - 1
    words = pd.DataFrame({"word": range(n), "form": form, "end": end, "head": -1, "deprel": ""})
    words = words.assign(start=end - words.form.str.len(), upos=np.resize(planted.CLASSES.tags, n))
    names = ["point", "k_a", "k_b", "neighbour", "barred_neighbour"]
    names += [f"rank_{direction}" for direction in DIRECTIONS]
    geometry = Geometry(
        layers=np.arange(depth + 1),
        tau=np.ones(depth + 1),
        local_id=random.uniform(2, 40, (depth + 1, n)),
        barred_to_first=random.uniform(0, 2, (depth + 1, n)),
        barred_to_last=random.uniform(0, 2, (depth + 1, n)),
        **{name: random.integers(1, n, (depth + 1, n)) for name in names},
    )
    measured = Measured(0, words, geometry)
    return Example(corpus=corpus, model=model, id=id, text=" ".join(form), measured=measured)


def recorded_news():
    """The recorded study of news, with an invented document that both its models have read."""
    forms = ["The", "cat", "saw", "the", "dog", "White", "House", "White", "Trump", "it’s"]
    forms += [f"w{n}" for n in range(295)]
    depths = {"modernbert": 22, "smollm2": 30}
    examples = [example("news", model, 900, depth, forms) for model, depth in depths.items()]
    return replace(recorded(ROOT / "results" / "reference"), examples=examples)


def figures(folder, *names, size=(300, 200)):
    """An image of noise for each name."""
    noise = np.random.default_rng(0).integers(0, 256, (*size[::-1], 3), dtype=np.uint8)
    for name in names:
        Image.fromarray(noise).save(folder / f"{name}.png", dpi=(200, 200), compress_level=0)
    return {name: folder / f"{name}.png" for name in names}


def results(family="encoder", models=("m",), corpora=("c",), groups=None, labels=(), **config):
    """A study in which function words peak first. `groups` gives those of further groupings."""
    groups = {"upos": planted.CLASSES.tags} | (groups or {})
    define = {
        "models": {name: {"id": "/private/model"} for name in models},
        "corpora": {name: {"path": "/private/corpus", "tagger": "gold"} for name in corpora},
    }
    settings = {
        "study": "made-up",
        "models": models,
        "curves": {"corpora": corpora, "groupings": list(groups)[1:]},
        "topics": {"corpora": corpora[:1] if labels else []},
        "controls": False,
        "define": define,
    }
    record = {"id": "/private/model", "revision": None, "checksums": {}, "family": family}
    provenance = {
        "finished": "2026-01-01T00:00+00:00",
        "versions": {"grammetry": "0"},
        "models": dict.fromkeys(models, record | {"layers": 6, "width": 8, "parameters": 1}),
        "taggers": [],
        "hardware": {"processor": "any", "cores": 1, "devices": ["cpu"]},
        "cost": {},
        "config": Study(**settings | config).model_dump(mode="json"),
    }
    tables = _curves(models, corpora, groups) | _claims(family, models, corpora)
    tables |= _counts(models, corpora, labels)
    return Results(provenance=provenance, tables=tables)


def _product(**levels):
    return pd.MultiIndex.from_product(levels.values(), names=list(levels)).to_frame(index=False)


def _curves(models, corpora, groups):
    rows = pd.concat(
        _product(corpus=corpora, model=models, grouping=[name], group=found, layer=range(7))
        for name, found in groups.items()
    )
    cid = rows.assign(mean=rows.layer + 0.5, se=0.25, n_documents=12)
    curves = [cid.assign(measure="to_first"), cid[cid.layer > 0].assign(measure="cid")]
    return {"curves": pd.concat(curves)}


@cache
def _card(family):
    cid = planted.by_class(planted.bumps(6, 2), planted.bumps(6, 5))
    return scorecard([planted.evidence(family, cid=cid)], seed=0)


def _claims(family, models, corpora):
    card = _card(family)
    runs = _product(corpus=corpora, model=models)
    return {
        name: table[table.model == family].drop(columns=list(runs)).merge(runs, how="cross")
        for name, table in {"claims": card.claims, "controls/survival": card.survival}.items()
    }


def _counts(models, corpora, labels):
    accounting = _product(corpus=corpora, selection=["curves", "topics"], model=["all"])
    quantities = ["documents", "words_per_document", "share_in_reported_tags", "packed_documents"]
    source = "model-labelled by /private/labeller"
    return {
        "accounting": accounting.assign(unit="document", reason="kept", count=12),
        "outliers": _product(corpus=corpora, selection=["curves"], model=models).assign(
            layer="any",
            grouping="all",
            group="all",
            n_outliers=0,
            n_words=9,
            largest=np.nan,
            share=0,
        ),
        "counts": _product(corpus=corpora, quantity=quantities).assign(value=0),
        "label_counts": _product(corpus=corpora[:1], label=labels).assign(
            n_documents=6, source=source
        ),
        "topic_probe": _product(corpus=corpora[:1], model=models, group=["all"], layer=[0]).assign(
            metric="accuracy", mean=0.5, sd=0.1, n_documents=12, n_unconverged=3
        ),
    }


def with_models(results, count):
    """A study's first two models, as if each had been run under many names."""
    config = results.provenance["config"]
    names = {f"model{n}": config["models"][n % 2] for n in range(count)}

    def repeated(table):
        if "model" not in table:
            return table
        copies = [table[table.model == old].assign(model=new) for new, old in names.items()]
        return pd.concat([*copies, table[~table.model.isin(config["models"])]], ignore_index=True)

    entries = {new: config["define"]["models"][old] for new, old in names.items()}
    entries = {name: each | {"title": f"{each['title']} {name}"} for name, each in entries.items()}
    provenance = results.provenance | {
        "models": {new: results.provenance["models"][old] for new, old in names.items()},
        "config": config
        | {"models": list(names), "define": config["define"] | {"models": entries}},
    }
    tables = {name: repeated(table) for name, table in results.tables.items()}
    return Results(provenance=provenance, tables=tables)
