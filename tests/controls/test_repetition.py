"""The controls of repetition, against the plain estimators and against planted ranks."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from planted import CLASSES, permuted_curves, planted_document, planted_words

import grammetry
from grammetry.analyses.controls.permutation import (
    BAND_COLUMNS,
    PERMUTED_COLUMNS,
    null_band,
    permute_tags,
)
from grammetry.analyses.controls.repetition import (
    CURVE_COLUMNS,
    bands,
    controlled_curves,
    controlled_values,
    mixed_counts,
    mixed_shares,
)
from grammetry.analyses.statistics import form_numbers
from grammetry.geometry.result import Measured


@pytest.fixture(scope="module")
def documents():
    return [planted_document(number) for number in range(3)]


def plain(document, labels):
    geometry = document.geometry
    table = geometry.cii(labels).assign(cid=geometry.cid(labels).cid)
    return table.set_index(["layer", "group"])[["cid", "to_first", "to_last"]]


def wide(values):
    return values.pivot(index=["layer", "group"], columns="measure", values="value").rename_axis(
        columns=None
    )


def count_matched(document, classes):
    return controlled_values(document, classes).query("control == 'count_matched'")


def with_values(document, values):
    """The document with each word's ranks, and its kA out of 1,000, set to its value."""
    tiled = np.tile(values, (len(document.geometry.layers), 1))
    arrays = {"rank_to_first": tiled, "k_a": tiled, "k_b": np.full_like(tiled, 1000)}
    return replace(document, geometry=replace(document.geometry, **arrays))


def test_bands_count_lower_cased_forms():
    words = pd.DataFrame({"form": ["The", "the", "THE", "the", "NA", "a", "A", "a", "b", "b"]})
    assert list(bands(form_numbers(words))) == [2, 2, 2, 2, 0, 1, 1, 1, 1, 1]


def test_a_form_is_lower_cased_as_the_barred_neighbours_are():
    assert list(form_numbers(pd.DataFrame({"form": ["ΟΔΟΣ", "οδος", "İ", "i"]}))) == [0, 0, 1, 2]


def test_shares_count_the_words_of_bands_with_both_classes():
    words = planted_words(np.random.default_rng(0), {1: 3, 8: 1}, {1: 4, 2: 1})
    shares = mixed_shares(mixed_counts(words, CLASSES), CLASSES).set_index("group")
    assert list(shares.share[["function", "content", "DET", "ADP"]]) == [3 / 11, 4 / 6, 1 / 9, 1]
    assert list(shares.testable[["function", "content", "PROPN"]]) == [False, True, False]


def test_a_band_is_the_plain_estimate_of_its_words(documents):
    document = documents[0]
    count = document.words.form.map(Counter(document.words.form))
    expected = plain(document, document.words.upos.where(count.between(8, 15))).dropna(how="all")
    expected.loc[0, "cid"] = np.nan
    found = wide(controlled_values(document, CLASSES).query("control == 'by_band' and band == 3"))
    assert len(found) == 7 * 3
    pd.testing.assert_frame_equal(found[list(expected)], expected)


def test_barred_curves_are_means_over_words_then_documents(documents):
    means = [d.geometry.barred_to_last[2, d.words.upos == "DET"].mean() for d in documents]
    curves = controlled_curves(controlled_values(d, CLASSES) for d in documents)
    assert not curves.duplicated(CURVE_COLUMNS[:5]).any()
    row = curves.set_index(CURVE_COLUMNS[:5]).loc["barred", "all", "to_last", 2, "DET"]
    assert list(row) == pytest.approx([np.mean(means), np.std(means, ddof=1) / 3**0.5, 3])


@pytest.mark.parametrize("effect", [1, 3])
def test_matching_removes_the_band_and_keeps_the_class(documents, effect):
    words = documents[0].words
    values = (
        16
        // 2 ** bands(form_numbers(words))
        * np.where(words.upos.isin(CLASSES.content), effect, 1)
    )
    document = with_values(documents[0], values)
    before = plain(document, words.upos).loc[3]
    after = wide(count_matched(document, CLASSES)).loc[3]
    assert before.to_first["NOUN"] > 1.5 * effect * before.to_first["DET"]
    assert after.to_first["NOUN"] == pytest.approx(effect * after.to_first["DET"])
    shift = np.log(effect) / np.log(document.geometry.tau[3])
    assert after.cid["NOUN"] - after.cid["DET"] == pytest.approx(shift)


def test_matching_changes_nothing_where_nothing_repeats(documents):
    words = documents[0].words
    document = replace(documents[0], words=words.assign(form=words.index.astype(str)))
    expected = plain(document, words.upos).drop(0)
    found = wide(count_matched(document, CLASSES))
    pd.testing.assert_frame_equal(found.loc[expected.index], expected)


def test_permutation_zero_is_the_plain_curve(documents):
    expected = (
        pd.concat(plain(d, d.words.upos) for d in documents).groupby(["layer", "group"]).mean()
    )
    band = null_band(permuted_curves(iter(documents), classes=CLASSES, seed=0, permutations=20))
    found = band.pivot(index=["layer", "group"], columns="measure", values="observed")
    expected = expected.drop(0)
    np.testing.assert_allclose(found.loc[expected.index, list(expected)], expected)


def test_tags_move_within_their_band():
    tags, band = np.arange(12), np.arange(12) % 3
    permuted = permute_tags(tags, band, 50, np.random.default_rng(0))
    assert (permuted[0] == tags).all()
    assert (permuted % 3 == band).all()
    assert (np.sort(permuted) == tags).all()
    assert set(permuted[:, 0]) == {0, 3, 6, 9}


def test_all_occurrences_of_a_word_move_together(documents):
    """With one type a tag, a tag's mean can only be the value of one whole type."""
    n = documents[0].geometry.n_words
    kind = np.arange(n) % 2
    words = pd.DataFrame(
        {"form": np.array(["the", "cat"])[kind], "upos": np.array(["DET", "NOUN"])[kind]}
    )
    document = with_values(replace(documents[0], words=words), 1 + kind)
    table = permuted_curves([document], classes=CLASSES, seed=0, permutations=30)
    means = table.query("measure == 'to_first' and group == 'DET'")["mean"] * n / 2
    assert set(means.round(9)) == {1, 2}


def test_the_seed_alone_decides_the_permutations(documents):
    def run(order, seed):
        return permuted_curves(order, classes=CLASSES, seed=seed, permutations=5)

    pd.testing.assert_frame_equal(run(documents, 0), run(documents[::-1], 0))
    assert not run(documents, 0).equals(run(documents, 1))


@pytest.mark.parametrize("tags", [None, ["X"] * 5, ["DET"] * 5])
def test_too_little_data_gives_missing_values_in_the_right_columns(tags):
    corpus = []
    if tags:
        words = pd.DataFrame({"form": list("abcde"), "upos": tags})
        states = np.random.default_rng(0).standard_normal((3, 5, 4))
        corpus = [Measured(0, words, grammetry.measure(states))]
    curves = controlled_curves(controlled_values(d, CLASSES) for d in corpus)
    permuted = permuted_curves(corpus, classes=CLASSES, seed=0, permutations=5)
    assert (list(curves), len(curves)) == (CURVE_COLUMNS, 0)
    assert (list(permuted), list(null_band(permuted))) == (PERMUTED_COLUMNS, BAND_COLUMNS)
    assert permuted["mean"].isna().all()
    for document in corpus:
        assert not mixed_shares(mixed_counts(document.words, CLASSES), CLASSES).testable.any()
