"""Finding out early that a folder cannot take results."""

import os
from pathlib import Path

from grammetry.errors import InputError


def check_writable(folder: Path) -> None:
    """Refuse a folder that cannot be made or written in, without making it."""
    nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
    if not nearest.is_dir():
        raise InputError(f"{nearest} is not a folder. Choose another place.")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise InputError(f"You may not write in {nearest}. Choose another place.")
