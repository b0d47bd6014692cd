"""`grammetry clean`: the stored work that a study's config no longer uses."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import zarr

from grammetry.atomic import remove
from grammetry.errors import InputError
from grammetry.pipeline.run import lock_study
from grammetry.store import kept
from grammetry.store.formats import DocumentReader
from grammetry.store.index import Index
from grammetry.store.means import STORE
from grammetry.store.paths import kept_folder
from grammetry.store.receipts import Receipts
from grammetry.store.states import reading
from grammetry.store.study import open_study


def clean(folder: Path, delete: bool) -> None:
    open_study(folder)
    lock = lock_study(folder) if delete else None
    try:
        _clean(folder, delete)
    finally:
        if lock:
            lock.release()


def _clean(folder: Path, delete: bool) -> None:
    index = Index.read(folder / "index.json")
    used = _keys_in_use(folder, index)
    whole = [*_unused_blocks(folder, index), *_unused_states(folder, used["activations"])]
    partly = {}
    for stage in ("words", "geometry", "means"):
        for pack in (
            p for method in kept_folder(folder, stage).glob("*") for p in kept.packs(method)
        ):
            held = kept.keys_in(pack)
            if not (wanted := used[stage].intersection(held)):
                whole.append(pack)
            elif len(wanted) < len(held):
                partly[pack] = wanted, 1 - len(wanted) / len(held)

    sizes = {path: _bytes(path) for path in whole}
    sizes |= {pack: round(share * pack.stat().st_size) for pack, (_, share) in partly.items()}
    by_folder: dict[Path, int] = defaultdict(int)
    for path, size in sizes.items():
        in_kept = ".kept" in (parts := path.relative_to(folder).parts)
        by_folder[folder.joinpath(*parts[:2]) if in_kept else path] += size
    for path, size in sorted(by_folder.items()):
        part = "documents in " if path.name == ".kept" else ""
        print(f"{size / 1e6:10,.1f} MB  {part}{path}")
    total = f"{sum(sizes.values()) / 1e6:,.1f} MB"
    if not sizes:
        print(f"The config of its last run uses all the work in {folder}.")
    elif not delete:
        print(
            f"The config of the last run does not use these {total}. Add --delete to delete them."
        )
    else:
        for path in whole:
            remove(path)
        for pack, (wanted, _) in partly.items():
            kept.thin(pack, wanted)
        print(f"Deleted {total}.")


def _keys_in_use(folder: Path, index: Index) -> dict[str, set[str]]:
    """By stage. Only a finished study can say which keys it needs."""
    used: dict[str, set[str]] = defaultdict(set)
    if not index.work:
        raise InputError(f"{folder} was stored by an earlier grammetry, whose work has no keys.")
    for name, work in index.work.items():
        stage = name.partition("/")[0]
        names = {"words": ["words.parquet"], "activations": []}.get(stage, work.names)
        for path in (folder / name / file for file in names):
            receipt = Receipts(folder).read(path)
            if not (path.exists() and receipt and receipt.key == work.key):
                raise InputError(
                    f"{path} is still to be made, and may need work that looks unused. "
                    "Run the whole study first."
                )
            if stage == "words":
                used[stage].update(DocumentReader(path, "words").notes["tagging_keys"])
            elif stage == "means":
                with reading(path):
                    attributes: Any = zarr.open_array(path / STORE, mode="r").attrs
                used[stage].update(attributes["keys"])
            else:
                notes = DocumentReader(path, "geometry").notes["notes"].values()
                used[stage].update(note["key"] for note in notes)
                used["activations"].update(note["states_key"] for note in notes)
    return used


def _unused_blocks(folder: Path, index: Index) -> Iterator[Path]:
    yield from (p for p in folder.glob("words/[!.]*") if f"words/{p.name}" not in index.work)
    for stage in ("activations", "geometry", "means"):
        for path in sorted(folder.glob(f"{stage}/[!.]*/*/*/*")):
            work = index.work.get(path.parent.relative_to(folder).as_posix())
            receipt = Receipts(folder).read(path)
            if not (work and path.name in work.names and receipt and receipt.key == work.key):
                yield path


def _unused_states(folder: Path, used: set[str]) -> Iterator[Path]:
    return (path for path in kept_folder(folder, "activations").glob("*") if path.name not in used)


def _bytes(path: Path) -> int:
    """A block's states are hard links to those that are kept by key, and are counted there."""
    files = [file.stat() for file in (path, *path.rglob("*")) if file.is_file()]
    return sum(file.st_size for file in files if file.st_nlink == 1 or ".kept" in path.parts)
