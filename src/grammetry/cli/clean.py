"""`grammetry clean`: the cached work that a study's config no longer uses."""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import zarr

from grammetry.atomic import remove
from grammetry.errors import InputError
from grammetry.pipeline.run import lock_study
from grammetry.store.formats import DocumentReader
from grammetry.store.index import Index
from grammetry.store.means import STORE
from grammetry.store.packs import Pack
from grammetry.store.paths import kept_folder
from grammetry.store.states import reading
from grammetry.store.study import open_study


def clean(folder: Path, delete: bool) -> None:
    open_study(folder)
    with ExitStack() as stack:
        if delete:
            stack.callback(lock_study(folder).release)
        used, sizes = set(_keys_in_use(folder)), Counter[Path]()
        for path, share, pack in _unused(folder, used):
            cache = kept_folder(folder, path.relative_to(folder).parts[0])
            files = (file for file in (path, *path.rglob("*")) if file.is_file())
            sizes[cache] += round(share * sum(file.stat().st_size for file in files))
            if delete and pack:
                pack.keep_only(used)
            elif delete:
                remove(path)
    for cache, size in sorted(sizes.items()):
        print(f"{size / 1e6:10,.1f} MB  documents in {cache}")
    total = f"{sizes.total() / 1e6:,.1f} MB"
    if not sizes:
        print(f"The config of its last run uses all the work in {folder}.")
    elif delete:
        print(f"Deleted {total}.")
    else:
        print(
            f"The config of the last run does not use these {total}. Add --delete to delete them."
        )


def _keys_in_use(folder: Path) -> Iterator[str]:
    """Only a finished study can say which keys it needs."""
    index = Index.read(folder / "index.json")
    paths = [folder / name for name in index.keyed]
    if not (paths and all(map(Path.exists, paths))) or index.is_overtaken(folder):
        raise InputError(
            f"The last run in {folder} did not finish, or was made by an earlier grammetry. It may "
            "need work that looks unused. Run the whole study first."
        )
    for path in paths:
        if path.name == "keys.json":
            yield from json.loads(path.read_bytes())
        elif path.name == "words.parquet":
            yield from DocumentReader(path, "words").notes["tagging_keys"]
        elif path.is_dir():
            with reading(path):
                attributes: Any = zarr.open_array(path / STORE, mode="r").attrs
            yield from attributes["keys"]
        else:
            for note in DocumentReader(path, "geometry").notes["notes"].values():
                yield from (note["key"], note["states_key"] if index.keeps_states else "")


def _unused(folder: Path, used: set[str]) -> Iterator[tuple[Path, float, Pack | None]]:
    """Each file or folder that holds unused work, that work's share of it, and its pack."""
    states = kept_folder(folder, "activations").glob("*")
    yield from ((path, 1, None) for path in sorted(states) if path.name not in used)
    for path in sorted(folder.glob("*/.kept/*/*.parquet")):
        try:
            pack = Pack(path)
        except (InputError, ValueError):  # damaged, or half-written
            yield path, 1, None
            continue
        if unused := pack.notes.keys() - used:
            yield path, len(unused) / len(pack.notes), pack
