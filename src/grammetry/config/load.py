"""From a raw config to a checked study, with errors that name the key."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from copy import deepcopy
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, get_args, get_origin

import yaml
from pydantic import BaseModel, ValidationError

from grammetry.config.entries import CorpusSource
from grammetry.config.limits import MAX_NESTING
from grammetry.config.study import SURPRISAL, UPOS, Study
from grammetry.errors import InputError, suggest

MAIN = "main"
"""The variant that is the study's own `method`."""

AS_MANY, ONCE_EACH = CONTROL_CLOUDS = ("as_many", "once_each")
"""The controls that measure another cloud of each document. They are planned as variants are."""

Section = TypeVar("Section", bound=BaseModel)

_SIZES = ("revision", "layers", "width", "parameters", "title")


def catalog() -> dict[str, Any]:
    """The built-in model and corpus entries."""
    return deepcopy(_read_catalog())


@cache
def _read_catalog() -> dict[str, Any]:
    return yaml.safe_load(Path(__file__).with_name("catalog.yaml").read_text(encoding="utf-8"))


def load_study(config: Mapping[str, Any], origin: str = "the config") -> Study:
    """Check a config, complete it from the defaults and the built-in entries, and return it."""
    try:
        check_loaded_nesting(config)
        study = Study.model_validate(_completed(config))
        problems = list(dict.fromkeys([*_broken_references(study), *_senseless_parts(study)]))
    except ValidationError as error:
        problems = list(dict.fromkeys(map(_explain, _causes(error.errors()))))
    except InputError as error:
        problems = [str(error)]
    if problems:
        raise InputError("\n  ".join([f"Cannot use {origin}:", *problems]))
    return study


def checked(section: type[Section], given: Mapping[str, Any], **optional: Any) -> Section:
    """A part of the config from a caller's keywords, less the `optional` ones that are None."""
    try:
        return section.model_validate(
            {**given, **{k: v for k, v in optional.items() if v is not None}}
        )
    except ValidationError as error:
        problems = (_explain(each, section) for each in _causes(error.errors()))
        raise InputError(" ".join(problems)) from None


def _completed(config: Mapping[str, Any]) -> dict[str, Any]:
    define, built_in = _mapping(config.get("define"), "define"), catalog()
    models, corpora = built_in["models"], built_in["corpora"]
    for name, entry in _entries(define, "models", "define.models"):
        base = models.get(name, {})
        models[name] = _without(base, _SIZES if _replaces(entry, base, "id") else ()) | entry
    for name, entry in _entries(define, "corpora", "define.corpora"):
        base = corpora.get(name, {})
        moved = any(_replaces(entry, base, key) for key in ("path", "url", "hub", "wheel"))
        corpora[name] = _without(base, tuple(CorpusSource.model_fields) if moved else ()) | entry
    method = _mapping(config.get("method"), "method")
    only_compares = _mapping(config.get("compare"), "compare").get("corpora")
    series = _mapping(_mapping(config.get("series"), "series").get("models"), "series.models")
    return (
        ({"curves": {"corpora": []}} if only_compares else {})
        | ({"models": list(series)} if series else {})
        | dict(config)
        | {
            "define": define
            | {"models": {name: _inherited(name, models) for name in models}, "corpora": corpora},
            "variants": {name: method | v for name, v in _entries(config, "variants", "variants")},
        }
    )


def _inherited(name: str, models: dict[str, Any], seen: tuple[str, ...] = ()) -> dict[str, Any]:
    """A model entry with the keys of the entry that it is `like`."""
    entry = models[name]
    if (like := entry.get("like")) is None:
        return entry
    if not isinstance(like, str) or like not in models or like in (*seen, name):
        hint = suggest(str(like), set(models) - {*seen, name})
        raise InputError(f"define.models.{name}.like: name another entry. {hint}")
    base = _inherited(like, models, (*seen, name))
    return _without(base, _SIZES if _replaces(entry, base, "id") else ("title",)) | entry


def _replaces(entry: dict[str, Any], base: dict[str, Any], key: str) -> bool:
    return key in entry and entry[key] != base.get(key)


def _without(entry: dict[str, Any], keys: tuple[str, ...]) -> dict[str, Any]:
    return {key: value for key, value in entry.items() if key not in keys}


def _mapping(value: Any, place: str) -> dict[str, Any]:
    if value is not None and not isinstance(value, Mapping):
        raise InputError(f"{place}: expected keys and values, such as {{key: value}}.")
    return dict(value or {})


