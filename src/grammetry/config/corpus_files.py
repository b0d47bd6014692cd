"""Which files make up a corpus, and the format of each. Light enough to import in a Snakefile."""

import os
import re
import unicodedata
import zipfile
from collections.abc import Iterator
from pathlib import Path, PurePath
from typing import Literal

from grammetry.errors import InputError, some_of

Format = Literal[
    "text", "word", "conllu",
    "chat", "webvtt", "srt", "textgrid", "elan",
    "jsonl", "csv", "tsv", "parquet", "workbook",
]  # fmt: skip

FORMATS: dict[str, Format] = {
    ".txt": "text",
    ".md": "text",
    ".conllu": "conllu",
    ".conllup": "conllu",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".csv": "csv",
    ".tsv": "tsv",
    ".parquet": "parquet",
    ".xlsx": "workbook",
    ".xlsm": "workbook",
    ".docx": "word",
    ".cha": "chat",
    ".vtt": "webvtt",
    ".srt": "srt",
    ".textgrid": "textgrid",
    ".eaf": "elan",
}
TABLES = ("jsonl", "csv", "tsv", "parquet", "workbook")
TRANSCRIPTS = ("chat", "elan", "textgrid", "webvtt", "srt")
"""The formats that are always a transcript. A text or a Word file may be one too."""
COMPRESSIONS = (".gz", ".bz2", ".xz", ".zst", ".zip")

_LITTER = re.compile(r"\..*|~\$.*|.*~|__MACOSX|Thumbs\.db|desktop\.ini|Icon\r|_SUCCESS", re.I)
# "LICENSE-MIT" and "readme.md" describe a corpus; "Licence to kill.txt" belongs to one.
_NOTICE = re.compile(r"(?i:(licen[cs]e|copying)(\..*)?|readme([-_. ].*)?)|LICEN[CS]E[-_].*")
_NO_SUFFIX = re.compile(r"\.?\d*|.* .*|.{16,}")  # as of "wsj.0001", "Mr. Ed" or a checksum
_METADATA = re.compile(r"(participants|metadata)\.(csv|tsv|xlsx)", re.I)
_UD_RELEASE = re.compile(r".+-ud-.+\.conllu(\.\w+)?")
_UNRELEASED = "not-to-release"  # where a Universal Dependencies repository keeps its sources
_EXPORT = f"With a program that reads it, export its text as one of {', '.join(FORMATS)}."


def corpus_files(path: Path, metadata: str | None = None) -> list[Path]:
    """The files that are read, in order: the file itself, or a folder's by their names."""
    return list_corpus(path, metadata)[0]


def list_corpus(path: Path, metadata: str | None = None) -> tuple[list[Path], list[str]]:
    """The files that are read, all of one kind, and the names of whatever else a folder holds.

    The corpus's table of `metadata` may lie in the folder, and is in neither list.
    """
    if not path.exists():
        raise InputError(f"{path} does not exist. Check the path of the corpus.")
    if not path.is_dir():
        if not _declared_format(path):
            raise InputError(f"{path} is of no known format. {_EXPORT}")
        return [path], []
    found = list(_walk(path, above=frozenset()))
    if metadata and (table := Path(metadata).expanduser().resolve()).is_file():
        found = [file for file in found if file.name != table.name or file.resolve() != table]
    named: dict[str, Path] = {}
    for file in _choose(found, path):
        if (twin := named.setdefault(relative_name(file, path), file)) != file:
            raise InputError(f"{twin} and {file} are two forms of one file. Keep one of them.")
    rest = sorted(set(found) - set(named.values()))
    others = [_printable(entry.relative_to(path)) + "/" * entry.is_dir() for entry in rest]
    if not named:
        cure = f", only {some_of(others)}. {_EXPORT}" if others else ". Check the path."
        raise InputError(f"{path} holds no corpus file{cure}")
    return [named[name] for name in sorted(named)], others


