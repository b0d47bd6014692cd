"""Cutting documents into excerpts of one length."""

from pathlib import Path

import prose
import pytest

from grammetry import InputError
from grammetry.corpus.document import Document
from grammetry.corpus.excerpts import Excerpting, cut_excerpts, taggable, unequal_lengths
from grammetry.corpus.read import read_documents


@pytest.fixture(scope="module")
def tagged(tmp_path_factory):
    """Documents of 170, 20, 100 and 70 words."""
    path = prose.write_treebank(tmp_path_factory.mktemp("excerpts") / "a.conllu", 4)
    lengths = zip(read_documents(path), (170, 20, 100, 70), strict=True)
    return [(document, document.words[:length]) for document, length in lengths]


def cut(tagged, words=30, punctuation=True, most=100):
    return cut_excerpts(tagged, Excerpting(words, punctuation, most), Path("corpus"))


@pytest.mark.parametrize("punctuation", [True, False])
def test_excerpts_follow_one_another_and_have_the_same_number_of_measured_words(
    tagged, punctuation
):
    def measured(words):
        return [form for form in words["form"] if punctuation or form != "."]

    excerpts, (account,) = cut(tagged[:1], punctuation=punctuation)
    whole = measured(tagged[0][1])
    expected = [whole[start : start + 30] for start in range(0, len(whole) - 29, 30)]
    assert [measured(words) for _, words in excerpts] == expected
    assert (account.words, account.excerpts) == (len(whole), len(expected))
    assert account.ttr == pytest.approx(sum(len(set(e)) / 30 for e in expected) / len(expected))
    for number, (document, words) in enumerate(excerpts, 1):
        assert document.id == f"doc0#{number}" and words["start"][0] == 0
        assert [document.text[w.start : w.end] for w in words.itertuples()] == list(words["form"])
        heads = words["head"][(words["upos"] == "DET") & (words["head"] >= 0)]
        assert set(words["upos"][heads]) == {"NOUN"}


@pytest.mark.parametrize(
    ("most", "counts"),
    [(10, [5, 0, 3, 2]), (9, [4, 0, 3, 2]), (7, [2, 0, 2, 2]), (3, [1, 0, 1, 1])],
)
def test_the_cap_shortens_the_longest_documents_and_drops_none(tagged, most, counts):
    excerpts, account = cut(tagged, most=most)
    assert [each.excerpts for each in account] == counts and len(excerpts) == sum(counts)
    assert [each.excerpts for each in cut(tagged[::-1], most=most)[1]] == counts[::-1]


def test_what_cannot_be_cut_is_refused(tagged):
    with pytest.raises(InputError, match=r"more than 2 documents.*Raise compare\.max_excerpts"):
        cut(tagged, most=2)
    with pytest.raises(InputError, match=r"the longest has 170.*`join: true`"):
        cut(tagged, words=200)
    with pytest.raises(InputError, match="novel has 100,001 words"):
        list(taggable([Document("novel", "a " * 100_001)]))


def test_only_clearly_different_lengths_are_warned_of():
    assert "a: 545, b: 1,200" in unequal_lengths({"a": 545, "b": 1200})
    assert unequal_lengths({"a": 1150, "b": 1200}) == unequal_lengths({}) == ""