def _entries(parent: Mapping[str, Any], key: str, place: str) -> Iterator[tuple[str, dict]]:
    for name, entry in _mapping(parent.get(key), place).items():
        yield str(name), _mapping(entry, f"{place}.{name}")


def _broken_references(study: Study) -> Iterator[str]:
    models, corpora = study.define.models, study.define.corpora
    lists: list[tuple[str, tuple[str, ...], Mapping[str, Any]]] = [
        ("models", study.models, models),
        ("curves.corpora", study.curves.corpora, corpora),
        ("classifiers.corpora", study.classifiers.corpora, corpora),
        ("topics.corpora", study.topics.corpora, corpora),
        ("pooled.corpora", study.pooled.corpora, corpora),
        ("compare.corpora", study.compare.corpora, corpora),
    ]
    for name, corpus in corpora.items():
        if corpus.labeller:
            lists.append(
                (f"define.corpora.{name}.labeller.model", (corpus.labeller.model,), models)
            )
    for place, names, known in lists:
        for name in dict.fromkeys(names):
            if name not in known:
                yield f"{place}: '{name}' is not an entry under `define`. {suggest(name, known)}"
            if names.count(name) > 1:
                yield f"{place}: '{name}' is listed twice."
    if not study.curves.corpora:
        if not study.compare.corpora:
            yield "curves.corpora: list at least one corpus, here or under `compare`."
        parts = {"classifiers": study.classifiers.corpora, "topics": study.topics.corpora}
        for key in (key for key, asked in (parts | {"variants": study.variants}).items() if asked):
            yield f"{key}: this tests the paper's claims, so it needs `curves: {{corpora: [...]}}`."
        if study.series.models:
            yield "series: it is measured on the documents of `curves: {corpora: [...]}`; add that."
    for name in (name for name in study.pooled.corpora if name not in study.curves.corpora):
        yield f"pooled.corpora: it uses the curves' documents, so list '{name}' under `curves` too."
    for name in (name for name in study.series.models if name not in study.models):
        yield f"series.models: '{name}' is not among the study's `models`. List it there too."
    for name, model in models.items():
        study.define.tokenizer_source(name)  # refuses a circle
        lender = model.tokenizer or name
        if lender not in models and "/" not in lender and not Path(lender).is_dir():
            place = f"define.models.{name}.tokenizer"
            yield f"{place}: '{lender}' is neither an entry nor a folder. {suggest(lender, models)}"
    for name in set(study.topics.corpora) & set(corpora):
        entry = corpora[name]
        by_folder = entry.path and Path(entry.path).expanduser().is_dir()
        if not (entry.label_column or entry.labels_file or entry.labeller or by_folder):
            yield f"topics.corpora: give '{name}' a label_column, a labels_file or a labeller."
    for measure, name in zip(study.measures, study.measure_names, strict=True):
        if not name.isidentifier():
            yield f"measures: '{measure}' is neither a name nor of the form FILE.py:FUNCTION."
        elif study.measure_names.count(name) > 1 or measure.endswith(f":{SURPRISAL}"):
            yield f"measures: two are called '{name}'. Leave one out, or rename yours."
    for tag in sorted(set(study.classes.tags) - set(UPOS)):
        yield f"classes: '{tag}' is not a Universal Dependencies tag. {suggest(tag.upper(), UPOS)}"
    titles = {name: models[name].title or name for name in study.models if name in models}
    for name, title in titles.items():
        if list(titles.values()).count(title) > 1:
            yield f"define.models.{name}.title: another model is also called '{title}'."
        if models[name].control and models[name].like not in study.models:
            yield f"models: '{name}' is a null model of '{models[name].like}'; list that one too."
        if study.jobs.layers and not models[name].layers:
            yield f"jobs.layers: to split by layer, set define.models.{name}.layers to its depth."
    for place, names, word in [
        ("study", (study.study,), "reference"),
        ("models", study.models, "all"),
        *(("variants", tuple(study.variants), name) for name in (MAIN, *CONTROL_CLOUDS)),
    ]:
        if word in names:
            yield f"{place}: the name '{word}' is reserved; choose another."


