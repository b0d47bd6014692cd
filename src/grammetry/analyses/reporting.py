"""What a section of the report is made from, and how it words numbers, lists and tables."""

import base64
import gzip
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from importlib import import_module
from importlib.util import find_spec
from itertools import groupby
from math import floor, log10
from pathlib import Path
from types import ModuleType
from typing import Any

import pandas as pd

from grammetry import WORKFLOW
from grammetry.analyses.declaration import Outputs
from grammetry.config.study import Study
from grammetry.geometry.measures import MEASURES, measure_named
from grammetry.geometry.result import Measured
from grammetry.tables import read_csv
from grammetry.typeset import ShownTable

_GROUPINGS = {
    "all": "all words together",
    "upos": "part of speech",
    "class": "word class",
    "deprel": "syntactic relation",
    "head_direction": "direction of the head",
    "form": "word form",
    "pieces": "number of the model's pieces",
    "shared": "whether a piece is shared",
    "feats.": "the feature ",
    "misc.": "the annotation ",
    "file:": "the groups in ",
}
_TAGS = {"ADJ": "adjectives", "ADP": "pre- and postpositions", "ADV": "adverbs", "NOUN": "nouns"}
_TAGS |= {"AUX": "auxiliaries", "DET": "determiners", "INTJ": "interjections", "NUM": "numerals"}
_TAGS |= {"CCONJ": "coordinating conjunctions", "SCONJ": "subordinating conjunctions"}
_TAGS |= {"PART": "particles", "PRON": "pronouns", "PROPN": "proper nouns", "VERB": "verbs"}
_TAGS |= {"PUNCT": "punctuation", "SYM": "symbols", "X": "unclassified words"}


@dataclass(frozen=True, kw_only=True)
class Example:
    """A sample document as one model measured it."""

    corpus: str
    model: str
    id: str
    text: str
    measured: Measured


@dataclass(frozen=True, kw_only=True)
class Results:
    """A finished study."""

    provenance: Mapping[str, Any]
    tables: Mapping[str, pd.DataFrame]
    """By name, such as `cid` or `controls/survival`. Those of an absent part are absent."""
    figures: Mapping[str, Path] = field(default_factory=dict)
    """The PNG files, by the figures' names."""
    examples: Sequence[Example] = ()
    """In order of preference, should there be no room for all."""
    treeless: Sequence[str] = ()
    """The corpora of the curves in which no word has a syntactic head."""
    withheld: bool = False
    """Whether the text of some corpus has been taken out."""

    @cached_property
    def study(self) -> Study:
        return Study.model_validate(self.provenance["config"])

    @cached_property
    def titles(self) -> dict[str, str]:
        return {name: self.study.define.models[name].title or name for name in self.study.models}

    @cached_property
    def trained(self) -> dict[str, str]:
        """The titles of the models that are not null models."""
        entries = self.study.define.models
        return {name: title for name, title in self.titles.items() if not entries[name].control}

    def family(self, model: str) -> str:
        """Whether it is an encoder or a decoder."""
        return str(self.provenance["models"][model]["family"])

    @cached_property
    def families(self) -> dict[str, list[str]]:
        """The titles of the trained models of each family that the study has."""
        found: dict[str, list[str]] = {}
        for name, title in self.trained.items():
            found.setdefault(self.family(name), []).append(title)
        return found

    def documents(self, selection: str, corpus: str) -> int:
        """How many documents the curves, classifiers or topics took from a corpus."""
        rows = self.tables["accounting"].query(
            "selection == @selection and corpus == @corpus and reason == 'kept'"
        )
        return int(rows.loc[rows["unit"] == "document", "count"].max())

    def sample(self, selection: str) -> str:
        """As in "12 documents of news (500 to 1,000 words each)"."""
        settings = getattr(self.study, selection)
        counts = [
            f"{counted(self.documents(selection, corpus), 'document')} of {corpus}"
            for corpus in settings.corpora
        ]
        return f"{listed(counts)} ({settings.min_words:,} to {settings.max_words:,} words each)"


def section_code(study: Study) -> dict[str, ModuleType]:
    """Each analysis's section.py, if it has one, which its templates know as `section`.

    It may define `absent(results)`, sentences on what the study lacks, by a key for each;
    `answer(results)`, the paragraphs that open the report, with their points in `strong`;
    `in_brief(results)`, warnings that come before those in summary.txt;
    `methods(results)`, its sentences of the methods paragraph; `curves(results)`, tables for the
    interactive chart (see curves/section.py); and `without_text(tables)`, replacements for its
    tables that hold text of the corpus.
    """
    shown = (name for name, analysis in Outputs(study).analyses.items() if analysis.sections)
    modules = {name: f"grammetry.analyses.{name}.section" for name in shown}
    return {name: import_module(module) for name, module in modules.items() if find_spec(module)}


