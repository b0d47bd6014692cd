"""The rows of a JSON Lines file."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from grammetry.corpus.columns import Columns, Record
from grammetry.corpus.lines import read_lines
from grammetry.errors import InputError

_CURE = 'Write one whole object on each line, such as {"text": "..."}.'


class _Object(list[tuple[str, object]]):
    """A JSON object as its pairs, so that a repeated key is seen and not overwritten."""


def read_json_lines(file: Path, columns: Columns, encoding: str | None) -> Iterator[Record]:
    """One row for each line that is not blank. Numbers stay as they are written."""
    decoder = json.JSONDecoder(
        object_pairs_hook=_Object, parse_int=str, parse_float=str, strict=False
    )
    header: list[str] = []
    positions: dict[str, int] = {}
    for number, line in enumerate(read_lines(file, encoding), 1):
        place = f"{file}, line {number}"
        if not (fields := _parse(line.strip(), decoder, place)):
            continue
        if (names := [name for name, _ in fields]) != header:
            positions = columns.locate(names, place)
            # The first row shows that the columns exist. Later ones may omit all but the first.
            columns = Columns(
                columns.required[:1],
                optional=columns.required[1:] + columns.optional,
                lone=columns.lone and len(names) == 1,
            )
            header = names
        yield place, {name: fields[position][1] for name, position in positions.items()}


def _parse(line: str, decoder: json.JSONDecoder, place: str) -> list[tuple[str, object]]:
    if line.startswith("["):
        raise InputError(f"{place}: this is a JSON array, not JSON Lines. {_CURE}")
    try:
        value = decoder.decode(line or "{}")
    except json.JSONDecodeError as error:
        raise InputError(
            f"{place}: not JSON ({error.msg}, column {error.colno}). {_CURE}"
        ) from error
    if not isinstance(value, _Object):
        raise InputError(f"{place}: not a JSON object. {_CURE}")
    return list(_flatten(value))


def _flatten(pairs: Iterable[tuple[str, object]], prefix: str = "") -> Iterator[tuple[str, object]]:
    for key, value in pairs:
        if isinstance(value, _Object):
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