def _senseless_parts(study: Study) -> Iterator[str]:
    """The parts of a study that have no answer for the cloud that a method chooses."""
    methods = {"method": study.method} | {f"variants.{n}": m for n, m in study.variants.items()}
    classes = study.classes
    for place, method in methods.items():
        tags = set(method.estimator(classes, study.seed).tags or UPOS)
        both_classes = tags.intersection(classes.function) and tags.intersection(classes.content)
        if study.classifiers.corpora and (method.points != "words" or not both_classes):
            yield (
                f"{place}: the classifiers tell function words from content words, so they need "
                "words of both classes as the points. Set `classifiers: {corpora: []}`."
            )
        if method.points == "sentences" and place != "method":
            yield (
                f"{place}: a variant gets only a scorecard, whose claims are about tags, and a "
                "sentence has none. Measure sentences in a study that has no variants."
            )
    if (points := study.method.points) == "words":
        return
    if study.topics.corpora:
        yield f"method: the topic probe takes words, not {points}. Set `topics: {{corpora: []}}`."
    if study.pooled.corpora:
        yield f"method: pooled clouds take words, not {points}. Set `pooled: {{corpora: []}}`."
    if study.controls and study.curves.corpora:
        yield (
            f"method: the controls ask how words repeat and relate, and the points are {points}. "
            "Set `controls: false`."
        )
    if points == "sentences" and study.curves.groupings:
        yield "curves.groupings: these group words, and the points are sentences. Leave them out."
    if points == "sentences" and study.series.models:
        yield (
            "series: it follows function words and content words, and the points are sentences. "
            "Leave it out, and list its models under `models`."
        )


def _causes(errors: list[Any]) -> list[Any]:
    """Drop the complaint that a list is too short where that follows from a bad item in it."""
    inside = {error["loc"][:-1] for error in errors}
    return [e for e in errors if not (e["type"] == "too_short" and e["loc"] in inside)]


def _explain(error: Any, root: type[BaseModel] = Study) -> str:
    place = ".".join(str(part) for part in error["loc"] if part != "[key]")
    match error["type"]:
        case "extra_forbidden":
            return f"{place}: unknown key. {_nearest_key(error['loc'], root)}"
        case "missing" if place == "study":
            return "study: missing. Name the study, as in `study: mine`, to give it its own folder."
        case "missing":
            return f"{place}: missing."
        case "tuple_type":
            return f"{place}: expected a list, such as [{error['input']}]."
        case "value_error":
            cause = str(error["ctx"]["error"])
            return f"{place}{': ' if place else ''}{cause}{'' if cause.endswith('?') else '.'}"
        case "string_pattern_mismatch" if error["ctx"]["pattern"].startswith("^[A-Za-z0-9]"):
            return f"{place}: '{error['input']}' is not a name; {_name_cure(error)}."
    return f"{place}: {error['msg']}, not {error['input']!r}."


def _name_cure(error: Any) -> str:
    """A model's id or a corpus's path is easily put where the name of its entry belongs."""
    kind, item = [None, *error["loc"]][-2:]
    if not (isinstance(item, int) and kind in ("models", "corpora")):
        return "use letters, digits, - and _"
    entry = f"{'id' if kind == 'models' else 'path'}: {error['input']}"
    return f"list `mine` here, and add `define: {{{kind}: {{mine: {{{entry}}}}}}}`"


def _nearest_key(location: tuple[str | int, ...], root: type[BaseModel]) -> str:
    """Suggest a key of the same section, or say in which section the key belongs."""
    section: Any = root
    for part in location[:-1]:
        is_mapping = get_origin(section) is dict
        section = get_args(section)[1] if is_mapping else section.model_fields[part].annotation
        if type(None) in get_args(section):
            section = get_args(section)[0]
    homes = [
        f"{name}.{location[-1]}"
        for name, field in root.model_fields.items()
        if isinstance(field.default, BaseModel) and location[-1] in type(field.default).model_fields
    ]
    if homes and len(location) == 1:
        return f"Did you mean '{homes[0]}'?"
    return suggest(str(location[-1]), section.model_fields)


TOO_DEEP = f"lists and mappings are nested over the limit of {MAX_NESTING} levels"


def check_nesting(path: Path | str, refusal: type[BaseException] = InputError) -> None:
    """Refuse a YAML file before it is loaded. Its other faults are left to whoever loads it."""
    depth = 0
    with suppress(OSError, yaml.YAMLError), Path(path).open("rb") as file:
        for event in yaml.parse(file, yaml.SafeLoader):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_NESTING:
                line = event.start_mark.line + 1
                raise refusal(f"{path}, line {line}: {TOO_DEEP}. Remove the extra levels.")


def check_loaded_nesting(config: Mapping[str, object]) -> None:
    """Refuse a config that is already loaded, in which a YAML alias may even contain itself."""
    for key, value in config.items():
        level = [value]
        for _ in range(MAX_NESTING):
            nested = {id(v): v for v in level if isinstance(v, Mapping | list | tuple)}.values()
            level = [item for v in nested for item in (v.values() if isinstance(v, Mapping) else v)]
        if nested:
            raise InputError(f"{key}: {TOO_DEEP}. Remove the extra levels.")
