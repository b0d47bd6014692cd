"""Finished documents under their keys, and the digests that keys start from."""

import hashlib
import os
import time

import pandas as pd
import pyarrow as pa
import pytest

from grammetry import digests
from grammetry.engine.own_measures import measure_digests
from grammetry.store.geometry import write_geometry
from grammetry.store.packs import Pack, Packs

COLUMNS = {"layer": "int16", "word": "int32"}


def rows(layers):
    table = pd.MultiIndex.from_product([layers, [0, 2]], names=list(COLUMNS)).to_frame(index=False)
    return pa.table(table.astype(COLUMNS)), {"note": 1}


def never():
    raise AssertionError("it was made twice")


def test_layers_kept_in_one_division_serve_another(tmp_path):
    for layers in (range(3), range(2, 5)):
        with Packs(tmp_path, COLUMNS, layers) as kept:
            kept.get("a", rows, layers)
            kept.get("empty", lambda: (pa.table({}), {"too_few_words": 2}))
    kept = Packs(tmp_path, COLUMNS, range(1, 4))
    assert kept.get("a", never)[0].equals(rows(range(1, 4))[0])
    assert kept.get("empty", never)[1] == {"too_few_words": 2}
    assert "a" not in Packs(tmp_path, COLUMNS, range(6)) and "b" not in kept


def test_a_failure_keeps_what_was_finished_and_thinning_keeps_what_is_wanted(tmp_path):
    with pytest.raises(AssertionError), Packs(tmp_path, COLUMNS) as kept:
        for key in range(20):
            kept.get(str(key), rows, range(1))
        kept.get("last", never)
    assert sorted(len(Pack(pack).notes) for pack in list(tmp_path.glob("*.parquet"))) == [4, 8, 8]
    for pack in list(tmp_path.glob("*.parquet")):
        Pack(pack).keep_only({"3", "17"})
    kept = Packs(tmp_path, COLUMNS)
    assert [key for key in map(str, range(20)) if key in kept] == ["3", "17"]
    assert kept.get("17", never)[0].equals(rows(range(1))[0])


def test_the_documents_of_a_damaged_pack_are_made_again(tmp_path):
    with Packs(tmp_path, COLUMNS) as kept:
        kept.get("a", rows, range(1))
    (pack,) = tmp_path.iterdir()
    os.truncate(pack, 100)
    assert "a" not in Packs(tmp_path, COLUMNS)


def test_geometry_takes_its_room_once_however_the_blocks_shift(tmp_path):
    cache, make = tmp_path / "cache", rows

    def write_blocks(*blocks):
        for path in tmp_path.glob("*.parquet"):
            path.unlink()
        for keys in blocks:
            with Packs(cache, COLUMNS) as kept:
                entries = [(kept.get(key, make, range(1))[0], {"key": key}) for key in keys]
                write_geometry(tmp_path / f"{keys}.parquet", enumerate(entries), {}, COLUMNS)
                kept.adopt(tmp_path / f"{keys}.parquet")
        return [{path.stat().st_ino for path in at.glob("*.parquet")} for at in (tmp_path, cache)]

    blocks, cached = write_blocks("abcdefghij", "klm")
    assert len(blocks) == 2 and blocks == cached
    opened_before, make = Packs(cache, COLUMNS), lambda _: never()
    blocks, cached = write_blocks("abcde", "fghijk", "lm")
    assert len(blocks) == 3 and blocks == cached
    assert opened_before.get("k", never)[0].equals(rows(range(1))[0])
    blocks, cached = write_blocks("abcde", "fghijk", "l")
    assert len(cached - blocks) == 1 and "m" in Packs(cache, COLUMNS)


def test_a_remembered_digest_is_not_fooled_by_a_file_s_size_and_date(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(digests, "_SETTLED_NS", 0)
    path = tmp_path / "weights"
    for content in (bytes(1 << 24), b"1" * (1 << 24)):
        time.sleep(0.02)  # a tick of the file system's clock
        path.write_bytes(content)
        os.utime(path, (1e9, 1e9))
        assert digests.sha256(path) == hashlib.sha256(content).hexdigest()
    monkeypatch.setattr(hashlib, "file_digest", never)
    assert digests.sha256(path) == hashlib.sha256(content).hexdigest()


@pytest.mark.parametrize("edited", ["lib/scale.py", "pack/inner.py", "counts.csv", "notes.py"])
def test_a_measure_s_digest_follows_the_files_that_it_uses(edited, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {
        "mine.py": "import sys, scale\nsys.path.append('lib')\nfrom pack import outer",
        "lib/scale.py": "COUNTS = open('counts.csv')",
        "pack/outer.py": "from . import inner",
    }
    for name in {*files, "pack/inner.py", "counts.csv", "notes.py"}:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(files.get(name, ""))
    before = measure_digests(["mine.py:f"])
    (tmp_path / edited).write_text(files.get(edited, "") + "\n# more")
    assert (measure_digests(["mine.py:f"]) == before) == (edited == "notes.py")
