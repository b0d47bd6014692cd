"""Downloads, against a server of our own on loopback."""

import hashlib
import json
import subprocess
import sys
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from grammetry import InputError
from grammetry.config.entries import CorpusSource, ModelSource
from grammetry.corpus.fetch import fetch_corpus
from grammetry.corpus.fetch_tagger import fetch_tagger, own_tagger
from grammetry.models.fetch import fetch_model, fetch_tokenizer, own_folder

DATA = b"text\nthe dog sleeps\n"
FILES = {"data/c.csv": hashlib.sha256(DATA).hexdigest()}


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.fixture
def server():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.server.requests += 1
            status, body, headers = self.server.reply
            self.send_response(status)
            for name, value in ({"Content-Length": len(body)} | headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as running:
        running.url, running.requests = f"http://127.0.0.1:{running.server_port}", 0
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield running
        running.shutdown()


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ((200, b"other data", {}), f"got {hashlib.sha256(b'other data').hexdigest()}"),
        ((200, DATA[:5], {"Content-Length": len(DATA)}), "Cannot fetch data/c.csv"),
        ((404, b"", {}), r"Cannot fetch data/c\.csv.*local_folder"),
    ],
)
def test_a_broken_download_leaves_nothing_and_the_next_try_works(reply, message, server, tmp_path):
    source, server.reply = CorpusSource(url=server.url, files=FILES), reply
    with pytest.raises(InputError, match=message):
        fetch_corpus(source, tmp_path / "corpus")
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]

    server.reply = (200, DATA, {})
    for folder in ("corpus", "another_study"):
        fetch_corpus(source, tmp_path / folder)
        assert (tmp_path / folder / "c.csv").read_bytes() == DATA
    assert server.requests == 2


def test_the_local_folder_comes_first_and_is_verified(server, tmp_path):
    own = tmp_path / "local/sub/c.csv"
    own.parent.mkdir(parents=True)
    own.write_bytes(DATA)
    source = CorpusSource(url=server.url, files=FILES)
    fetch_corpus(source, tmp_path / "corpus", tmp_path / "local")
    own.write_bytes(b"other data")
    with pytest.raises(InputError, match=r"sub/c\.csv has the SHA-256"):
        fetch_corpus(source, tmp_path / "again", tmp_path / "local")
    assert server.requests == 0 and (tmp_path / "corpus/c.csv").read_bytes() == DATA


def test_a_wheel_in_the_local_folder_is_read(tmp_path):
    with zipfile.ZipFile(tmp_path / "some_data-1.0-py3-none-any.whl", "w") as wheel:
        wheel.writestr("data/c.csv", DATA)
    fetch_corpus(CorpusSource(wheel="some-data==1.0", files=FILES), tmp_path / "corpus", tmp_path)
    assert (tmp_path / "corpus/c.csv").read_bytes() == DATA


def test_models_and_taggers_are_found_in_the_local_folder(tmp_path):
    for name in ("org/model/config.json", "org/model/model.safetensors", "xx_web-1.0/config.cfg"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(b"{}" if name.endswith(".json") else DATA)
    fetched = fetch_model(ModelSource(id="org/model"), tmp_path)
    assert fetched.folder == tmp_path / "org/model"
    assert fetched.checksums == {"model.safetensors": FILES["data/c.csv"]}
    assert fetch_tagger("xx_web", tmp_path) == tmp_path / "xx_web-1.0"
    assert own_tagger("xx_web", tmp_path) == tmp_path / "xx_web-1.0" and not own_tagger("xx_web")


def test_a_local_model_never_stands_in_for_another_publishers_or_revision(tmp_path):
    for name in ("org/model", "org/model@step9"):
        (tmp_path / name).mkdir(parents=True)
        (tmp_path / name / "config.json").touch()
    found = {
        (model, revision): own_folder(ModelSource(id=model, revision=revision), tmp_path)
        for model, revision in [
            ("me/model", "main"),
            ("org/model", "step1"),
            ("org/model", "step9"),
        ]
    }
    assert list(found.values()) == [None, None, tmp_path / "org/model@step9"]


def test_pickled_weights_need_consent(tmp_path):
    (tmp_path / "pytorch_model.bin").touch()
    with pytest.raises(InputError, match="allow_pickle"):
        fetch_model(ModelSource(id=str(tmp_path)))
    assert fetch_model(ModelSource(id=str(tmp_path), allow_pickle=True)).checksums


def test_a_folder_is_identified_by_the_weights_that_get_loaded(tmp_path):
    index = {"weight_map": {"a": "part1.safetensors", "b": "part2.safetensors"}}
    (tmp_path / "model.safetensors.index.json").write_text(json.dumps(index))
    for name in ("part1.safetensors", "model.fp16.safetensors"):
        (tmp_path / name).write_bytes(DATA)
    with pytest.raises(InputError, match=r"lacks part2\.safetensors"):
        fetch_model(ModelSource(id=str(tmp_path)))
    (tmp_path / "part2.safetensors").touch()
    assert {*fetch_model(ModelSource(id=str(tmp_path))).checksums} == {
        *index["weight_map"].values()
    }


def test_a_tokenizer_needs_no_weights_or_config(tmp_path):
    (folder := tmp_path / "org/pieces").mkdir(parents=True)
    (folder / "tokenizer_config.json").touch()
    assert fetch_tokenizer(ModelSource(id="org/pieces"), tmp_path) == folder


def test_finding_the_users_folders_imports_no_large_library():
    code = """
import sys, grammetry.corpus.fetch_tagger, grammetry.models.fetch
print(*{"huggingface_hub", "rattler", "spacy", "torch", "transformers"} & set(sys.modules))"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == []
