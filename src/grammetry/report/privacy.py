"""What a report may hold of the user's corpora and files.

People pass reports on, so the page and its summary are made only from what `shareable` returns.
Groupings and corpus settings are let through by name, so that a new one is withheld until it is
known to be safe.
"""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from grammetry.analyses.reporting import Results, section_code
from grammetry.config.entries import Corpus
from grammetry.config.load import catalog
from grammetry.config.study import Study
from grammetry.report.methods import published

WITHHELD = "[withheld]"

_GRAMMAR = r"all|upos|class|deprel|head_direction|pieces|shared|feats\.\w+(\[\w+\])?"
_WORDS = r"form|misc\..+"
"""The groupings whose groups are named after grammar, and those that may be named after words."""


def shareable(results: Results, text: bool | None) -> Results:
    """The results that a report may show, given the config's `report.text`.

    True shows everything, and False nothing of any corpus. None shows the text of the catalog's
    public corpora. Only True shows the paths of the user's files and folders.
    """
    if text:
        return results
    corpora = results.study.define.corpora
    public = [name for name, corpus in corpora.items() if text is None and _is_public(corpus)]
    private = len(public) < len(corpora)
    groupings = re.compile(_GRAMMAR if private else f"{_GRAMMAR}|{_WORDS}")
    tables = {name: _safe_table(table, groupings) for name, table in results.tables.items()}
    if private:
        tables = {name: _out_of_order(table) for name, table in tables.items()}
        tables.pop("table2", None)  # it has the topic labels, which the page takes from elsewhere
        for code in section_code(results.study).values():
            tables |= code.without_text(tables) if hasattr(code, "without_text") else {}
    return replace(
        results,
        provenance=_provenance(results.provenance, public, groupings),
        tables=tables,
        examples=[example for example in results.examples if example.corpus in public],
        withheld=private,
    )


def _is_public(corpus: Corpus) -> bool:
    """Whether its files are those of a catalog entry, and the user added no file to them."""
    sources = (Corpus.model_validate(entry).source for entry in catalog()["corpora"].values())
    return corpus.source in sources and not corpus.metadata and not corpus.labels_file


def _safe_table(table: pd.DataFrame, groupings: re.Pattern[str]) -> pd.DataFrame:
    if "source" in table:  # as in "model-labelled by ID", where the id may be a folder
        table = table.assign(source=table["source"].map(_label_source))
    if "grouping" not in table:
        return table
    safe = table["grouping"].isin([*filter(groupings.fullmatch, table["grouping"].unique())])
    return table[safe | table.get("primary", False)]  # the config itself names a primary outcome


def _out_of_order(table: pd.DataFrame) -> pd.DataFrame:
    """Rows in the order of their ids would still tell whose each is, so sort them by value."""
    if "id" not in table:
        return table
    return table.sort_values([name for name in table if name not in ("id", "unit")])


def _label_source(source: str) -> str:
    kind, _, model = source.partition(" by ")
    return source if _in_catalog(model) else kind


def _provenance(
    provenance: Mapping[str, Any], public: Collection[str], groupings: re.Pattern[str]
) -> dict[str, Any]:
    """The config loses the other groupings, and so no longer asks for their figures."""
    config, records = provenance["config"], provenance["models"]
    ids = {name: {"id": _model_id(record)} for name, record in records.items()}
    shown = list(filter(groupings.fullmatch, config["curves"]["groupings"]))
    define = {
        "models": {
            name: entry | ids[name] | {"tokenizer": WITHHELD if entry.get("tokenizer") else None}
            for name, entry in config["define"]["models"].items()
        },
        "corpora": {
            name: (entry if name in public else _private(entry))
            | {"tagger": _tagger(entry["tagger"])}
            for name, entry in config["define"]["corpora"].items()
        },
    }
    return {
        **provenance,
        "models": {name: record | ids[name] for name, record in records.items()},
        "taggers": [tagger | {"name": _tagger(tagger["name"])} for tagger in provenance["taggers"]],
        "config": config
        | {"curves": config["curves"] | {"groupings": shown}, "define": define}
        | {"measures": Study.model_validate(config).measure_names},
    }


def _model_id(record: Mapping[str, Any]) -> str:
    """A model with no revision is not from the Hub, so its id may be a path."""
    return record["id"] if record["revision"] or _in_catalog(record["id"]) else WITHHELD


def _in_catalog(model_id: str) -> bool:
    return any(entry["id"] == model_id for entry in catalog()["models"].values())


def _private(entry: Mapping[str, Any]) -> dict[str, Any]:
    corpus = Corpus.model_validate(entry)
    source = corpus.source.model_dump() if published(corpus) else {"path": WITHHELD}
    return source | {"pack_words": corpus.pack_words, "cut": corpus.cut}


def _tagger(name: str) -> str:
    return name if name.isidentifier() else WITHHELD
