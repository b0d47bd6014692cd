"""Downloads, against a server of our own on loopback."""

import hashlib
import os
import subprocess
import sys
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from grammetry import InputError
from grammetry.config.entries import CorpusSource, ModelSource
from grammetry.corpus.fetch import fetch_corpus
from grammetry.corpus.fetch_tagger import fetch_tagger
from grammetry.models.fetch import _verified, fetch_model, own_folder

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
        ((200, b"other data", {}), "has the SHA-256"),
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
        (tmp_path / name).write_bytes(DATA)
    fetched = fetch_model(ModelSource(id="org/model"), tmp_path)
    assert fetched.folder == tmp_path / "org/model"
    assert fetched.checksums == {"model.safetensors": FILES["data/c.csv"]}
    assert fetch_tagger("xx_web", tmp_path) == tmp_path / "xx_web-1.0"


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


def test_cached_weights_that_have_changed_are_refused(tmp_path):
    blob = tmp_path / FILES["data/c.csv"]
    blob.write_bytes(b"damaged")
    (tmp_path / "hub/models--a--b/snapshots" / ("0" * 40)).mkdir(parents=True)
    snapshot = tmp_path / "hub/models--a--b/snapshots" / ("0" * 40)
    (snapshot / "config.json").touch()
    (snapshot / "model.safetensors").symlink_to(blob)
    message = fetch_error("0" * 40, HF_HUB_OFFLINE="1", HF_HUB_CACHE=str(tmp_path / "hub"))
    assert "does not match its published checksum" in message


def fetch_error(revision="main", **environment):
    """In a process of its own, since the Hub client reads its settings once."""
    code = f"""
from grammetry.models.fetch import *
try: fetch_model(ModelSource(id="a/b", revision="{revision}"))
except InputError as error: print(error)"""
    return subprocess.check_output(
        [sys.executable, "-c", code], env=os.environ | environment, text=True
    )


@pytest.mark.parametrize(
    ("status", "code", "message"),
    [(403, "GatedRepo", "a/b is gated: accept"), (404, "RepoNotFound", "Check the spelling")],
)
def test_a_model_that_cannot_be_had_gets_one_message(status, code, message, server):
    server.reply = (status, b"{}", {"X-Error-Code": code})
    assert message in fetch_error(HF_ENDPOINT=server.url, HF_HUB_DISABLE_IMPLICIT_TOKEN="1")


def test_a_blob_that_links_to_a_shared_one_is_held_to_its_own_name(tmp_path):
    checksum, shared = hashlib.sha256(DATA).hexdigest(), tmp_path / ("f" * 64)
    shared.write_bytes(DATA)
    (tmp_path / checksum).symlink_to(shared)
    (tmp_path / "model.safetensors").symlink_to(checksum)
    assert _verified(tmp_path / "model.safetensors") == checksum
    shared.write_bytes(b"other data")
    with pytest.raises(InputError, match="published checksum"):
        _verified(tmp_path / "model.safetensors")