def _choose(found: list[Path], folder: Path) -> list[Path]:
    """Those of a folder's files that are its corpus, rather than notes or tools that come along."""
    files = [
        file for file in found if file.name != _UNRELEASED and not _NOTICE.fullmatch(file.name)
    ]
    if any(_UD_RELEASE.fullmatch(file.name) for file in files):
        return [file for file in files if FORMATS.get(_suffix(file)) == "conllu"]
    kinds: dict[str, list[Path]] = {}
    for file in files:
        if kind := _declared_format(file):
            plain_table = kind in TABLES and kind != "workbook"
            kinds.setdefault("table" if plain_table else kind, []).append(file)
    for name in ("table", "workbook"):
        if len(kinds) > 1 and all(_METADATA.fullmatch(file.name) for file in kinds.get(name, [])):
            kinds.pop(name, None)
    others = max((kinds.pop(kind, []) for kind in ("word", "workbook", *TRANSCRIPTS)), key=len)
    # Beside files that have a suffix, a bare name at the top is most likely a Makefile.
    bare = [f for f in files if _NO_SUFFIX.fullmatch(_suffix(f)) and f.suffix.lower() != ".zip"]
    inner = [file for file in bare if file.parent != folder]
    # Word files and the like often lie beside a corpus, so they must outnumber the rest.
    rest = sum(map(len, kinds.values())) + len(inner) if kinds else len(bare) - 1
    if len(others) > max(rest, 0):
        return others
    if kinds.keys() <= {"text"}:
        return kinds["text"] + inner if kinds else bare
    if all(_suffix(file) == ".md" for file in kinds.get("text", [])):
        kinds.pop("text", None)
    if len(kinds) > 1:
        examples = " and ".join(f"{kind} files ({some[0]})" for kind, some in kinds.items())
        raise InputError(f"{folder} mixes {examples}. Name one file, or keep one kind in a folder.")
    return kinds.popitem()[1]


def is_treebank(path: Path, metadata: str | None = None) -> bool:
    """Whether a file or a folder is CoNLL-U. Faults are left to the readers."""
    try:
        first = corpus_files(path, metadata)[0] if path.is_dir() else path
        return _declared_format(first) == "conllu"
    except InputError:
        return False


def relative_name(file: Path, corpus: Path) -> str:
    """A file's name within its corpus: the same on every system, compressed or not."""
    relative = PurePath(file.name) if file == corpus else file.relative_to(corpus)
    return _printable(_uncompressed(relative))


def file_format(file: Path) -> Format:
    """The format of a file that `corpus_files` gave. One with no suffix is text."""
    return _declared_format(file) or "text"


def zip_member(file: Path) -> str:
    """The name of the one corpus file in a zip archive."""
    try:
        with zipfile.ZipFile(file) as archive:
            names = [entry.filename for entry in archive.infolist() if not entry.is_dir()]
    except (OSError, zipfile.BadZipFile) as error:
        raise InputError(f"{file} cannot be read ({error}). Copy or download it again.") from error
    names = [name for name in names if not any(map(_is_no_data, PurePath(name).parts))]
    if len(names) != 1:
        raise InputError(f"{file} holds {len(names)} files, not one. Unpack it into a folder.")
    return names[0]


def _declared_format(file: Path) -> Format | None:
    """The format that a file's suffix declares; for a zip archive, that of the file inside."""
    zipped = file.suffix.lower() == ".zip"
    return FORMATS.get(PurePath(zip_member(file)).suffix.lower() if zipped else _suffix(file))


def _suffix(name: PurePath) -> str:
    return _uncompressed(name).suffix.lower()


def _printable(name: PurePath) -> str:
    text = os.fsencode(name.as_posix()).decode(errors="backslashreplace")
    return unicodedata.normalize("NFC", text)


def _uncompressed(name: PurePath) -> PurePath:
    return name.with_suffix("") if name.suffix.lower() in COMPRESSIONS else name


def _is_no_data(name: str) -> bool:
    return bool(_LITTER.fullmatch(name) or _NOTICE.fullmatch(name))


def _walk(folder: Path, *, above: frozenset[Path]) -> Iterator[Path]:
    """Every file but the system's litter, and each folder of notices or sources as one entry.

    Links are followed, unless they lead back up the tree.
    """
    if folder.resolve() in above:
        return
    try:
        entries = sorted(entry for entry in folder.iterdir() if not _LITTER.fullmatch(entry.name))
    except OSError as error:
        raise InputError(f"{folder} cannot be listed ({error}). Check its permissions.") from error
    for entry in entries:
        if entry.is_dir() and entry.name != _UNRELEASED and not _NOTICE.fullmatch(entry.name):
            yield from _walk(entry, above=above | {folder.resolve()})
        else:
            yield entry
