import json

import pandas as pd
import prose
import pytest

from grammetry import InputError
from grammetry.config.entries import ReadingOptions
from grammetry.config.study import Classes, Selection
from grammetry.corpus.document import keep_words
from grammetry.corpus.fetch_tagger import fetch_tagger
from grammetry.corpus.groupings import grouping
from grammetry.corpus.selection import Selected
from grammetry.corpus.tagger import Tagger
from grammetry.store.words import write_sample
from studies import read_sample


@pytest.fixture(scope="module")
def tagger():
    return Tagger(fetch_tagger("en_core_web_sm"))


def unused():
    pytest.fail("the tagger was loaded")


def table(folder, texts):
    (folder / "a.jsonl").write_text("\n".join(json.dumps({"text": text}) for text in texts))
    return folder / "a.jsonl"


def take(path, bounds=(1, 9, 9), length="whitespace", labelled=False, tagger=unused, **options):
    selection = Selection(min_words=bounds[0], max_words=bounds[1], max_documents=bounds[2])
    reading = ReadingOptions(**options)
    selected = Selected(path, reading, selection, length, labelled, tagger)
    return list(selected), selected


def test_every_document_is_kept_or_named_with_its_reason(tmp_path):
    texts = ["a b", "a b c", " ", "a  b\nc", "a b c d e", "a b c d", "d c b", ""]
    kept, selected = take(table(tmp_path, texts), (3, 4, 2))
    assert [document.id for document in kept] == ["2", "6"]
    selected.write(tmp_path / "accounting.csv", tmp_path / "left_out.csv")
    assert (tmp_path / "left_out.csv").read_text().split() == [
        *("id,reason,repeats", "1,too_short,", "3,empty,", "4,repeated,2", "5,too_long,"),
        *("7,over_max_documents,", "8,empty,"),
    ]
    counts = pd.read_csv(tmp_path / "accounting.csv").set_index("reason")["count"].to_dict()
    reasons = {"empty": 2, "repeated": 1, "too_short": 1, "too_long": 1, "over_max_documents": 1}
    assert counts == reasons | {"kept": 2}


def test_the_id_of_a_left_out_document_is_no_formula(tmp_path):
    (tmp_path / "a.csv").write_text("id,text\n=1+1,same\n@b,same\n")
    take(tmp_path / "a.csv")[1].write(tmp_path / "accounting.csv", tmp_path / "left_out.csv")
    assert (tmp_path / "left_out.csv").read_text().split()[1] == "'@b,repeated,'=1+1"


def test_length_can_be_counted_in_the_taggers_words(tmp_path, tagger):
    path = table(tmp_path, ["Don't, please."])
    with pytest.raises(InputError, match="1 too short; their lengths run from 2 to 2"):
        take(path, (5, 5, 1))
    assert take(path, (5, 5, 1), "tagger", tagger=lambda: tagger)[1].tally == {"kept": 1}


def test_a_long_text_is_cut_at_sentence_ends(tmp_path, tagger):
    text = prose.text(0, 40)
    parts, _ = take(table(tmp_path, [text]), (1, 60, 99), tagger=lambda: tagger, cut=True)
    assert " ".join(part.text for part in parts) == text
    assert all(len(part.text.split()) <= 60 and part.text.endswith(".") for part in parts)


def test_gold_tags_need_a_treebank(tmp_path):
    with pytest.raises(InputError, match="document 1 has no gold tags"):
        take(table(tmp_path, ["a b c"]), tagger=None)


def test_labels_are_matched_named_and_filtered(tmp_path):
    path = tmp_path / "corpus.csv"
    rows = ["one,x/1/,a", "two,x/2/,a", "both,x/1/,a", "both,x/2/,a", "odd,x/9/,a", "far,x/1/,b"]
    path.write_text("\n".join(["text,link,set", *rows]))
    kept, selected = take(
        path,
        labelled=True,
        label_column="link",
        label_pattern=r"/(\d)/",
        label_names={"1": "first", "2": "second"},
        where={"set": "a"},
    )
    assert [(d.text, d.label) for d in kept] == [("one", "first"), ("two", "second")]
    assert [row[:2] for row in selected.left_out] == [
        *(("3", "several_labels"), ("4", "several_labels")),
        *(("5", "unlabelled"), ("6", "filtered_out")),
    ]

    (tmp_path / "labels.csv").write_text("id,label\n2,mine\n")
    kept, _ = take(path, labelled=True, labels_file=str(tmp_path / "labels.csv"))
    assert [(d.id, d.label) for d in kept] == [("2", "mine")]


def test_a_sample_reads_back(tmp_path):
    kept, _ = take(prose.write_treebank(tmp_path / "t.conllu", 3), (1, 999, 9), tagger=None)
    tagged = [(document, document.words) for document in kept]
    write_sample(tmp_path / "d.parquet", tmp_path / "w.parquet", tagged)
    [(number, text, words)] = read_sample(tmp_path / "d.parquet", tmp_path / "w.parquet")[2:]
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
