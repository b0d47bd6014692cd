"""The stamp on what users keep, which says its kind and the version of its format."""

from pathlib import Path
from typing import Any

from grammetry.errors import InputError

FORMAT_VERSIONS = {
    "index": 3,
    "documents": 2,
    "words": 2,
    "activations": 2,
    "means": 2,
    "geometry": 2,
    "kept": 1,
}
"""Raise a version only together with code that still reads every earlier one."""


def stamp(kind: str) -> dict[str, Any]:
    return {"format": f"grammetry.{kind}", "format_version": FORMAT_VERSIONS[kind]}


def check_stamp(path: Path, metadata: dict[str, Any], kind: str) -> None:
    if metadata.get("format") != f"grammetry.{kind}":
        raise damaged(path, f"it is not stamped as grammetry's {kind}")
    if metadata["format_version"] > FORMAT_VERSIONS[kind]:
        raise InputError(
            f"{path} has format version {metadata['format_version']}, and this grammetry reads "
            f"up to {FORMAT_VERSIONS[kind]}. Upgrade grammetry."
        )


def damaged(path: Path, cause: object) -> InputError:
    return InputError(
        f"{path} is damaged or incomplete: {cause}. "
        "Delete it and run the same command again, which makes it anew."
    )
