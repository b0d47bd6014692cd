"""A study's results with nothing in them that was written in the corpus.

Groupings and corpus settings are let through by name, so that a new one is withheld until it is
known to be safe.
"""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from grammetry.analyses.reporting import Results, section_code
from grammetry.config.entries import Corpus, Model
from grammetry.config.paper import paper_model
from grammetry.config.study import Study
from grammetry.report.methods import published

WITHHELD = "[withheld]"

_SAFE_GROUPING = re.compile(
    r"all|upos|class|deprel|head_direction|pieces|shared|feats\.\w+(\[\w+\])?"
)
_SAFE_CORPUS_KEYS = ("pack_words", "cut")


def without_text(results: Results) -> Results:
    """No sample document, no group that may be named after a word, no label and no path."""
    tables = {name: _safe_rows(table) for name, table in results.tables.items()}
    for code in section_code(results.study).values():
        if hasattr(code, "without_text"):
            tables |= code.without_text(tables)
    # The config loses its other groupings, and with them it no longer asks for their figures.
    return replace(results, provenance=_provenance(results.provenance), tables=tables, examples=())


def _is_safe(grouping: str) -> bool:
    return _SAFE_GROUPING.fullmatch(grouping) is not None


def _safe_rows(table: pd.DataFrame) -> pd.DataFrame:
    if "grouping" not in table:
        return table
    return table[table["grouping"].isin([g for g in table["grouping"].unique() if _is_safe(g)])]


def _provenance(provenance: Mapping[str, Any]) -> dict[str, Any]:
    config, records = provenance["config"], provenance["models"]
    ids = {name: {"id": _model_id(record)} for name, record in records.items()}
    groupings = list(filter(_is_safe, config["curves"]["groupings"]))
    define = {
        "models": {
            name: entry | ids[name] | {"tokenizer": WITHHELD if entry.get("tokenizer") else None}
            for name, entry in config["define"]["models"].items()
        },
        "corpora": {name: _corpus(entry) for name, entry in config["define"]["corpora"].items()},
    }
    return {
        **provenance,
        "models": {name: record | ids[name] for name, record in records.items()},
        "taggers": [tagger | {"name": _tagger(tagger["name"])} for tagger in provenance["taggers"]],
        "config": config
        | {"curves": config["curves"] | {"groupings": groupings}, "define": define}
        | {"measures": Study.model_validate(config).measure_names},
    }


def _model_id(record: Mapping[str, Any]) -> str:
    """A model with no revision is not from the Hub, so its id may be a path."""
    public = record["revision"] or paper_model(Model(id=record["id"]))
    return record["id"] if public else WITHHELD


def _corpus(entry: Mapping[str, Any]) -> dict[str, Any]:
    safe = {key: entry[key] for key in _SAFE_CORPUS_KEYS}
    corpus = Corpus.model_validate(entry)
    source = corpus.source.model_dump() if published(corpus) else {"path": WITHHELD}
    return {**source, "tagger": _tagger(entry["tagger"]), **safe}


def _tagger(name: str) -> str:
    return name if name.isidentifier() else WITHHELD
