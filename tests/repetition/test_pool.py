"""Which words a pooled cloud takes, through `grammetry.pool`."""

from collections import Counter
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import grammetry


def documents(counts, n=12):
    """Each has every form as often as `counts` says. A vector names its document and its word."""
    rows = [key.split("/") for key, count in counts.items() for _ in range(count)]
    made = []
    for number in range(n):
        words = pd.DataFrame(rows, columns=["form", "upos"]).sample(frac=1, random_state=number)
        words = words.assign(word=2 * np.arange(len(rows))).reset_index(drop=True)
        states = np.tile(np.c_[np.full(len(rows), number), words.word], (3, 1, 1))
        made.append(SimpleNamespace(words=words, states=states.astype(np.float32)))
    return made


def forms(tag, *counts):
    return {f"{tag.lower()}{n}/{tag}": count for n, count in enumerate(counts)}


EVEN = forms("DET", *range(1, 13)) | forms("NOUN", *range(1, 13))


def test_both_classes_have_as_many_forms_and_occurrences_each_from_another_document():
    given = documents(EVEN | forms("PROPN", 5) | forms("PUNCT", 9))
    cloud = grammetry.pool(given, forms=10, occurrences=4)
    words = cloud.words
    assert Counter(words["class"]) == {"function": 40, "content": 40}
    assert set(words.groupby("form").document.nunique()) == set(Counter(words.form).values()) == {4}
    assert (cloud.states[1] == words[["document", "word"]].to_numpy()).all()
    for row in words.itertuples():
        assert given[row.document].words.set_index("word").form[row.word] == row.form
    assert list(grammetry.measure(cloud).cid("class").group.unique()) == ["content", "function"]


def test_the_commonest_forms_of_like_frequency_are_taken():
    counts = forms("DET", 90, 40, *range(1, 13)) | forms("NOUN", *range(1, 13), *[1] * 30)
    cloud = grammetry.pool(documents(counts), forms=10)
    frequency = cloud.words.pivot_table("frequency", "pair", "class") / 12
    assert list(frequency.function) == list(frequency.content) == list(range(12, 2, -1))
    assert cloud.matching == {
        "forms": 10,
        "alike": 10,
        "function_frequency": 7.5 * 12,
        "function_share": pytest.approx(75 / 208),
        "content_frequency": 7.5 * 12,
        "content_share": pytest.approx(75 / 108),
    }


def test_where_the_classes_hardly_overlap_the_nearest_forms_are_taken_and_that_is_said():
    counts = forms("DET", 60, 2, *range(10, 19)) | forms("NOUN", *[2] * 20)
    cloud = grammetry.pool(documents(counts), forms=10)
    assert (cloud.matching["forms"], cloud.matching["alike"]) == (10, 1)
    assert "det0" not in set(cloud.words.form) and "1 of them" in repr(cloud)
    assert grammetry.pool(documents(counts), forms=50).matching["forms"] == 11


def test_a_form_of_both_classes_counts_in_its_commoner_one_whatever_its_case():
    cloud = grammetry.pool(documents(EVEN | {"up/ADP": 2, "Up/ADP": 2, "up/ADV": 3, "x/NOUN": 4}))
    up = cloud.words[cloud.words.form.str.lower() == "up"]
    assert (len(up), set(up.upos), set(up.frequency)) == (8, {"ADP"}, {48})


def test_draws_differ_and_favour_no_document():
    given = documents(EVEN | forms("ADP", 1), n=20)
    given[0] = documents({key: 9 * n for key, n in EVEN.items()}, n=1)[0]  # a long one
    draws = [grammetry.pool(given, occurrences=2, seed=seed, draw=seed).words for seed in range(15)]
    pd.testing.assert_frame_equal(draws[0], grammetry.pool(given, occurrences=2).words)
    assert not draws[0].equals(grammetry.pool(given, occurrences=2, draw=1).words)
    shares = pd.concat(draws).document.value_counts(normalize=True)
    assert len(shares) == 20 and shares.max() < 0.09


@pytest.mark.parametrize(
    ("given", "options", "message"),
    [
        (documents(EVEN, n=7), {}, "only 0 in the 7 documents.*lower `occurrences`"),
        (documents(forms("PROPN", 9)), {}, "only 0"),
        (["a text"], {}, "documents from `embed`"),
        ([], {}, "documents from `embed`"),
        (documents(EVEN), {"forms": 2}, "forms: Input should be greater"),
        (documents(EVEN), {"forms": 5000}, "over the limit"),
        (documents(EVEN), {"draw": -1}, "draw is -1"),
    ],
)
def test_what_cannot_be_pooled_is_refused(given, options, message):
    with pytest.raises(grammetry.InputError, match=message):
        grammetry.pool(given, **options)
