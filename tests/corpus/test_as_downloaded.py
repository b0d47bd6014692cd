"""Corpora as people download them, and input past the stated limits."""

import gzip
import json
import logging
import tracemalloc

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from grammetry.config.corpus_files import corpus_files
from grammetry.config.entries import ReadingOptions
from grammetry.config.limits import MAX_CHARACTERS, MAX_NESTING
from grammetry.config.load import check_nesting, load_study
from grammetry.config.study import Selection
from grammetry.corpus.given import read_files
from grammetry.corpus.read import read_documents
from grammetry.corpus.selection import Selected
from grammetry.errors import InputError


def fill(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def sentence(forms, comment="", misc=()):
    lines = [
        f"{n}\t{form}\t_\tNOUN\t_\t_\t0\troot\t_\t{dict(misc).get(form, '_')}\n"
        for n, form in enumerate(forms.split(), 1)
    ]
    return comment + "".join(lines) + "\n"


def select(path, words=(1, 99), labelled=False, gold=True, **options):
    selection = Selection(min_words=words[0], max_words=words[1])
    tagger = None if gold else pytest.fail
    reading = ReadingOptions(**options)
    return Selected(path, reading, selection, "whitespace", labelled, tagger)


def test_a_ud_repository_gives_its_released_files_and_lists_the_rest_once(tmp_path, caplog):
    rest = ["CONTRIBUTING.md", "LICENSE.txt", "eval.log", "ids.tsv", "notes.txt", "stats.xml"]
    released = {"xx_a-ud-dev.conllu": sentence("a b"), "xx_a-ud-test.conllu": sentence("c d")}
    others = {"not-to-release/xx_a-ud-old.conllu": sentence("e f"), ".git/HEAD": "x"}
    repository = fill(tmp_path / "UD_X-A", dict.fromkeys(rest, "x") | released | others)
    assert corpus_files(repository) == [repository / name for name in released]
    study = load_study({"study": "s", "define": {"corpora": {"x": {"path": str(repository)}}}})
    assert study.define.corpora["x"].tagger == "gold"

    selected = select(repository)
    assert [document.text for document in selected] == ["a b", "c d"]
    list(read_documents(repository))
    rest = sorted([*rest, "not-to-release/"])
    assert caplog.text.count(", ".join(rest)) == 1
    selected.write(tmp_path / "accounting.csv", tmp_path / "left_out.csv")
    listed = (tmp_path / "left_out.csv").read_text().split()[1:]
    assert listed == [f"{name},file_not_read," for name in rest]


@pytest.mark.parametrize(
    ("read", "others"),
    [
        (["a.txt", "b.md"], ["Makefile", "c.docx"]),
        (["data/a.jsonl"], ["CHANGELOG.md", "load.py", "tools/run"]),
        (["a.txt"], ["b.docx", "participants.tsv"]),
        (["a.cha", "b.cha"], ["00readme.txt", "0metadata.cdc", "participants.xlsx"]),
        (["a.docx"], ["Makefile", "participants.csv"]),
        (["a.csv", "participants.csv"], ["a.xlsx"]),
        (["a.conllup"], ["CONTRIBUTING.md"]),
        (["1", "2.", "3.7c53336b37003a92", "Mr. Ed", "wsj.0003"], ["README"]),
    ],
)
def test_what_comes_along_with_a_corpus_is_not_read(tmp_path, read, others):
    fill(tmp_path, dict.fromkeys(read + others, "x"))
    assert corpus_files(tmp_path) == [tmp_path / name for name in read]


def test_a_folder_for_each_label_needs_no_suffixes(tmp_path):
    fill(tmp_path, {"alt.atheism/49960": "one", "sci.med/1": "two", "sci.med/2.txt": "three"})
    found = [(d.id, d.text, d.label) for d in select(tmp_path, labelled=True, gold=False)]
    assert found == [
        ("alt.atheism/49960", "one", "alt.atheism"),
        ("sci.med/1", "two", "sci.med"),
        ("sci.med/2.txt", "three", "sci.med"),
    ]
    chosen = select(tmp_path, gold=False, where={"folder": "alt.atheism"})
    assert [document.text for document in chosen] == ["one"]
    entries = {"corpora": {"mine": {"path": str(tmp_path)}}}
    load_study({"study": "s", "topics": {"corpora": ["mine"]}, "define": entries})


def test_newdoc_on_every_sentence_does_not_stop_packing(tmp_path):
    content = "".join(sentence(f"a{n} b", f"# newdoc id = d{n}\n") for n in range(4))
    file = fill(tmp_path, {"a.conllu": content}) / "a.conllu"
    packed = [(d.id, d.text, d.packed) for d in select(file, (4, 9), pack_words=4)]
    assert packed == [("a.conllu:1", "a0 b a1 b", True), ("a.conllu:2", "a2 b a3 b", True)]
    assert [document.id for document in select(file)] == ["d0", "d1", "d2", "d3"]


@pytest.mark.parametrize(
    ("marks", "words", "options", "cure"),
    [
        ((0, 1, 2), (9, 9), {"pack_words": 9}, "`pack_words` packed nothing, since .* `# newdoc`"),
        ((0, 1, 2, 3), (9, 9), {}, "gather loose sentences with `pack_words`"),
        ((), (9, 9), {"pack_words": 2}, "max_words, or `pack_words`"),
        ((), (1, 3), {}, "`cut: true`"),
        ((), (1, 1), {"cut": True}, "Change min_words and max_words.$"),
        ((), (1, 9), {"where": {"folder": "x"}}, "`where`"),
    ],
)
def test_a_corpus_of_no_use_is_given_its_true_cure(tmp_path, marks, words, options, cure):
    content = "".join(sentence(f"a{n} b", "# newdoc\n" * (n in marks)) for n in range(4))
    with pytest.raises(InputError, match=cure):
        list(select(fill(tmp_path, {"a.conllu": content}), words, **options))


@pytest.mark.parametrize(
    "withheld", [sentence("_ _ _"), sentence("_ _ _", "# text = _\n"), sentence("___ __ .")]
)
def test_a_treebank_whose_text_is_withheld_is_not_measured(tmp_path, withheld):
    fill(tmp_path, {"a.conllu": withheld})
    with pytest.raises(InputError, match="`_` in place of its words"):
        list(select(tmp_path))
    with pytest.raises(InputError, match="`_` in place of its words"):
        read_files([tmp_path], ReadingOptions())
    selected = select(fill(tmp_path, {"b.conllu": sentence("a _ c")}))
    assert [document.text for document in selected] == ["a _ c"]
    assert selected.left_out == [("a.conllu", "text_withheld", "")]


def test_global_columns_say_which_field_is_which(tmp_path):
    rows = "Dogs\t1\tNOUN\tdog\t2\t*\nbark\t2\tVERB\tbark\t0\t*\n\nYes\t1\tINTJ\tyes\t0\t*\n"
    fill(tmp_path, {"a.conllu": f"# global.columns = FORM ID UPOS LEMMA HEAD PARSEME:MWE\n{rows}"})
    (document,) = read_documents(tmp_path)
    assert document.words[["form", "upos", "head", "misc"]].to_numpy().tolist() == [
        ["Dogs", "NOUN", 1, ""],
        ["bark", "VERB", -1, ""],
        ["Yes", "INTJ", -1, ""],
    ]
    fill(tmp_path, {"a.conllu": "# global.columns = ID UPOS\n1\tNOUN\n"})
    with pytest.raises(InputError, match=r"line 2: .* lacks ID or FORM"):
        list(read_documents(tmp_path))


def test_newpar_in_misc_starts_a_paragraph_at_that_word(tmp_path):
    marks = {"a": "NewPar=Yes", "c": "Gloss=x|NewPar=Yes", "d": "NewPar=Yes"}
    fill(
        tmp_path,
        {"a.conllu": sentence("a b c", "# text = a b c\n", marks) + sentence("d", "", marks)},
    )
    (document,) = read_documents(tmp_path)
    assert document.text == "a b\n\nc\n\nd"
    assert document.words["start"].tolist() == [0, 2, 5, 8]


CHAT = "@UTF8\n@Begin\n@Participants:\tCHI Child\n*CHI:\tmore [/] more . \x15100_200\x15\n@End\n"


@pytest.mark.parametrize("name", ["a.txt", "a.md", "a.csv", "a.tsv", "a.conllu", "kids/a"])
@pytest.mark.parametrize(
    "content",
    [CHAT, CHAT.replace("\n", "\r\n").encode("utf-16"), CHAT[6:], CHAT[CHAT.index("*") :]],
    ids=["whole", "utf-16", "older", "no headers"],
)
def test_a_chat_transcript_is_refused_under_any_other_suffix(tmp_path, name, content):
    with pytest.raises(InputError, match="is a CHAT transcript"):
        list(read_documents(fill(tmp_path, {name: content})))


@pytest.mark.parametrize("path", ["a.trs", "."])
def test_an_unknown_format_is_never_to_be_renamed(tmp_path, path):
    with pytest.raises(InputError, match="export its text") as refusal:
        corpus_files(fill(tmp_path, {"a.trs": "<x/>"}) / path)
    assert "renam" not in str(refusal.value).replace(str(tmp_path), "")


def test_measure_names_each_document_that_it_leaves_out(tmp_path, caplog):
    fill(tmp_path, {"a.txt": "The same.", "b.txt": "The  same.\n", "c.txt": " "})
    a, b, c = "a.txt", "b.txt", "c.txt"
    with caplog.at_level(logging.WARNING):
        kept = read_files([tmp_path], ReadingOptions())
    assert [document.id for document in kept] == [a]
    assert caplog.messages == [
        f"Warning: {b} is left out: it repeats {a}.",
        f"Warning: {c} is left out: it is empty.",
    ]


LINE = "word " * 2000
BOMBS = {  # what stands first, and what is then repeated
    "one line.txt": ("", LINE),
    "many lines.txt": ("", LINE + "\n"),
    "a.jsonl": ('{"text": "', LINE),
    "one cell.csv": ('id,text\n1,"', LINE + "\n"),
    "many cells.csv": ('id,text\n1,"', LINE + '\n","'),
    "a.conllu": ("", sentence(LINE.replace(" ", "_"))),
}


@pytest.mark.long
@pytest.mark.parametrize("name", BOMBS)
def test_a_small_archive_of_2_gb_is_refused_in_little_memory(tmp_path, name):
    start, repeated = BOMBS[name]
    megabyte = gzip.compress(repeated.encode() * 100)
    fill(tmp_path, {f"{name}.gz": gzip.compress(start.encode()) + megabyte * 2000})
    tracemalloc.start()
    try:
        with pytest.raises(
            InputError, match=f"{name}.gz.* over the limit of (20|100),000,000 char"
        ):
            list(read_documents(tmp_path))
        assert tracemalloc.get_traced_memory()[1] < 200e6
    finally:
        tracemalloc.stop()


def test_a_text_may_be_as_long_as_the_limit(tmp_path):
    fill(tmp_path, {"a.txt": "a" * MAX_CHARACTERS})
    assert len(next(read_documents(tmp_path)).text) == MAX_CHARACTERS
    fill(tmp_path, {"a.txt": "a\n" + "a" * (MAX_CHARACTERS - 1)})
    with pytest.raises(InputError, match="over the limit"):
        next(read_documents(tmp_path))


@pytest.mark.parametrize(("rows", "size", "place"), [(0, 5, "has a row"), (2, 1, "row 3")])
def test_a_parquet_cell_has_the_same_limit(tmp_path, rows, size, place):
    table = pa.table({"text": ["a"] * rows + ["a" * (size * MAX_CHARACTERS + 1)]})
    pq.write_table(table, tmp_path / "a.parquet", write_statistics=False)
    with pytest.raises(InputError, match=f"{place}.* over the limit"):
        list(read_documents(tmp_path))


@pytest.mark.parametrize(("opening", "closing"), [("[", "]"), ('{"a":', "}")])
def test_deep_json_is_refused_with_its_line(tmp_path, opening, closing):
    def row(depth):
        text = json.dumps('"' + "[{" * 500)
        return f'{{"text": {text}, "x": {opening * (depth - 1)}1{closing * (depth - 1)}}}\n'

    for depth in (MAX_NESTING + 1, 2000):
        fill(tmp_path, {"a.jsonl": row(MAX_NESTING) + row(depth)})
        with pytest.raises(InputError, match=r"a.jsonl, line 2: .* nested over the limit of 100"):
            list(read_documents(tmp_path))


def test_deep_parquet_is_refused(tmp_path):
    column = pa.array([1])
    for _ in range(2 * MAX_NESTING):
        column = pa.StructArray.from_arrays([column], ["a"])
    pq.write_table(
        pa.table({"text": ["a"], "x": column}), tmp_path / "a.parquet", store_schema=False
    )
    with pytest.raises(InputError, match="nested"):
        list(read_documents(tmp_path))


@pytest.mark.parametrize("deep", ["[" * 5000 + "]" * 5000, "{a: " * 5000, "\n" + "- " * 5000 + "a"])
def test_deep_yaml_is_refused_with_its_line(tmp_path, deep):
    file = fill(tmp_path, {"c.yaml": f"study: s\nmodels: {deep}"}) / "c.yaml"
    line = 2 + deep.count("\n")
    with pytest.raises(InputError, match=f"c.yaml, line {line}: .* nested over the limit"):
        check_nesting(file)
    file.write_text("a: " + "[" * (MAX_NESTING - 1) + "]" * (MAX_NESTING - 1) + "\nb: [")
    check_nesting(file)


def test_a_loaded_config_that_is_deep_or_holds_itself_is_refused():
    deep, circle = [], []
    circle += [circle, circle]
    for _ in range(5000):
        deep = [{"a": deep}]
    for value in (deep, circle):
        with pytest.raises(InputError, match=r"models: .* nested over the limit"):
            load_study({"study": "s", "models": value})
