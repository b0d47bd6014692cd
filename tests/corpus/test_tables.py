import bz2
import csv
import gzip
import io
import json
import lzma
import tracemalloc

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grammetry.config.entries import ReadingOptions
from grammetry.corpus.document import Document
from grammetry.corpus.read import read_documents
from grammetry.corpus.rows import read_labels
from grammetry.errors import InputError

HEADER = ("id", "text", "label")
ROWS = [
    ("007", "The café opened, at last; it’s new.", "NA"),
    ("NA", 'She said "no".\n\nThen\train fell.', "1.50"),
    ("1e3", "", "null"),
]
DOCUMENTS = [Document(*row) for row in ROWS]


def delimited(rows=(HEADER, *ROWS), **dialect):
    out = io.StringIO()
    csv.writer(out, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return out.getvalue()


def encoded(suffix, rows=ROWS):
    records = [dict(zip(HEADER, row, strict=True)) for row in rows]
    if suffix == "parquet":
        return parquet(pa.Table.from_pylist(records))
    if suffix in ("jsonl", "ndjson"):
        return "\n".join(map(json.dumps, records)).encode()
    return delimited([HEADER, *rows], delimiter="\t" if suffix == "tsv" else ",").encode()


def parquet(table):
    out = io.BytesIO()
    pq.write_table(table, out)
    return out.getvalue()


def read(folder, name, content, **settings):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return list(read_documents(folder / name, ReadingOptions(**settings)))


COMPRESSORS = {
    "": bytes,
    ".GZ": gzip.compress,
    ".bz2": bz2.compress,
    ".xz": lzma.compress,
    ".zst": lambda content: pa.compress(content, "zstd", asbytes=True),
}


@pytest.mark.parametrize("compression", COMPRESSORS)
@pytest.mark.parametrize("suffix", ["csv", "tsv", "jsonl", "ndjson", "parquet"])
def test_every_format_gives_the_same_documents(tmp_path, suffix, compression):
    content = COMPRESSORS[compression](encoded(suffix))
    assert read(tmp_path, f"a.{suffix.upper()}{compression}", content) == DOCUMENTS


SAVED = {
    "semicolons": delimited(delimiter=";"),
    "tabs": delimited(delimiter="\t"),
    "bars": delimited(delimiter="|"),
    "sep line": "sep=:\n" + delimited(delimiter=":"),
    "all quoted": delimited(quoting=csv.QUOTE_ALL),
    "crlf": delimited().replace("\n", "\r\n"),
    "utf-16": delimited(delimiter="\t").encode("utf-16"),
    "windows-1252": delimited().encode("cp1252"),
    "header case": delimited([("ID ", " Text", "LABEL\xa0"), *ROWS]),
    "title": "My corpus, 2024\n# Exported: today\n,,\n" + delimited(),
    "title that is a column's name": "Text\n" + delimited(),
    "title as wide as the table": "Source,Survey,Spring\n\n" + delimited(),
    "blank rows": delimited([(), HEADER, ("", "", ""), ROWS[0], (" ",), *ROWS[1:], ()]),
    "trailing separators": delimited([(*row, "", "") for row in (HEADER, *ROWS)]),
    "index column": delimited([("", *HEADER), *((n, *row) for n, row in enumerate(ROWS))]),
    "commas in a name": delimited([(*r, "a, b, c, d, e") for r in (HEADER, *ROWS)], delimiter=";"),
    "two files joined": "\ufeff".join(
        ["", delimited([HEADER, ROWS[0]]), delimited([HEADER, *ROWS[1:]])]
    ),
    "spaces after commas": "".join(
        ", ".join('"' + cell.replace('"', '""') + '"' for cell in row) + "\n"
        for row in (HEADER, *ROWS)
    ),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_table_as_people_save_it_reads_as_the_clean_one(tmp_path, form):
    assert read(tmp_path, "a.csv", SAVED[form]) == DOCUMENTS


@settings(derandomize=True, database=None, deadline=None, max_examples=100)
@given(
    st.lists(st.text("ab é司\"',;|\t\n\\#", max_size=12), min_size=1, max_size=5),
    st.sampled_from(["csv", "tsv", "jsonl", "parquet"]),
)
def test_any_text_survives_a_standard_writer(tmp_path_factory, texts, suffix):
    rows = [(f"d{number}", text, "x") for number, text in enumerate(texts)]
    documents = read(tmp_path_factory.getbasetemp(), f"any.{suffix}", encoded(suffix, rows))
    assert documents == [Document(*row) for row in rows]


def test_a_cell_may_hold_a_book(tmp_path):
    text = "word, " * 100_000
    assert read(tmp_path, "a.csv", encoded("csv", [("a", text, "b")]))[0].text == text


def test_quotes_are_text_in_a_tsv_that_does_not_quote(tmp_path):
    documents = read(tmp_path, "a.tsv", 'id\ttext\na\t"Open\nb\tshut"\n')
    assert [document.text for document in documents] == ['"Open', 'shut"']


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "Body\n这是一个句子\n\nOne, two.\n"),
        ("a.csv", 'Report of 1 May.\n\ntext\n这是一个句子\n"One, two."\n'),
        ("a.jsonl", '{"body": "这是一个句子"}\n\n{}\n{"body": "One, two."}\n'),
        ("a.parquet", parquet(pa.table({"body": ["这是一个句子", None, "One, two."]}))),
    ],
    ids=["csv", "titled csv", "jsonl", "parquet"],
)
def test_one_column_is_the_text_and_blank_rows_take_no_number(tmp_path, name, content):
    expected = [Document("1", "这是一个句子"), Document("2", "One, two.")]
    assert read(tmp_path, name, content) == expected


