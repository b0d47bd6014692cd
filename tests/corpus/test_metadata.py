"""What is known of a document beside its text: where it comes from, and how it is kept."""

import datetime
import json
from pathlib import Path

import pandas as pd
import pytest
from openpyxl import Workbook

from grammetry import InputError
from grammetry.config.entries import ReadingOptions
from grammetry.config.study import Selection
from grammetry.corpus.document import WORD_COLUMNS, Document
from grammetry.corpus.selection import Selected
from grammetry.corpus.text import warn_once
from grammetry.store.words import read_metadata, write_sample


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    warn_once.cache_clear()


def take(path, files=None, min_words=1, **options):
    for name, content in (files or {}).items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    settings = Selection(min_words=min_words), "whitespace", False, pytest.fail
    return list(Selected(Path(path), ReadingOptions(**options), *settings))


def known(*arguments, **options):
    return {document.id: document.metadata for document in take(*arguments, **options)}


@pytest.mark.parametrize("suffix", ["jsonl", "parquet"])
def test_other_columns_are_metadata_unless_they_hold_text_or_lists(suffix):
    rows = [
        {"text": "a", "Age ": 7.0, "summary": "short", "tags": ["x"], "meta": {"set": "Wiki"}},
        {"text": "b", "Age ": None, "summary": "long " * 30, "tags": [], "meta": {"set": "Law"}},
    ]
    Path("a.jsonl").write_text("\n".join(map(json.dumps, rows)))
    pd.DataFrame(rows).to_parquet("a.parquet")
    assert known(f"a.{suffix}") == {"1": {"age": "7", "meta.set": "Wiki"}, "2": {"meta.set": "Law"}}


def test_columns_with_no_name_of_their_own_are_passed_over():
    assert known("a.csv", {"a.csv": ",text,note,Note,sex\n0,a,x,y,f\n"}) == {"1": {"sex": "f"}}


TALK = """participant,visit,speaker,onset,group,text
A,1,PAR,1,patient,one
B,1,PAR,1,control,two
A,1,INV,2,,never
A,1,PAR,3,,three
C,1,INV,1,control,never more
A,2,PAR,1,patient,four
B,1,PAR,2,control,five
"""
JOINED = {"id_column": "participant", "join": True, "where": {"speaker": "PAR"}}


def test_joined_rows_keep_their_order_and_only_what_they_share():
    visits = take("a.csv", {"a.csv": TALK}, **JOINED | {"id_column": ["participant", "visit"]})
    assert [(d.id, d.text) for d in visits] == [
        ("A/1", "one\nthree"),
        ("B/1", "two\nfive"),
        ("A/2", "four"),
    ]
    assert visits[2].metadata == {
        "participant": "A",
        "visit": "2",
        "speaker": "PAR",
        "group": "patient",
    }
    assert known("a.csv", **JOINED)["B"] == {
        "participant": "B",
        "speaker": "PAR",
        "group": "control",
    }


def test_a_stray_value_or_spelling_among_joined_rows_is_named(caplog):
    rows = "".join(f"{id_},PAR,x,{id_} {n}\n" for id_ in "ABC" for n in range(2))
    table = f"participant,speaker,group,text\n{rows}C,PAR,y,more\nA,par:,x,found\n"
    assert [m.get("group") for m in known("a.csv", {"a.csv": table}, **JOINED).values()] == [
        "x",
        "x",
        None,
    ]
    assert "the rows of C differ in 'group'" in caplog.text
    assert take("a.csv", **JOINED)[0].text == "A 0\nA 1\nfound"
    assert "found" not in [document.text for document in take("a.csv", where=JOINED["where"])]
    assert "rows whose 'speaker' is 'par:' are left out" in caplog.text
    with pytest.raises(InputError, match="both the ids 'A' and 'a'"):
        take("a.csv", {"a.csv": table + "a,PAR,x,split\n"}, **JOINED)


def test_speech_that_where_may_have_lost_by_mistake_is_named(caplog):
    table = "participant,speaker,text\nA,PAR,one\nA,INV,so\nA,,\nB,par,two\n"
    assert len(take("a.csv", {"a.csv": table}, **JOINED)) == 2 and not caplog.text
    assert len(take("a.csv", {"a.csv": table + "B,,more\nC,PAT,three\n"}, **JOINED)) == 2
    assert "rows with no 'speaker' are left out of B." in caplog.text
    assert "have no speaker 'PAR' and are left out: C." in caplog.text
    take(
        "chat",
        {"chat/a.cha": "*PAR:\tone .\n", "chat/b.cha": "*PAT:\ttwo .\n"},
        where=JOINED["where"],
    )
    assert "have no speaker 'PAR' and are left out: b.cha." in caplog.text


def test_tables_without_ids_are_joined_by_file():
    files = {f"t/{name}.csv": f"text\n{name}\nmore\n" for name in "ab"}
    assert [(d.id, d.text) for d in take("t", files, join=True)] == [
        ("a.csv", "a\nmore"),
        ("b.csv", "b\nmore"),
    ]


def test_utterances_get_the_advice_to_join_them(caplog):
    with pytest.raises(InputError, match=r"look like utterances.*`join: true`") as refusal:
        take("a.csv", {"a.csv": TALK}, min_words=100)
    assert "min_words" not in str(refusal.value)
    assert take("a.csv") and "a.csv is not joined" in caplog.text


