"""Which files make up a corpus, and the format of each. Light enough to import in a Snakefile."""

import os
import re
import unicodedata
import zipfile
from collections.abc import Iterator
from pathlib import Path, PurePath
from typing import Literal

from grammetry.errors import InputError

Format = Literal["text", "conllu", "jsonl", "csv", "tsv", "parquet"]

FORMATS: dict[str, Format] = {
    ".txt": "text",
    ".md": "text",
    ".conllu": "conllu",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".csv": "csv",
    ".tsv": "tsv",
    ".parquet": "parquet",
}
COMPRESSIONS = (".gz", ".bz2", ".xz", ".zst", ".zip")

_LITTER = re.compile(r"\..*|~\$.*|.*~|__MACOSX|Thumbs\.db|desktop\.ini|Icon\r|_SUCCESS", re.I)
# "LICENSE-MIT" and "readme.md" describe a corpus; "Licence to kill.txt" belongs to one.
_NOTICE = re.compile(r"(?i:(licen[cs]e|copying)(\..*)?|readme([-_. ].*)?)|LICEN[CS]E[-_].*")


def corpus_files(path: Path) -> list[Path]:
    """The file itself, or the folder's files in the order of their names, all of one kind."""
    if not path.exists():
        raise InputError(f"{path} does not exist. Check the path of the corpus.")
    if not path.is_dir():
        file_format(path)
        return [path]
    named: dict[str, Path] = {}
    kinds: dict[str, Path] = {}
    for file in _walk(path, above=frozenset()):
        kind = file_format(file)
        kinds.setdefault(kind if kind in ("text", "conllu") else "table", file)
        if (twin := named.setdefault(relative_name(file, path), file)) != file:
            raise InputError(f"{twin} and {file} are two forms of one file. Keep one of them.")
    if not named:
        raise InputError(f"{path} holds no corpus file. Add files ending in {', '.join(FORMATS)}.")
    if len(kinds) > 1:
        examples = " and ".join(f"{kind} files ({file})" for kind, file in kinds.items())
        raise InputError(f"{path} mixes {examples}. Name one file, or keep one kind in a folder.")
    return [named[name] for name in sorted(named)]


def is_treebank(path: Path) -> bool:
    """Whether a file, or a folder's first file, is CoNLL-U. Faults are left to the readers."""
    try:
        first = next(_walk(path, above=frozenset()), path) if path.is_dir() else path
        return file_format(first) == "conllu"
    except InputError:
        return False


def relative_name(file: Path, corpus: Path) -> str:
    """A file's name within its corpus: the same on every system, compressed or not."""
    relative = PurePath(file.name) if file == corpus else file.relative_to(corpus)
    name = os.fsencode(_uncompressed(relative).as_posix()).decode(errors="backslashreplace")
    return unicodedata.normalize("NFC", name)


def file_format(file: Path) -> Format:
    """The format that a file's suffix declares; for a zip archive, that of the file inside."""
    name = PurePath(zip_member(file)) if file.suffix.lower() == ".zip" else _uncompressed(file)
    if kind := FORMATS.get(name.suffix.lower()):
        return kind
    raise InputError(
        f"{file} is of no known format. Save or rename it as one of {', '.join(FORMATS)}, "
        "or move it out of the corpus."
    )


def zip_member(file: Path) -> str:
    """The name of the one corpus file in a zip archive."""
    try:
        with zipfile.ZipFile(file) as archive:
            names = [entry.filename for entry in archive.infolist() if not entry.is_dir()]
    except (OSError, zipfile.BadZipFile) as error:
        raise InputError(f"{file} cannot be read ({error}). Copy or download it again.") from error
    names = [name for name in names if not any(map(_is_ignored, PurePath(name).parts))]
    if len(names) != 1:
        raise InputError(f"{file} holds {len(names)} files, not one. Unpack it into a folder.")
    return names[0]


def _uncompressed(name: PurePath) -> PurePath:
    return name.with_suffix("") if name.suffix.lower() in COMPRESSIONS else name


def _is_ignored(name: str) -> bool:
    return bool(_LITTER.fullmatch(name) or _NOTICE.fullmatch(name))


def _walk(folder: Path, *, above: frozenset[Path]) -> Iterator[Path]:
    """Every file that is not ignored. Links are followed, unless they lead back up the tree."""
    if folder.resolve() in above:
        return
    try:
        entries = sorted(entry for entry in folder.iterdir() if not _is_ignored(entry.name))
    except OSError as error:
        raise InputError(f"{folder} cannot be listed ({error}). Check its permissions.") from error
    for entry in entries:
        if entry.is_dir():
            yield from _walk(entry, above=above | {folder.resolve()})
        else:
            yield entry
