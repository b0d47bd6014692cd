"""Refusing a config that is nested so deeply that parsing or checking it would overflow."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import yaml

from grammetry.config.limits import MAX_NESTING
from grammetry.errors import InputError

TOO_DEEP = f"lists and mappings are nested over the limit of {MAX_NESTING} levels"


def check_nesting(path: Path | str, refusal: type[Exception] = InputError) -> None:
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
