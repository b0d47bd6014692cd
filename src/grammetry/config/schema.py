"""Describes the typed config twice: as a JSON Schema for editors, and as tables for the manual.

`make schema` runs this in the repository's root. The workflow checks the typed model itself.
"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from grammetry.config.study import Study

SCHEMA = Path("workflow/schemas/config.schema.json")
MANUAL = Path("docs/reference/config.md")
MARK = "<!-- `make schema` writes the rest of this page from the config's docstrings. -->"

_TABLES = {"Study": "Keys", "Model": "Model entries", "Corpus": "Corpus entries"}
_TYPES = {
    "array": "list",
    "boolean": "true, false",
    "integer": "integer",
    "number": "number",
    "object": "mapping",
    "string": "text",
}


def schema() -> dict[str, Any]:
    found = Study.model_json_schema()
    del found["$defs"]["Model"]["required"]  # the id may be inherited
    return found


def with_reference(page: str) -> str:
    """The manual's page, with a row for every key after its `MARK`."""
    study = schema()
    sections = study["$defs"] | {"Study": study}
    lines = [page[: page.index(MARK)] + MARK]
    for name, title in _TABLES.items():
        lines += ["", f"## {title}", "", "| Key | Takes | Default | Meaning |", "|---|---|---|---|"]
        lines += [f"| {' | '.join(row)} |" for row in _rows(sections[name], sections)]
    return "\n".join(lines) + "\n"


def _rows(
    section: dict[str, Any], sections: dict[str, Any], prefix: str = ""
) -> Iterator[list[str]]:
    for name, field in section["properties"].items():
        value = field.get("anyOf", [field])[0]  # an optional key's other choice is null
        inner = sections[value["$ref"].rpartition("/")[2]] if "$ref" in value else {}
        meaning = " ".join((inner | field).get("description", "").split())
        if inner:
            yield [f"**`{prefix}{name}`**", "", "", meaning]
            yield from _rows(inner, sections, f"{prefix}{name}.")
        else:
            choices = ", ".join(f"`{choice}`" for choice in value.get("enum", ()))
            yield [f"`{prefix}{name}`", choices or _TYPES[value["type"]], _default(field), meaning]


def _default(field: dict[str, Any]) -> str:
    if (value := field.get("default")) in (None, [], {}):
        return ""
    return f"`{yaml.safe_dump(value, default_flow_style=True).splitlines()[0]}`"


if __name__ == "__main__":
    SCHEMA.write_text(json.dumps(schema(), indent=2) + "\n", encoding="utf-8")
    MANUAL.write_text(with_reference(MANUAL.read_text(encoding="utf-8")), encoding="utf-8")
