"""A file's bytes, whether or not it is compressed."""

import bz2
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from grammetry.config.corpus_files import zip_member
from grammetry.errors import InputError


@contextmanager
def open_bytes(file: Path) -> Iterator[io.BufferedReader]:
    """Open a file, decompressed as its suffix says. Damage met while reading is an `InputError`."""
    try:
        with io.BufferedReader(_open(file)) as stream:
            yield stream
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise InputError(f"{file} cannot be opened: {error.strerror}. Check the path.") from error
    except (OSError, EOFError, lzma.LZMAError, zlib.error, zipfile.BadZipFile) as error:
        raise InputError(
            f"{file} is damaged, or not what its suffix says ({error}). "
            "Copy or download it again, or correct the suffix."
        ) from error


def _open(file: Path) -> Any:
    match file.suffix.lower():
        case ".gz":
            return gzip.open(file)
        case ".bz2":
            return bz2.open(file)
        case ".xz":
            return lzma.open(file)
        case ".zst":
            import pyarrow as pa  # the standard library reads Zstandard only from Python 3.14

            return pa.CompressedInputStream(file.open("rb"), "zstd")
        case ".zip":
            return _open_zip(file)
    return file.open("rb", buffering=0)


def _open_zip(file: Path) -> Any:
    member = zip_member(file)
    with zipfile.ZipFile(file) as archive:  # an open member outlives its archive
        try:
            return archive.open(member)
        except RuntimeError as error:  # a password, or a method that Python lacks
            raise InputError(f"{file} cannot be opened ({error}). Unpack it first.") from error