@pytest.mark.parametrize("suffix", ["jsonl", "parquet"])
def test_dotted_names_reach_nested_fields(tmp_path, suffix):
    records = [
        {"body": "a\r\nb", "meta": {"set": {"name": "x"}}},
        {"body": None, "meta": None, "n": 1},
    ]
    records[0]["n"] = 0
    content = "\n".join(map(json.dumps, records))
    if suffix == "parquet":
        content = parquet(pa.Table.from_pylist(records))
    names = {"text_column": "Body", "id_column": "n", "label_column": "meta.set.name"}
    assert read(tmp_path, f"a.{suffix}", content, **names) == [
        Document("0", "a\nb", "x"),
        Document("1", ""),
    ]


def test_json_numbers_stay_as_written_and_half_characters_are_marked(tmp_path):
    content = '{"id": 1.10, "text": "a\\ud83d", "label": true}'
    assert read(tmp_path, "a.jsonl", content) == [Document("1.10", "a\ufffd", "true")]


def test_parquet_integers_with_gaps_are_not_decimals(tmp_path):
    table = pa.table({"text": [b"a", b"b"], "label": [3.0, float("nan")]})
    assert read(tmp_path, "a.parquet", parquet(table)) == [
        Document("1", "a", "3"),
        Document("2", "b"),
    ]


def test_one_label_has_one_spelling(tmp_path):
    documents = read(tmp_path, "a.csv", "text,label\na,café\nb, cafe\u0301 \n")
    assert {document.label for document in documents} == {"café"}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "key,texts\n1,a\n", "line 1: .*columns are: key, texts. Did you mean 'texts'"),
        ("a.csv", "My corpus\nkey;body\n1;a\n", "line 2: .*columns are: key, body"),
        ("a.csv", "key,body,kind\n1,a,text\n2,b,film\n", "line 1: there is no column 'text'"),
        ("a.csv", "Text,TEXT\na,b\n", "2 columns are named 'text'"),
        ("a.csv", "It rained all day.\nIt snowed.\n", "line 1: .* may not be the header"),
        ("a.csv", "My corpus\nbody\nIt snowed.\n", "line 1: .* may not be the header"),
        ("a.csv", "My corpus\nNo.;Body?\n1;A.\n2;B.\n", "line 1: .* may not be the header"),
        ("a.csv", 'id,text\n1,"a\nb"\n2,one, two\n', "line 4: the row has 3 cell"),
        ("a.csv", "id,text,label\n1,one\ntwo,x\n", "line 2: the row has 2 cell"),
        ("a.csv", 'id,text\n1,a\n2,"open\n3,b\n', "line 3: a quoted cell"),
        ("a.csv", "id,text\n1,a\n,b\n", "line 3: 'id' is empty"),
        ("a.jsonl", '{"text": "a"}\n{"text": "b', "line 2: not JSON"),
        ("a.jsonl", '[{"text": "a"}]', "line 1: this is a JSON array"),
        ("a.jsonl", '"a"', "line 1: not a JSON object"),
        ("a.jsonl", '{"text": "a", "id": 1}\n{"body": "b"}', "line 2: there is no column 'text'"),
        ("a.jsonl", '{"text": "a", "text": "b"}', "2 columns are named 'text'"),
        ("a.jsonl", '{"text": ["a"]}', "line 1: 'text' holds a list"),
        ("a.jsonl", '{"text": "a"}\n{"text": "b", "id": 1}', "line 1: 'id' is empty"),
        ("a.jsonl", '{"text": "a", "id": 2}\n{"text": "b"}', "line 2: 'id' is empty"),
    ],
)
def test_a_doubtful_table_is_refused_with_its_line(tmp_path, name, content, message):
    with pytest.raises(InputError, match=f"{name}, .*{message}"):
        read(tmp_path, name, content)


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet"])
def test_a_named_column_must_exist(tmp_path, suffix):
    with pytest.raises(InputError, match="Did you mean 'label'"):
        read(tmp_path, f"a.{suffix}", encoded(suffix), label_column="lable")


@pytest.mark.parametrize("suffix", ["csv", "tsv", "jsonl"])
def test_a_table_is_never_held_whole(tmp_path, monkeypatch, suffix):
    monkeypatch.setattr("grammetry.corpus.text.MAX_CHARACTERS", 100_000)  # what chardet is shown
    file = tmp_path / f"a.{suffix}"
    file.write_bytes(encoded(suffix, [(str(n), "word " * 1000, "x") for n in range(1000)]))
    next(read_documents(file))  # chardet loads its tables on first use
    tracemalloc.start()
    count = sum(1 for _ in read_documents(file))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 1000
    assert peak < file.stat().st_size / 5


def test_labels_may_repeat_or_be_empty_but_not_conflict(tmp_path):
    file = tmp_path / "labels.csv"
    file.write_text("Label;ID\nNA;007\n;8\nNA;007\n")
    assert read_labels(file) == {"007": "NA"}
    file.write_text("id,label\n7,a\n7,b\n")
    with pytest.raises(InputError, match="line 3: '7' is labelled 'b' here and 'a' above"):
        read_labels(file)
    file.write_text("id,label\n,a\n")
    with pytest.raises(InputError, match="line 2: the label 'a' has no id"):
        read_labels(file)
