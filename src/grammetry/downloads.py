"""Where downloads are kept, and how they are checked."""

import hashlib
import os
from pathlib import Path

from grammetry.errors import InputError


def cache_folder() -> Path:
    """Shared by all of a user's studies. Models stay in Hugging Face's own cache."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "grammetry"


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def verify(path: Path, expected: str | None, origin: str) -> None:
    if expected is not None and (actual := sha256(path)) != expected:
        raise InputError(
            f"{origin} has the SHA-256 {actual}, not {expected}: it is damaged, or other data. "
            "Fetch it again or, if you mean to use it, put its checksum in the config."
        )


def look_locally(local_folder: Path | None, pattern: str) -> list[Path]:
    """What matches in the user's folder, or up to two folders below it."""
    if local_folder is None:
        return []
    folder = local_folder.expanduser()
    if not folder.is_dir():
        raise InputError(f"local_folder: there is no folder {folder}. Correct or remove the key.")
    return [path for depth in ("", "*/", "*/*/") for path in sorted(folder.glob(depth + pattern))]
