"""Writes the end of each reference page from the code. `make schema` runs it."""

import inspect
import re
from pathlib import Path

import yaml

import grammetry
from grammetry.analyses.compare.api import Found
from grammetry.analyses.declaration import Outputs
from grammetry.cli.main import parser
from grammetry.config.load import load_study
from grammetry.config.schema import schema
from grammetry.engine.embed import Embedded
from grammetry.notebook import Geometry
from grammetry.pooling import PooledCloud
from grammetry.store.study import StoredDocument, StoredStudy

FOLDER = Path(__file__).parents[1] / "reference"
MARK = "<!-- `make schema` writes the rest of this page from the code. -->"

FIRST = ["embed", "measure", "measure_texts", "compare"]
RESULTS = {
    "embed": [Embedded],
    "measure": [Geometry],
    "compare": [Found],
    "pool": [PooledCloud],
    "open_study": [StoredStudy, StoredDocument],
}
TYPES = {
    "array": "A list",
    "boolean": "`true`, `false`",
    "integer": "A whole number",
    "number": "A number",
    "object": "A mapping",
    "string": "Text",
}


def one_line(text):
    return " ".join((text or "").split())


def table(head, rows):
    lines = [head, ["---"] * len(head), *rows]
    cells = ([one_line(cell).replace("|", r"\|") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def config():
    study = schema()
    sections, head = study["$defs"], ["Key", "Takes", "Default", "Meaning"]

    def section_of(field):
        name = field.get("anyOf", [field])[0].get("$ref", "").rpartition("/")[2]
        return sections.get(name)

    def rows(fields, prefix=""):
        for name, field in fields.items():
            if inner := section_of(field):
                yield [f"`{prefix}{name}`", "A mapping", "", (inner | field)["description"]]
                yield from rows(inner["properties"], f"{prefix}{name}.")
                continue
            value = field.get("anyOf", [field])[0]  # an optional key's other choice is null
            takes = ", ".join(f"`{each}`" for each in value.get("enum", ())) or TYPES[value["type"]]
            default = yaml.safe_dump(field.get("default"), default_flow_style=True).splitlines()[0]
            default = "" if default in ("null", "[]", "{}") else f"`{default}`"
            yield [f"`{prefix}{name}`", takes, default, field["description"]]

    fields = study["properties"]
    yield "## Keys"
    yield table(head, rows({name: each for name, each in fields.items() if not section_of(each)}))
    for name, field in fields.items():
        if inner := section_of(field):
            yield f"### {name}"
            yield one_line((inner | field)["description"])
            yield table(head, rows(inner["properties"], f"{name}."))
    for kind, place in (("Model", "models"), ("Corpus", "corpora")):
        yield f"## {kind} entries"
        yield f"These keys go in each entry under `define.{place}`."
        yield table(head, rows(sections[kind]["properties"]))


def commands():
    (choices,) = (action.choices for action in parser()._actions if action.dest == "command")
    for name, command in choices.items():
        yield f"## grammetry {name}"
        yield from map(one_line, command.description.partition("\n\nexamples:")[0].split("\n\n"))
        rows = []
        for action in command._actions[1:]:  # the first is --help
            value = "/".join(action.choices or ()) or action.metavar
            written = " ".join(filter(None, [*action.option_strings, value]))
            rows.append([f"`{written}`", action.help])
        yield table(["Argument", "Meaning"], rows)


def python():
    sections = schema()["$defs"]
    of_config = {  # for a keyword that the docstring leaves to the config's key of that name
        key: field["description"]
        for name in ("Model", "Method", "Extraction")
        for key, field in sections[name]["properties"].items()
    }
    for name in dict.fromkeys([*FIRST, *grammetry.__all__]):
        if not inspect.isfunction(function := getattr(grammetry, name)):
            continue
        about, *parts = re.split(r"\n\n(Args|Raises|Returns):\n", inspect.getdoc(function))
        parts = dict(zip(parts[::2], parts[1::2], strict=True))
        described = re.findall(r"^ {4}([\w, ]+): (.*(?:\n {8}.*)*)", parts.pop("Args", ""), re.M)
        meanings = of_config | {key: text for keys, text in described for key in keys.split(", ")}
        rows = [
            [f"`{key}`", "" if p.default is p.empty else f"`{p.default!r}`", meanings.get(key)]
            for key, p in inspect.signature(function).parameters.items()
        ]
        yield f"## {name}"
        yield from map(one_line, about.split("\n\n"))
        if described:
            yield table(["Argument", "Default", "Meaning"], rows)
        yield from (f"{title} {one_line(text)}" for title, text in parts.items())
        for kind in RESULTS.get(name, ()):
            yield f"### {kind.__name__}"
            yield from map(one_line, inspect.getdoc(kind).split("\n\n"))
            yield table(["It has", "Meaning"], members(kind))


def members(kind):
    """A result's public fields, properties and methods, each with its docstring."""
    for base in reversed(kind.__mro__[:-1]):
        source = inspect.getsource(base)
        for name, text in re.findall(
            r'^ {4}([a-z]\w*): .*(?:\n {4}"""([^\0]*?)""")?', source, re.M
        ):
            yield [f"`{name}`", text]
        for name, member in vars(base).items():
            if name.startswith("_") or name in inspect.get_annotations(base):
                continue
            if inspect.isfunction(member):
                name += f"({', '.join(list(inspect.signature(member).parameters)[1:])})"
            yield [f"`{name}`", member.__doc__]


def outputs():
    analyses = Outputs(load_study({"study": "any"})).analyses.values()
    figures = [figure for analysis in analyses for figure in analysis.figures]
    names = [re.sub(r"{(\w+)}", lambda each: each[1].upper(), figure.name) for figure in figures]
    titles = [figure.caption.partition(". ")[0].removesuffix(".") + "." for figure in figures]
    yield "## Every figure"
    yield table(
        ["In `figures/`", "What it shows"], zip(map("`{}`".format, names), titles, strict=True)
    )
    tables = [each for analysis in analyses for each in analysis.tables if each.folder == "tables"]
    yield "## Every table"
    yield table(["In `tables/`", "What it holds"], ([f"`{t.name}.csv`", t.caption] for t in tables))


def pages():
    """Each page's path, and the text that it should have."""
    for write in (config, commands, python, outputs):
        path = FOLDER / f"{write.__name__}.md"
        head = path.read_text(encoding="utf-8").partition(MARK)[0]
        yield path, "\n\n".join([head + MARK, *write()]) + "\n"


if __name__ == "__main__":
    for path, text in pages():
        path.write_text(text, encoding="utf-8")
