"""A model's folder: the user's own, or a verified snapshot from the Hugging Face Hub.

The Hub's client is imported only to download, since every parse of the workflow calls own_folder.
"""

import glob
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from grammetry.config.entries import ModelSource
from grammetry.config.load import catalog
from grammetry.digests import sha256
from grammetry.downloads import hub_fault, look_locally, not_fetched, retried, verify_cached
from grammetry.errors import InputError
from grammetry.models.files import TOKENIZER_FILES, refuse_adapter, weight_names

_SMALL = ("*.json", "*.txt", "*.model", "*.spm")


@dataclass(frozen=True)
class Fetched:
    folder: Path
    revision: str | None
    """The Hub commit; None for a folder of the user's, which its checksums identify."""
    checksums: dict[str, str]
    """The SHA-256 of each file of weights."""


def fetch_model(source: ModelSource, local_folder: Path | None = None) -> Fetched:
    if own := own_folder(source, local_folder):
        names = _weights(source, own)
        if missing := _missing(own, names):
            raise InputError(f"{own} lacks {missing}. Copy or save the whole model again.")
        return Fetched(own.resolve(), None, {name: sha256(own / name) for name in names})
    folder = _snapshot(source, weights=True)
    checksums = {name: verify_cached(folder / name) for name in _weights(source, folder)}
    return Fetched(folder, folder.name, checksums)


def fetch_tokenizer(source: ModelSource, local_folder: Path | None = None) -> Path:
    """A folder with the source's tokenizer. No weights are needed, and none are downloaded."""
    own = own_folder(source, local_folder)
    return own.resolve() if own else _snapshot(source, weights=False)


def own_folder(source: ModelSource, local_folder: Path | None = None) -> Path | None:
    """The user's folder for this source, or None if it has to come from the Hub.

    A folder cannot say which revision it holds, so for a special one its name must.
    """
    path = Path(source.id).expanduser()
    if path.is_dir():
        return path
    if path.is_absolute() or source.id.startswith("."):
        raise InputError(f"There is no model folder {path}. Correct the path.")
    pins = [entry.get("revision") for entry in catalog()["models"].values()]
    for suffix in (f"@{source.revision}", *([""] if source.revision in ("main", *pins) else [])):
        found = look_locally(local_folder, f"{glob.escape(source.id + suffix)}/*config.json")
        if local_folder is not None:  # deeper down, a bare name may be another publisher's model
            found += (local_folder.expanduser() / (path.name + suffix)).glob("*config.json")
        if config := next(filter(Path.is_file, found), None):
            return config.parent
    return None


def _snapshot(source: ModelSource, *, weights: bool) -> Path:
    """Download what is needed. If that fails for any reason, a whole cached copy serves."""
    try:
        return _download(source, weights)
    except InputError:
        raise
    except Exception as error:  # the errors of the Hub's clients have no common base
        fault = hub_fault(error, source.id, source.revision)
    folder, published = _cached(source)
    if folder:
        needed = {"config.json"} if weights else set()
        needed |= {name for name in published if _matches(name, TOKENIZER_FILES)}
        if weights:
            needed |= {*(weight_names(folder, published) or ["model.safetensors"])}
            refuse_adapter(source.id, published)
        if not (missing := _missing(folder, needed)):
            return folder
        fault += f" The cached copy lacks {missing}."
    raise not_fetched(f"the model {source.id}", fault)


@retried
def _download(source: ModelSource, weights: bool) -> Path:
    from huggingface_hub import model_info, snapshot_download

    def files(revision: str, names: list[str]) -> Path:
        patterns = [glob.escape(name) for name in names]
        folder = Path(snapshot_download(source.id, revision=revision, allow_patterns=patterns))
        if missing := _missing(folder, names):  # the client may pass off a cached part as the whole
            raise OSError(f"{missing} did not arrive")
        return folder

    # Asked first because snapshot_download would wait for ever on a Hub that does not answer.
    info = model_info(source.id, revision=source.revision, timeout=30)
    published = [file.rfilename for file in info.siblings or []]
    folder = files(source.revision, [name for name in published if _matches(name, _SMALL)])
    return files(folder.name, _weights(source, folder, published)) if weights else folder


def _cached(source: ModelSource) -> tuple[Path | None, list[str]]:
    """The revision's folder in the cache, and its files on the Hub if the cache lists them."""
    from huggingface_hub import errors, get_cached_repo_tree, snapshot_download

    folder, name, revision = None, source.id, source.revision
    with suppress(OSError, ValueError, errors.CachedRepoTreeNotFoundError):
        folder = Path(
            snapshot_download(name, revision=revision, allow_patterns=[], local_files_only=True)
        )
        return folder, [file.path for file in get_cached_repo_tree(name, revision=revision)]
    return folder, []


def _weights(source: ModelSource, folder: Path, published: Collection[str] = ()) -> list[str]:
    """The files of weights that the model will be loaded from."""
    refuse_adapter(source.id, [*published, *(path.name for path in folder.glob("*"))])
    names = sorted({name for name in weight_names(folder, published) if not name.endswith(".json")})
    if not names:
        raise InputError(
            f"{source.id} holds no weights (model.safetensors). Check the id or folder."
        )
    pickled = [name for name in names if not name.endswith(".safetensors")]
    if pickled and not source.allow_pickle:
        raise InputError(
            f"{source.id} has its weights only as a pickle ({pickled[0]}). Choose a revision with "
            "safetensors or, if you trust it, set allow_pickle: in the model's entry of a study, "
            "as an argument of embed, or with --allow-pickle."
        )
    return names


def _matches(name: str, patterns: Collection[str]) -> bool:
    return "/" not in name and any(fnmatch(name, pattern) for pattern in patterns)


def _missing(folder: Path, names: Collection[str]) -> str:
    return ", ".join(sorted(name for name in names if not (folder / name).is_file()))