def from_sections(function: str, results: Results) -> list[Any]:
    """What each section.py that defines the function makes of the results."""
    modules = section_code(results.study).values()
    return [getattr(code, function)(results) for code in modules if hasattr(code, function)]


def strong(point: str) -> str:
    """Marks a paragraph's point, with signs that nobody can type into the name of a group."""
    return f"\x02{point}\x03"


def marked(paragraph: str, before: str = "", after: str = "") -> str:
    """The paragraph with these around each of its strong points. By default it is plain text."""
    return paragraph.replace("\x02", before).replace("\x03", after)


def grouping_title(name: str) -> str:
    """A grouping in plain words."""
    for prefix, words in _GROUPINGS.items():
        if name.startswith(prefix):
            return words + name.removeprefix(prefix)
    return name


def words_title(grouping: str, group: str) -> str:
    """A group of words in a sentence, as in "verbs" or "content words"."""
    if grouping == "upos":
        return _TAGS.get(group, group)
    if grouping in ("all", "class"):
        return f"{group} words"
    return f"“{group}” ({grouping_title(grouping)})"


def measure_title(name: str) -> str:
    """A measure in a sentence, as in "cID" or "to-first cII"."""
    if name in MEASURES and name != "cid":
        return f"{name.replace('_', '-')} cII"
    return measure_named(name).title


def layers_title(layers: Iterable[int]) -> str:
    """As in "layers 3 and 16 to 21"."""
    every = sorted(layers)
    runs = [[n for _, n in run] for _, run in groupby(enumerate(every), lambda at: at[1] - at[0])]
    spans = listed(f"{run[0]} to {run[-1]}" if run[1:] else str(run[0]) for run in runs)
    return f"layer{'s' * (len(every) > 1)} {spans}" if every else "no layer"


def tag_key(results: Results) -> str:
    """The study's tags in plain words, by class."""
    classes = results.study.classes
    kinds = {"Function words": classes.function, "Content words": classes.content}
    return " ".join(
        f"{kind} are {listed(f'{_TAGS[tag]} ({tag})' if tag in _TAGS else tag for tag in tags)}."
        for kind, tags in (kinds | {"In neither class": classes.other}).items()
        if tags
    )


def paper_table(name: str) -> pd.DataFrame:
    """The values that the paper printed: `classification` or `specialties`."""
    return read_csv(WORKFLOW.parents[1] / "resources" / "paper" / f"{name}.csv")


def listed(items: Iterable[str]) -> str:
    """As in "a, b and c"."""
    every = list(items)
    return " and ".join(filter(None, [", ".join(every[:-1]), *every[-1:]]))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def number(value: Any, form: str = ",.0f") -> str:
    return "" if pd.isna(value) else f"{value:z{form}}".replace("-", "−", int(value < 0))


def interval(value: float, low: float, high: float, form: str) -> str:
    bounds = "" if pd.isna(low) else f" ({number(low, form)} to {number(high, form)})"
    return number(value, form) + bounds


def decimals(low: float, high: float) -> str:
    """The format that shows an interval's width to two significant digits."""
    return f".{max(1 - floor(log10(high - low)), 0) if high > low else 3}f"


def p_value(p: float, name: str = "") -> str:
    """As in "0.012" or, with a name, "p < 0.001". It is never rounded across 0.05."""
    if p < 0.001:
        return f"{name} < 0.001".strip()
    shown = number(p, ".4g" if abs(p - 0.05) < 0.0005 else ".2g")
    return f"{name} = {shown}" if name else shown


def laid_out(
    data: pd.DataFrame, header: Sequence[str], rows: Iterable[Sequence[Any]], caption: str
) -> ShownTable:
    """A table whose cells are text, and empty where a value is missing."""
    cells = [["" if pd.isna(cell) else str(cell) for cell in row] for row in rows]
    return ShownTable(data, pd.DataFrame(cells, columns=list(header)), caption)


def pack(content: str) -> str:
    """Data as the page embeds it: gzipped, then in base64, which no markup can hide in."""
    return base64.b64encode(gzip.compress(content.encode(), compresslevel=6, mtime=0)).decode()
