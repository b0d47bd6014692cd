"""A model's folder: the user's own, or a verified snapshot from the Hugging Face Hub."""

import glob
import re
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from grammetry.config.entries import ModelSource
from grammetry.config.load import catalog
from grammetry.downloads import look_locally, sha256
from grammetry.errors import InputError

_SMALL = ("*.json", "*.txt", "*.model", "*.spm")
_SAFE, _PICKLED = "model*.safetensors", "pytorch_model*.bin"


@dataclass(frozen=True)
class Fetched:
    folder: Path
    revision: str | None
    """The Hub commit; None for a folder of the user's, which its checksums identify."""
    checksums: dict[str, str]
    """The SHA-256 of each file of weights."""


def fetch_model(source: ModelSource, local_folder: Path | None = None) -> Fetched:
    if own := own_folder(source, local_folder):
        names = _weights([path.name for path in own.iterdir()], source)
        return Fetched(own.resolve(), None, {name: sha256(own / name) for name in names})
    folder = _from_hub(source, weights=True)
    names = _weights([path.name for path in folder.iterdir()], source)
    return Fetched(folder, folder.name, {name: _verified(folder / name) for name in names})


def fetch_tokenizer(source: ModelSource, local_folder: Path | None = None) -> Path:
    """A folder with the source's tokenizer. No weights are needed, and none are downloaded."""
    own = own_folder(source, local_folder)
    return own.resolve() if own else _from_hub(source, weights=False)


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


def _from_hub(source: ModelSource, *, weights: bool) -> Path:
    import httpx2

    try:
        return _snapshot(source, weights)
    except InputError:
        raise
    except (OSError, ValueError, httpx2.HTTPError) as error:
        raise InputError(_explain(source, error)) from None


def _snapshot(source: ModelSource, weights: bool) -> Path:
    """Only the files that are needed. Where the Hub cannot be reached, the cached revision."""
    import httpx2
    from huggingface_hub import HfApi, snapshot_download, try_to_load_from_cache
    from huggingface_hub.errors import HfHubHTTPError

    try:
        info = HfApi().model_info(source.id, revision=source.revision, timeout=30)
    except (OSError, ValueError, httpx2.HTTPError) as error:
        cached = try_to_load_from_cache(source.id, "config.json", revision=source.revision)
        if isinstance(error, HfHubHTTPError) or not isinstance(cached, str):
            raise
        return Path(cached).parent
    names = [file.rfilename for file in info.siblings or [] if "/" not in file.rfilename]
    small = [name for name in names if any(fnmatch(name, pattern) for pattern in _SMALL)]
    wanted = [*small, *(_weights(names, source) if weights else [])]
    return Path(snapshot_download(source.id, revision=source.revision, allow_patterns=wanted))


def _weights(names: list[str], source: ModelSource) -> list[str]:
    safe, pickled = ([n for n in sorted(names) if fnmatch(n, kind)] for kind in (_SAFE, _PICKLED))
    if safe or (pickled and source.allow_pickle):
        return safe or pickled
    if pickled:
        raise InputError(
            f"{source.id} has its weights only as a pickle ({pickled[0]}). Choose a revision with "
            "safetensors or, if you trust it, set allow_pickle: in the model's entry of a study, "
            "as an argument of embed, or with --allow-pickle."
        )
    raise InputError(f"{source.id} holds no weights (model.safetensors). Check the id or folder.")


def _verified(path: Path) -> str:
    """A snapshot links each large file to a blob that is named after its published SHA-256.

    That blob may in turn link to one that repositories share, whose name is another hash.
    """
    actual, published = sha256(path), path.readlink().name if path.is_symlink() else ""
    if re.fullmatch("[0-9a-f]{64}", published) and actual != published:
        raise InputError(
            f"{path.resolve()} does not match its published checksum. "
            "Delete it and run the same command again."
        )
    return actual


def _explain(source: ModelSource, error: Exception) -> str:
    from huggingface_hub.errors import GatedRepoError, HfHubHTTPError

    gated = (
        f"accept its licence at https://huggingface.co/{source.id} and log in with `hf auth login`"
    )
    if isinstance(error, GatedRepoError):
        return f"The model {source.id} is gated: {gated}."
    if isinstance(error, HfHubHTTPError | ValueError):
        return (
            f"The Hub does not give the model {source.id} at revision {source.revision}. Check the "
            f"spelling of both. If the model is gated, {gated}."
        )
    return (
        f"Cannot fetch the model {source.id} ({type(error).__name__}). Check the network and the "
        "free disk and run again, or put the model in the config's local_folder."
    )
