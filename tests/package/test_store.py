import json

import numpy as np
import pandas as pd
import pytest
import torch
import zarr

from grammetry import InputError
from grammetry.config.study import Classes
from grammetry.models.vectors import Vectors
from grammetry.store.means import Means, group_means, mean_groups, write_means
from grammetry.store.states import Shelf, Store, write_store

STATES = torch.randn(4, 5, 3, generator=torch.Generator().manual_seed(0)) * 42_000
STATES[2] = 0


@pytest.fixture
def folder(tmp_path):
    words = pd.DataFrame({"word": [0, 1, 3, 4, 5], "pieces": 1, "shared": False})
    nothing = Vectors(STATES[:, :0], words[:0], {})
    with write_store(tmp_path / "block", {"id": "m"}, Shelf(tmp_path / "kept"), keep=True) as add:
        add(7, "seven", Vectors, STATES, words, {})
        add(8, "eight", lambda: nothing)
    return tmp_path / "block"


def test_plain_zarr_reads_a_store_without_a_warning(folder, recwarn):
    (folder / ".snakemake_timestamp").touch()
    root = zarr.open(folder / "states.zarr", mode="r")
    assert sorted(root.keys()) == ["7", "8"] and not recwarn.list
    assert root["7"].dtype == np.float32 and root["7"].chunks == (1, 5, 3)
    np.testing.assert_array_equal(root["7"][:], STATES)
    assert (root.attrs["format_version"], root.attrs["provenance"]) == (2, {"id": "m"})
    assert len([path for path in (folder / "states.zarr/7").rglob("*") if path.is_file()]) == 2


def test_a_store_gives_back_its_documents(folder):
    documents = {number: Store(folder).read(number) for number in (7, 8)}
    assert documents[7].words.word.tolist() == [0, 1, 3, 4, 5]
    assert documents[8].states.shape == (4, 0, 3)
    for state in range(4):
        np.testing.assert_array_equal(documents[7].states[state], STATES[state])


def test_states_are_not_read_under_another_key(folder):
    assert Store(folder).read(7, "seven").states.shape == STATES.shape
    with pytest.raises(InputError, match="document 7 is of another text or model"):
        Store(folder).read(7, "eight")


def test_damaged_states_leave_the_shelf_and_whole_ones_stay(folder):
    shelf = Shelf(folder.with_name("kept"))
    shelf.drop_if_damaged("seven")
    assert "seven" in shelf
    with (folder / "states.zarr/7/c.0.0.0").open("r+b") as file:  # the same file, by a hard link
        file.write(b"damaged!")
    shelf.drop_if_damaged("seven")
    assert "seven" not in shelf and "eight" in shelf


def test_a_failed_block_resumes_with_only_the_documents_that_it_still_has(tmp_path):
    vectors = Vectors(STATES, pd.DataFrame({"word": range(5)}), {})
    place = tmp_path / "b", {}, Shelf(tmp_path / "kept")
    with pytest.raises(KeyError), write_store(*place, keep=False) as add:
        add(0, "old", lambda: vectors)
        add(1, "same", lambda: vectors)
        raise KeyError
    with write_store(*place, keep=False) as add:
        add(0, "same", pytest.fail)
        add(1, "same", pytest.fail)  # two excerpts can have one text
    assert Store(tmp_path / "b").attributes["keys"] == {"0": "same", "1": "same"}
    np.testing.assert_array_equal(Store(tmp_path / "b").read(0, "same").array, STATES)
    assert [path.name for path in tmp_path.iterdir()] == ["b"]


def test_a_newer_format_is_refused(folder):
    path = folder / "states.zarr/zarr.json"
    metadata = json.loads(path.read_text())
    metadata["attributes"]["format_version"] = 99
    path.write_text(json.dumps(metadata))
    with pytest.raises(InputError, match=r"format version 99.*Upgrade"):
        Store(folder)


def test_means_are_by_group_and_read_across_blocks(tmp_path):
    states, classes = STATES.numpy(), Classes()
    means = group_means(states, ["DET", "NOUN", "PUNCT", "VERB", "ADP"], classes)
    by_name = dict(zip(mean_groups(classes), means.swapaxes(0, 1), strict=True))
    for group, rows in {"all": range(5), "content": [1, 3], "function": [0, 4], "DET": [0]}.items():
        np.testing.assert_allclose(by_name[group], states[:, rows].mean(axis=1), rtol=1e-5)
    assert np.isnan(by_name["PROPN"]).all()

    for name, documents in {"a": [(0, means), (1, 2 * means)], "b": [], "c": [(5, -means)]}.items():
        write_means(tmp_path / name, documents, mean_groups(classes), {})
    read = Means([tmp_path / name for name in "abc"])
    assert read.documents == [0, 1, 5] and read.shape == (3, 4, 11, 3)
    np.testing.assert_array_equal(read[:, 1], [means[1], 2 * means[1], -means[1]])