def test_a_file_is_described_by_its_subfolder_and_name():
    files = {"t/news/Amazon-adv.txt": "a", "t/WNL Bonus-pay-ele.txt": "b"}
    pattern = r"(?P<article>.+)-(?P<level>adv|ele)"
    assert known("t", files, name_pattern=pattern) == {
        "WNL Bonus-pay-ele.txt": {"article": "WNL Bonus-pay", "level": "ele"},
        "news/Amazon-adv.txt": {"folder": "news", "article": "Amazon", "level": "adv"},
    }
    assert list(known("t", name_pattern=pattern, where={"level": "adv"}, id_column="article")) == [
        "Amazon"
    ]
    with pytest.raises(InputError, match=r"notes\.txt does not fit the name_pattern"):
        take("t", {"t/notes.txt": "c"}, name_pattern=pattern)


PEOPLE = "id,group,age,seen\n7,patient,61.5,2024-03-01\n8,control,,2024-03-02\n"
SAVED = {
    "clean.csv": PEOPLE,
    "bom and crlf.csv": "\ufeff" + PEOPLE.replace("\n", "\r\n"),
    "utf-16.tsv": PEOPLE.replace(",", "\t").encode("utf-16"),
    "decimal comma.csv": PEOPLE.replace(",", ";").replace(".", ","),
    "titled.csv": "Our people, 2024\n\n" + PEOPLE.replace("id,group", " ID , Group") + ",,,\n",
    "float ids.csv": PEOPLE.replace("7,", "7.0,").replace("8,", "8.0,"),
    "padded ids.csv": PEOPLE.replace("7,", " 007,"),
    "missing.tsv": PEOPLE.replace(",,", ",n/a,").replace(",", "\t"),
    "file names.csv": PEOPLE.replace("id", "file").replace("7,", "7.txt,").replace("8,", "8.txt,"),
    "a row twice.csv": PEOPLE + PEOPLE.splitlines()[1],
    "book.xlsx": None,
}


@pytest.mark.parametrize("name", SAVED)
def test_a_metadata_table_as_people_save_it_gives_the_clean_result(name, caplog):
    take("t", {"t/7.txt": "a", "t/8.txt": "b"})
    book = Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet()
    sheet.append(["Id", "Group ", "Age", "Seen"])
    sheet.append([7.0, "patient", 61.5, datetime.datetime(2024, 3, 1)])
    sheet.append([8, "control ", None, datetime.date(2024, 3, 2)])
    if SAVED[name] is None:
        book.save(f"t/{name}")
    assert known("t", SAVED[name] and {f"t/{name}": SAVED[name]}, metadata=f"t/{name}") == {
        "7.txt": {"group": "patient", "age": "61.5", "seen": "2024-03-01"},
        "8.txt": {"group": "control", "seen": "2024-03-02"},
    }
    assert not caplog.text


def test_ids_on_one_side_only_are_named_and_each_visit_finds_its_person(caplog):
    files = {"a.csv": TALK, "p.tsv": "Participant\tage\nA\t60\nD\t70\n"}
    options = JOINED | {"id_column": ["participant", "visit"], "metadata": "p.tsv"}
    ages = {id_: about.get("age") for id_, about in known("a.csv", files, **options).items()}
    assert ages == {"A/1": "60", "B/1": None, "A/2": "60"}
    assert "p.tsv has no row for these documents: B/1." in caplog.text
    assert "no text for these ids of p.tsv: D." in caplog.text
    assert list(known("a.csv", **options | {"where": {"age": "60", "speaker": "PAR"}})) == [
        "A/1",
        "A/2",
    ]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("id,age\nA,1\nA,2\n", "line 3: 'A' has other values"),
        ("id,age\n,1\n", "line 2: 'id' is empty"),
        ("code,age\nA,1\n", "no column of ids. The columns are: code, age. Call it 'participant'"),
        ("id,age\nX,1\n", "No document has a row in p.csv. Its ids are X, and the corpus's are A"),
        ("id,age\n", "has no rows"),
        ("id,age\nB,1\n", "both 'B' and 'b'"),
    ],
)
def test_a_doubtful_metadata_table_is_refused(table, message):
    files = {"a.csv": TALK + "b,1,PAR,1,x,y\n" * ("both" in message), "p.csv": table}
    with pytest.raises(InputError, match=message):
        take("a.csv", files, metadata="p.csv", **JOINED)


def test_metadata_is_stored_as_text_with_gaps(tmp_path):
    words = pd.DataFrame([["a", "X", 0, 1, 0, -1, "", "", ""]], columns=WORD_COLUMNS)
    known = [{"age": "07", "group": "NA"}, {}, {"group": "é", "id": "other"}]
    tagged = [(Document(f"d{n}", "a", metadata=each), words) for n, each in enumerate(known)]
    write_sample(tmp_path / "documents", tmp_path / "words", tagged)
    assert read_metadata(tmp_path / "documents").to_dict("list") == {
        "document": [0, 1, 2],
        "id": ["d0", "d1", "d2"],
        "age": ["07", None, None],
        "group": ["NA", None, "é"],
        "id_metadata": [None, None, "other"],
    }


def test_documents_of_format_1_have_no_metadata():
    path = Path(__file__).parents[1] / "package/format1/words/prose.curves/documents.parquet"
    assert read_metadata(path).to_dict("list") == {"document": [0, 1], "id": ["doc0", "doc1"]}
