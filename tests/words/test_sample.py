from collections import Counter

import pandas as pd
import prose
import pytest

from grammetry import InputError
from grammetry.config.classes import Classes
from grammetry.config.entries import Reading
from grammetry.config.study import Selection
from grammetry.corpus.document import Document, keep_words, read_sample, write_sample
from grammetry.corpus.entry import read_entry
from grammetry.corpus.fetch_tagger import fetch_tagger
from grammetry.corpus.groupings import grouping
from grammetry.corpus.read import read_documents
from grammetry.corpus.sample import Sampler
from grammetry.corpus.tagger import Tagger


@pytest.fixture(scope="module")
def tagger():
    return Tagger(fetch_tagger("en_core_web_sm"))


def take(documents, tagger, bounds, length="whitespace", **options):
    selection = Selection(min_words=bounds[0], max_words=bounds[1], max_documents=bounds[2])
    tally = Counter()
    sampler = Sampler(selection=selection, length=length, tagger=tagger, **options)
    return list(sampler(documents, tally)), dict(tally)


def test_every_document_is_kept_or_counted_by_reason(tagger):
    texts = ["a b", "a b c", " ", "a  b\nc", "a b c d e", "a b c d", "d c b", ""]
    kept, tally = take((Document(str(i), t) for i, t in enumerate(texts)), tagger, (3, 4, 2))
    assert [document.id for document, _ in kept] == ["1", "5"]
    reasons = {"empty": 2, "repeated": 1, "too_short": 1, "too_long": 1, "over_max_documents": 1}
    assert tally == reasons | {"kept": 2}


def test_length_can_be_counted_in_the_taggers_words(tagger):
    document = [Document("1", "Don't, please.")]
    assert take(document, tagger, (5, 5, 1))[1] == {"too_short": 1}
    assert take(document, tagger, (5, 5, 1), "tagger")[1] == {"kept": 1}


def test_a_long_text_is_cut_at_sentence_ends(tagger):
    text = prose.text(0, 40)
    parts, _ = take([Document("long", text)], tagger, (1, 60, 99), cut=True)
    assert " ".join(part.text.strip() for part, _ in parts) == text
    assert all(len(part.text.split()) <= 60 and words.form.iloc[-1] == "." for part, words in parts)


def test_gold_tags_need_a_treebank():
    with pytest.raises(InputError, match="'plain' has no gold tags"):
        take([Document("plain", "a b c")], None, (1, 9, 1))


def test_labels_are_matched_named_and_filtered(tmp_path):
    path = tmp_path / "corpus.csv"
    rows = ["one,x/1/,a", "two,x/2/,a", "both,x/1/,a", "both,x/2/,a", "odd,x/9/,a", "far,x/1/,b"]
    path.write_text("\n".join(["text,link,set", *rows]))
    reading = Reading(
        label_column="link",
        label_pattern=r"/(\d)/",
        label_names={"1": "first", "2": "second"},
        where={"set": "a"},
    )
    tally = Counter()
    found = [(d.text, d.label) for d in read_entry(path, reading, labelled=True, tally=tally)]
    assert found == [("one", "first"), ("two", "second"), ("odd", None)]
    assert tally == {"several_labels": 2, "filtered_out": 1}

    (tmp_path / "labels.csv").write_text("id,label\n2,mine\n")
    reading = Reading(labels_file=str(tmp_path / "labels.csv"))
    labels = [d.label for d in read_entry(path, reading, labelled=True, tally=Counter())]
    assert labels == [None, "mine", None, None, None, None]


def test_a_sample_reads_back_by_block(tmp_path):
    tagged, _ = take(
        read_documents(prose.write_treebank(tmp_path / "t.conllu", 3)), None, (1, 999, 9)
    )
    write_sample(tmp_path / "d.parquet", tmp_path / "w.parquet", tagged)
    [(number, text, words)] = read_sample(
        tmp_path / "d.parquet", tmp_path / "w.parquet", range(2, 8)
    )
    assert (number, text) == (2, prose.text(2))
    pd.testing.assert_frame_equal(words.drop(columns="word"), tagged[2][1], check_dtype=False)


WORDS = pd.DataFrame(
    {
        "form": ["The", "dogs", "bit", "Anna", "."],
        "upos": ["DET", "NOUN", "VERB", "PROPN", "PUNCT"],
        "head": [1, 2, -1, 2, 2],
        "deprel": ["det", "nsubj", "root", "obj", ""],
        "feats": ["", "Case=Nom|Number=Plur", "", "Number=Sing", ""],
    }
)


def test_heads_follow_the_words_that_are_kept():
    kept = keep_words(WORDS, pd.DataFrame({"word": [0, 2, 3]}))
    assert kept["head"].tolist() == [-1, -1, 1]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("upos", "DET NOUN VERB PROPN -"),
        ("class", "function content content - -"),
        ("deprel", "det nsubj root obj -"),
        ("head_direction", "head_after head_after - head_before -"),
        ("feats.Number", "- Plur - Sing -"),
        ("form", "the dogs bit anna ."),
        ("file:groups.csv", "- animate - animate -"),
    ],
)
def test_groupings(name, expected, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "groups.csv").write_text("Form;Group\nDogs;animate\nanna;animate\n")
    assert " ".join(grouping(name, Classes())(WORDS).fillna("-")) == expected
