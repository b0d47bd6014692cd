import gzip
import os
import subprocess
import sys
import zipfile

import pytest

from grammetry.config.corpus_files import corpus_files
from grammetry.config.entries import ReadingOptions
from grammetry.corpus.read import read_documents
from grammetry.errors import InputError


def fill(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def read(path, **settings):
    reading = ReadingOptions(**settings)
    return [(document.id, document.text) for document in read_documents(path, reading)]


def test_a_folder_gives_its_texts_by_relative_name(tmp_path):
    files = {
        "b/z.MD": b"two\r\nlines\r\n",
        "a $(x); 'y' .txt": b"\xef\xbb\xbfone",
        "c.txt.gz": gzip.compress(b"three\n"),
        "cafe\u0301.txt": b"",
        "Licence to kill.txt": b"a film",
    }
    assert read(fill(tmp_path, files)) == [
        ("Licence to kill.txt", "a film"),
        ("a $(x); 'y' .txt", "one"),
        ("b/z.MD", "two\nlines"),
        ("c.txt", "three"),
        ("café.txt", ""),
    ]


def test_litter_and_notices_are_not_documents(tmp_path):
    names = ".DS_Store ._a.txt .git/x.txt __MACOSX/a.txt Thumbs.db desktop.ini ~$a.docx a.txt~"
    names += " LICENSE LICENSE.upstream.txt LICENSE-MIT licence.txt README.md sub/readme_first.txt"
    fill(tmp_path, dict.fromkeys(["a.txt", *names.split()], b"x"))
    assert corpus_files(tmp_path) == [tmp_path / "a.txt"]


def test_a_corpus_may_lie_in_a_hidden_folder(tmp_path):
    assert read(fill(tmp_path / ".cache", {"a.txt": b"x"})) == [("a.txt", "x")]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_name_that_is_not_utf8_gives_an_id_that_can_be_stored(tmp_path):
    assert read(fill(tmp_path, {os.fsdecode(b"caf\xe9.txt"): b"x"})) == [("caf\\xe9.txt", "x")]


def test_links_are_followed_but_not_in_circles(tmp_path):
    fill(tmp_path, {"corpus/a.txt": b"1", "elsewhere/b.txt": b"2"})
    (tmp_path / "corpus/more").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "corpus/loop").symlink_to(tmp_path / "corpus")
    assert read(tmp_path / "corpus") == [("a.txt", "1"), ("more/b.txt", "2")]


def test_shards_are_numbered_apart(tmp_path):
    fill(tmp_path, {"2.jsonl": b'{"text": "c"}', "1.csv": b"text\na\nb\n"})
    assert read(tmp_path) == [("1.csv:1", "a"), ("1.csv:2", "b"), ("2.jsonl:1", "c")]


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.conllu"])
def test_a_file_with_no_document_is_warned_of(tmp_path, caplog, name):
    assert read(fill(tmp_path, {name: b""})) == []
    assert f"{name} holds no document" in caplog.text


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.trs": b"x", "b.doc": b"x"}, "holds no corpus file, only a.trs, b.doc"),
        ({"pos/1": b'{"text": "a"}\n{"text": "b"}'}, "not plain text but JSON Lines"),
        ({"a.txt": b"# text = a b\n1" + b"\ta" * 9 + b"\n2" + b"\tb" * 9}, "but CoNLL-U"),
        ({"a.txt": b"{\\rtf1 a}"}, "a.txt is a rich text file"),
        ({"a.csv": b"version https://git-lfs.example/spec/v1"}, "a.csv is a Git LFS pointer"),
        ({"a.txt": b"x", "labels.csv": b"x"}, "mixes text files .*a.txt.* and table files"),
        ({"a.txt": b"x", "a.txt.gz": b"x"}, "two forms of one file"),
        ({"README.md": b"x"}, "holds no corpus file"),
        ({"a.txt": b"%PDF-1.7"}, "a.txt is binary data .application/pdf"),
        ({"a.csv": b"PK\x03\x04"}, "a.csv is binary data .application/zip"),
        ({"a.txt": bytes(64)}, "binary data"),
        ({"a.txt.gz": gzip.compress(b"cut short")[:-6]}, "a.txt.gz is damaged"),
        ({"a.txt.zst": b"plain text"}, "a.txt.zst is damaged"),
        ({"a.txt.xz": b"plain text, and long enough"}, "a.txt.xz is damaged"),
        ({"a.zip": b"plain text"}, "a.zip cannot be read"),
        ({"a.parquet": b"plain text"}, "not a whole Parquet file"),
    ],
)
def test_what_cannot_be_read_is_refused(tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        read(fill(tmp_path, files))


def test_a_missing_path_is_named(tmp_path):
    with pytest.raises(InputError, match="absent does not exist"):
        corpus_files(tmp_path / "absent")


def test_a_zip_holds_one_file_besides_litter(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("inner/data.csv", "text\nhello\n")
        archive.writestr("__MACOSX/inner/._data.csv", "x")
    assert read(tmp_path / "a.zip") == [("1", "hello")]
    with zipfile.ZipFile(tmp_path / "a.zip", "a") as archive:
        archive.writestr("more.csv", "text\nhello\n")
    with pytest.raises(InputError, match="holds 2 files"):
        read(tmp_path / "a.zip")


@pytest.mark.parametrize("settings", [{"label_column": "topic"}, {"pack_words": 5}])
def test_settings_of_another_format_are_refused(tmp_path, settings):
    with pytest.raises(InputError, match="Remove the corpus's"):
        read(fill(tmp_path, {"a.txt": b"x"}), **settings)


def test_listing_files_imports_nothing_heavy():
    code = "import sys, grammetry.config.corpus_files; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "pandas", "pyarrow"} & set(modules)


def test_selecting_documents_does_not_import_spacy():
    code = "import sys, grammetry.corpus.selection; print(*sys.modules)"
    assert "spacy" not in subprocess.check_output([sys.executable, "-c", code], text=True).split()
