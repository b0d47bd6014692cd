"""A spaCy pipeline's folder: the user's own, an installed one, or conda-forge's build."""

import asyncio
import glob
import re
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from grammetry.digests import cache_folder
from grammetry.downloads import look_locally
from grammetry.errors import InputError

VERSION = "3.8.0"
"""The release of spaCy's pipelines that is downloaded."""


def fetch_tagger(name: str, local_folder: Path | None = None) -> Path:
    """The folder that holds the pipeline's config.cfg."""
    kept = cache_folder() / "taggers" / f"{name}-{VERSION}"
    if pipeline := own_tagger(name, local_folder) or _pipeline_in(kept):
        return pipeline
    try:
        # In a thread of its own, since a notebook already runs an event loop.
        with ThreadPoolExecutor(1) as thread:
            thread.submit(asyncio.run, _download(name, kept)).result()
    except Exception as error:  # rattler's errors have no common base
        raise InputError(
            f"Cannot fetch the tagger {name} from conda-forge ({error}). Check the name and the "
            f"network, or install it with `python -m spacy download {name}`, or put its folder "
            "in the config's local_folder."
        ) from None
    return kept.resolve()


def own_tagger(name: str, local_folder: Path | None = None) -> Path | None:
    """The pipeline's folder if it is the user's or installed, or None if it is ours to download."""
    path, is_package = Path(name).expanduser(), bool(re.fullmatch(r"\w+", name))
    places = [path, *look_locally(local_folder, f"{glob.escape(path.name)}*")]
    if is_package and (installed := find_spec(name)) and installed.origin:
        places.append(Path(installed.origin).parent)
    pipeline = next(filter(None, map(_pipeline_in, places)), None)
    if not (pipeline or is_package):
        raise InputError(f"There is no spaCy pipeline (no config.cfg) in {path}. Correct the path.")
    return pipeline


def _pipeline_in(folder: Path) -> Path | None:
    configs = [folder / "config.cfg", *sorted(folder.glob("*/config.cfg"))]
    return next((config.parent.resolve() for config in configs if config.is_file()), None)


async def _download(name: str, folder: Path) -> None:
    from rattler import Client, Gateway
    from rattler.package_streaming import download_and_extract

    spec = f"spacy-model-{name.lower()}=={VERSION}"
    found = await Gateway().query(["conda-forge"], ["noarch"], [spec], recursive=False)
    records = [record for channel in found for record in channel]
    if not records:
        raise LookupError(f"it has no {spec}")
    record = max(records, key=lambda record: record.build_number)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        checksum, _ = await download_and_extract(Client(), record.url, Path(scratch), record.sha256)
        if checksum != record.sha256:
            raise ValueError("the download does not match its published checksum")
        pipeline = next(Path(scratch).rglob("config.cfg")).parent
        with suppress(OSError):  # another process may have just put it there
            pipeline.rename(folder)
