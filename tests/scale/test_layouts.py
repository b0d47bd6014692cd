"""However the work is cut and wherever the states live, the tables are the same."""

import pandas as pd
import pytest

from grammetry.analyses.role import jobs as role
from grammetry.analyses.role.words import draw_words
from grammetry.config.study import Classes
from grammetry.store.formats import DocumentReader


def test_a_draw_made_block_by_block_is_the_draw_from_all_words(stored, tmp_path):
    words = stored.results / "words/prose.curves/words.parquet"
    geometry = sorted(stored.results.glob("geometry/*/*/*/*.parquet"), reverse=True)
    role.draw(tmp_path / "drawn", words, geometry * 2, 2, Classes(), 300, 3, seed=1)
    every = DocumentReader(words, "words").read_all()
    expected = draw_words([every], Classes(), words=300, repetitions=3, seed=1)
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "drawn"), expected, check_dtype=False)


@pytest.mark.long
def test_streaming_gives_the_tables_of_zarr(tagged, assert_clean):
    tagged.config["activations"] = {"mode": "stream"}
    tagged.config["extraction"] = {"device": "cpu"}
    tagged.run("average_curves")
    assert not (tagged.results / "activations").exists()
    assert_clean(tagged)


@pytest.mark.long
def test_the_literal_grid_measured_on_one_thread_equals_blocks_on_two(tagged, clean):
    tagged.config["curves"]["max_documents"] = 2
    tagged.config["jobs"] = {"documents": 1, "layers": 1}
    tagged.run("average_curves", "--set-threads", "measure_geometry=1")
    assert len(list(tagged.results.glob("geometry/*/*/*/*.parquet"))) == 2 * 7
    for name in ("cid", "cii"):
        ours, theirs = (
            pd.read_parquet(study.results / f"groups/main/prose.curves/tiny/{name}.parquet")
            for study in (tagged, clean)
        )
        pd.testing.assert_frame_equal(ours, theirs.query("document < 2"), check_exact=True)
