"""The typed config as a JSON Schema, with which an editor can check a study.

`make schema` runs this in the repository's root. The workflow checks the typed model itself.
"""

import json
from pathlib import Path
from typing import Any

from grammetry.config.study import Study

SCHEMA = Path("workflow/schemas/config.schema.json")


def schema() -> dict[str, Any]:
    found = Study.model_json_schema()
    del found["$defs"]["Model"]["required"]  # the id may be inherited
    return found


if __name__ == "__main__":
    SCHEMA.write_text(json.dumps(schema(), indent=2) + "\n", encoding="utf-8")
