"""Where downloads are kept, how they are checked, and what to say when one fails."""

import hashlib
from pathlib import Path

import tenacity

from grammetry.digests import sha256
from grammetry.errors import InputError, gist


def verify_cached(path: Path) -> str:
    """The SHA-256 of a file in the Hub's cache, held to the hash that the Hub published for it.

    The file links to a blob that is named after that hash. The blob may in turn link to one that
    repositories share, whose name is a hash of another kind.
    """
    actual, published = sha256(path), path.readlink().name if path.is_symlink() else ""
    if len(published) == len(actual) and published != actual and published != _git_sha256(path):
        raise InputError(
            f"{path.resolve()} does not match its published checksum. "
            "Delete it and run the same command again."
        )
    return actual


def _git_sha256(path: Path) -> str:
    """How a repository in git's SHA-256 format names its small files."""
    with path.open("rb") as file:
        start = hashlib.sha256(b"blob %d\0" % path.stat().st_size)
        return hashlib.file_digest(file, lambda: start).hexdigest()


def _cause(error: BaseException) -> BaseException:
    """The Hub's client reports many faults as a file that is missing from its cache."""
    from huggingface_hub.errors import LocalEntryNotFoundError

    while isinstance(error, LocalEntryNotFoundError) and error.__cause__:
        error = error.__cause__
    return error


def _status(error: BaseException) -> int:
    """The HTTP status behind an error, or 0 if no server answered."""
    return getattr(getattr(_cause(error), "response", None), "status_code", 0)


retried = tenacity.retry(
    retry=tenacity.retry_if_exception(lambda error: _status(error) >= 500),
    stop=tenacity.stop_after_attempt(3),
    wait=tenacity.wait_exponential(multiplier=2),
    reraise=True,
)
"""Wraps a download, so that after a server's error it is tried again in 2 and then 4 seconds."""


def hub_fault(error: BaseException, repository: str, revision: str) -> str:
    """Why the Hub's client failed, and the cure. A dataset's repository is datasets/OWNER/NAME."""
    from huggingface_hub import errors

    error, status = _cause(error), _status(error)
    reason = " ".join((getattr(error, "server_message", None) or "").split())
    said = f' The Hub says: "{reason[:300]}"' if reason else ""
    match error:
        case errors.GatedRepoError() if said and status == 403:  # the user is logged in already
            return f"It is gated.{said} See https://huggingface.co/{repository}."
        case errors.GatedRepoError():
            return (
                f"It is gated: accept its licence at https://huggingface.co/{repository} "
                "and log in with `hf auth login`."
            )
        case errors.RevisionNotFoundError():
            return f"It has no revision {revision}. Check the spelling."
        case errors.RemoteEntryNotFoundError():
            return f"It has no such file at revision {revision}. Check the spelling."
        case errors.OfflineModeIsEnabled():
            return "HF_HUB_OFFLINE forbids downloads. Unset it and run again."
    if status in (401, 404) or isinstance(error, errors.HFValidationError):
        return (
            "The Hub shows nothing of that name. Check the spelling. If it is private, or your "
            "login has expired, log in with `hf auth login`."
        )
    if status == 403:
        return (
            "The Hub, or a proxy before it, refuses access (403). Check your login with "
            f"`hf auth whoami`, and that its token may read this repository.{said}"
        )
    if status == 429:
        return (
            "The Hub has had too many requests from here (429). Wait a few minutes and run again."
        )
    if status >= 500:
        return f"The Hub is out of service ({status}). Run again later."
    return (
        f"The download failed ({gist(error)}). Check the network and the free disk, and run again."
    )


def not_fetched(what: str, fault: str) -> InputError:
    return InputError(
        f"Cannot fetch {what}. {fault} "
        "If you have a copy, put it in the folder that the config key local_folder names."
    )


def look_locally(local_folder: Path | None, pattern: str) -> list[Path]:
    """What matches in the user's folder, or up to two folders below it."""
    if local_folder is None:
        return []
    folder = local_folder.expanduser()
    if not folder.is_dir():
        raise InputError(f"local_folder: there is no folder {folder}. Correct or remove the key.")
    return [path for depth in ("", "*/", "*/*/") for path in sorted(folder.glob(depth + pattern))]
