"""Prints the JSON Schema of the config, for editors. The workflow checks the typed model itself."""

import json
from typing import Any

from grammetry.config.study import Study


def schema() -> dict[str, Any]:
    found = Study.model_json_schema()
    del found["$defs"]["Model"]["required"]  # the id may be inherited
    return found


if __name__ == "__main__":
    print(json.dumps(schema(), indent=2))
