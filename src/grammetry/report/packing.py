"""Data as the page embeds it: gzipped, then in base64, which no markup can hide in."""

import base64
import gzip
import json
from typing import Any

import numpy as np


def pack(content: str) -> str:
    return base64.b64encode(gzip.compress(content.encode(), compresslevel=6, mtime=0)).decode()


def pack_json(value: Any) -> str:
    return pack(json.dumps(value, separators=(",", ":"), allow_nan=False))


def rounded(values: Any, digits: int) -> list[float | None]:
    """Numbers to so many significant digits, with None for a missing one."""
    return [float(f"{x:.{digits}g}") if np.isfinite(x) else None for x in np.asarray(values, float)]
