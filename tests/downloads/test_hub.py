"""Models and datasets from a mock Hub, through the real client with its default settings."""

import hashlib
import json
import shutil

import mock_hub
import pytest
from huggingface_hub import hf_hub_download
from mock_hub import COMMIT, refusal

from grammetry import InputError
from grammetry.config.entries import CorpusSource, ModelSource
from grammetry.corpus.fetch import fetch_corpus
from grammetry.corpus.fetch_tagger import fetch_tagger
from grammetry.models.fetch import fetch_model, fetch_tokenizer

SHARDS = ["part1.safetensors", "part2.safetensors"]
REVIEW = "Your request to access this repository is awaiting a review from its authors."
FAULTS = [
    pytest.param(
        refusal(403, "GatedRepo", REVIEW), f'gated. The Hub says: "{REVIEW}"', id="review"
    ),
    pytest.param(
        refusal(401, "GatedRepo", "Log in."), r"gated: accept its licence at \S+/mock/", id="gated"
    ),
    pytest.param(refusal(401), "nothing of that name. Check the spelling", id="missing"),
    pytest.param(refusal(403), r"refuses access \(403\)", id="403"),
    pytest.param(refusal(429), r"too many requests .*Wait", id="429"),
    pytest.param(refusal(503), r"out of service \(503\)", id="503"),
    pytest.param(None, "Check the network", id="down"),
]


@pytest.fixture(scope="module")
def running():
    with mock_hub.serving() as hub:
        yield hub


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("huggingface")


@pytest.fixture(scope="module")
def call(running, home):
    with mock_hub.client(running, home) as call:
        yield call


@pytest.fixture(scope="module")
def call_offline(running, home):
    with mock_hub.client(running, home, HF_HUB_OFFLINE="1") as call:
        yield call


@pytest.fixture
def hub(running):
    running.faults, running.asked, running.outage = {}, [], None
    return running


@pytest.fixture
def publish(hub, tmp_path):
    """Publishes files under a name of this test's own, with content of its own, as `published`."""

    def publish(*files, xet=True):
        name = f"mock/{hashlib.sha1(bytes(tmp_path)).hexdigest()}"
        for file in files:
            (path := tmp_path / "published" / file).parent.mkdir(parents=True, exist_ok=True)
            content = {"weight_map": dict(enumerate(SHARDS)), "unique": [name, file]}
            path.write_text(json.dumps(content))
        hub.publish(name, tmp_path / "published", xet)
        return name

    return publish


@pytest.fixture
def model(publish):
    return ModelSource(id=publish("config.json", "tokenizer.json", "model.safetensors"))


@pytest.fixture
def dataset(publish):
    return CorpusSource(hub=publish("data/texts.parquet"), files={"data/texts.parquet": None})


def names(folder):
    return {path.name for path in folder.iterdir()}


@pytest.mark.long
def test_a_downloaded_model_runs_as_its_original_does(hub, call, tiny_model):
    """Then with the Hub down, under another name whose weights are the same shared blob."""
    from grammetry import embed

    text = "The dog sleeps under a tree."
    options = {"tagger": fetch_tagger("en_core_web_sm"), "device": "cpu"}
    expected = embed(text, tiny_model(), **options).states
    for name in ("mock/tiny", "mock/twin"):
        hub.publish(name, tiny_model())
    assert (call(embed, text, "mock/tiny", **options).states == expected).all()
    call(fetch_model, ModelSource(id="mock/twin"))
    assert sum("/xorbs/" in request for request in hub.asked) == 1
    hub.faults = {"": None}
    assert (call(embed, text, "mock/twin", **options).states == expected).all()


def test_a_shared_blob_is_held_to_the_published_checksum(model, call, home, tmp_path):
    fetched = call(fetch_model, model)
    checksum = hashlib.sha256((tmp_path / "published/model.safetensors").read_bytes()).hexdigest()
    assert (fetched.revision, fetched.checksums) == (COMMIT, {"model.safetensors": checksum})
    shared = (fetched.folder / "model.safetensors").resolve()
    assert shared.is_relative_to(home / "hub/blobs") and shared.name != checksum

    shared.chmod(0o644)
    shared.write_bytes(shared.read_bytes()[::-1])
    with pytest.raises(InputError, match=f"{shared} does not match its published checksum. Delete"):
        call(fetch_model, model)
    shared.unlink()
    assert call(fetch_model, model) == fetched


def test_only_what_gets_loaded_is_downloaded(publish, call):
    small = ["config.json", "tokenizer.json", "model.safetensors.index.json"]
    unused = ["model.fp16.safetensors", "pytorch_model.bin", "onnx/config.json"]
    source = ModelSource(id=publish(*small, *SHARDS, *unused))
    assert names(call(fetch_tokenizer, source)) == {*small}
    fetched = call(fetch_model, source)
    assert names(fetched.folder) == {*small, *SHARDS} and list(fetched.checksums) == SHARDS


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (["config.json", "pytorch_model.bin"], "only as a pickle"),
        (["config.json", "tokenizer.json"], "holds no weights"),
        (["README.md"], "holds no weights"),
        (["adapter_config.json", "adapter_model.safetensors"], "adapter such as LoRA"),
    ],
)
def test_unusable_weights_are_refused_before_their_download(files, message, hub, publish, call):
    with pytest.raises(InputError, match=message):
        call(fetch_model, ModelSource(id=publish(*files)))
    assert not any("xorbs" in request for request in hub.asked)


@pytest.mark.parametrize("where", ["", "/resolve/"], ids=["at once", "at the files"])
@pytest.mark.parametrize(("fault", "cure"), FAULTS)
def test_each_fault_has_its_cure_and_the_cache_serves(fault, cure, where, hub, model, call):
    hub.faults = {where: fault}
    with pytest.raises(InputError, match=f"the model {model.id}.*{cure}"):
        call(fetch_model, model)
    hub.faults = {}
    fetched = call(fetch_model, model)
    hub.faults = {where: fault}
    pinned = ModelSource(id=model.id, revision=COMMIT)
    assert call(fetch_model, model) == call(fetch_model, pinned) == fetched


@pytest.mark.parametrize(("fault", "cure"), FAULTS)
def test_the_same_holds_for_a_dataset(fault, cure, hub, dataset, call, tmp_path):
    hub.faults = {"": fault}
    with pytest.raises(InputError, match=f"texts.parquet from {dataset.hub}.*{cure}"):
        call(fetch_corpus, dataset, tmp_path / "corpus")
    for hub.faults in ({}, {"": fault}):
        call(fetch_corpus, dataset, tmp_path / "corpus")
        original = (tmp_path / "published/data/texts.parquet").read_bytes()
        assert (tmp_path / "corpus/texts.parquet").read_bytes() == original
        shutil.rmtree(tmp_path / "corpus")


def test_a_model_arrives_whichever_request_meets_a_503(hub, publish, call):
    source = ModelSource(id=publish("config.json", "model.safetensors", xet=False))
    expected = call(fetch_model, source)
    for number in range(len(hub.asked)):
        shutil.rmtree(expected.folder.parents[1])
        hub.asked, hub.outage = [], number
        assert call(fetch_model, source) == expected, hub.asked[number]
    assert hub.outage >= 5


def test_a_dataset_arrives_though_a_request_meets_a_503(hub, dataset, call, tmp_path):
    hub.asked, hub.outage = [], 0
    call(fetch_corpus, dataset, tmp_path / "corpus")
    assert (tmp_path / "corpus/texts.parquet").is_file() and hub.asked[0] == hub.asked[1]


def test_a_misspelling_is_named(model, call, tmp_path):
    for change, message in [
        ({"id": "mock/absent"}, "nothing of that name"),
        ({"id": "not/a/valid/id"}, "nothing of that name"),
        ({"revision": "mian"}, "no revision mian"),
    ]:
        with pytest.raises(InputError, match=message):
            call(fetch_model, model.model_copy(update=change))
    with pytest.raises(InputError, match=r"absent\.csv.*no such file"):
        call(fetch_corpus, CorpusSource(hub=model.id, files={"absent.csv": None}), tmp_path / "c")


@pytest.mark.parametrize(
    ("xet", "faults"),
    [
        (True, {"/xorbs/": refusal(404)}),
        (True, {"/reconstructions/": refusal(403)}),
        (False, {"GET .*(safetensors|parquet)": (200, b"cut", {"Content-Length": 99})}),
    ],
)
def test_a_broken_download_is_refused_and_the_next_works(xet, faults, hub, publish, call, tmp_path):
    name = publish("config.json", "model.safetensors", "texts.parquet", xet=xet)
    corpus = CorpusSource(hub=name, files={"texts.parquet": None})
    hub.faults = faults
    with pytest.raises(InputError, match=r"download failed.*lacks model\.safetensors"):
        call(fetch_model, ModelSource(id=name))
    with pytest.raises(InputError, match="download failed"):
        call(fetch_corpus, corpus, tmp_path / "corpus")
    hub.faults = {}
    assert call(fetch_model, ModelSource(id=name)).checksums
    call(fetch_corpus, corpus, tmp_path / "corpus")


def test_a_dataset_that_changed_on_the_way_is_refused(hub, publish, call, tmp_path):
    corpus = CorpusSource(hub=publish("texts.parquet", xet=False), files={"texts.parquet": None})
    hub.faults = {"GET": (200, (tmp_path / "published/texts.parquet").read_bytes()[::-1], {})}
    with pytest.raises(InputError, match="does not match its published checksum"):
        call(fetch_corpus, corpus, tmp_path / "corpus")


def test_a_dataset_is_held_to_the_configs_checksum(dataset, call, tmp_path):
    source = dataset.model_copy(update={"files": dict.fromkeys(dataset.files, "0" * 64)})
    with pytest.raises(InputError, match=r"texts\.parquet has the SHA-256"):
        call(fetch_corpus, source, tmp_path / "corpus")


def test_a_small_file_may_be_named_by_gits_own_sha256(hub, publish, call, tmp_path):
    corpus = CorpusSource(hub=publish("texts.csv"), files={"texts.csv": None})
    entry, data = hub.repositories[corpus.hub]["texts.csv"]
    entry["oid"] = hashlib.sha256(b"blob %d\0" % len(data) + data).hexdigest()
    call(fetch_corpus, corpus, tmp_path / "corpus")
    assert (tmp_path / "corpus/texts.csv").read_bytes() == data


@pytest.mark.parametrize("lost", ["config.json", "tokenizer.json", "part2.safetensors"])
def test_offline_a_missing_file_is_named(lost, publish, call, call_offline):
    small = ["config.json", "tokenizer.json", "model.safetensors.index.json", "scores.json"]
    source = ModelSource(id=publish(*small, *SHARDS))
    fetched = call(fetch_model, source)
    (fetched.folder / "scores.json").unlink()
    assert call_offline(fetch_model, source) == fetched
    (fetched.folder / lost).unlink()
    with pytest.raises(InputError, match=f"HF_HUB_OFFLINE.*The cached copy lacks {lost}"):
        call_offline(fetch_model, source)
    assert call(fetch_model, source) == fetched and (fetched.folder / lost).is_file()


def test_a_cache_filled_file_by_file_is_checked_without_the_hubs_list(model, call, call_offline):
    """As transformers fills it."""
    with pytest.raises(InputError, match="HF_HUB_OFFLINE"):
        call_offline(fetch_model, model)
    for name in ("config.json", "tokenizer.json"):
        call(hf_hub_download, model.id, name)
    with pytest.raises(InputError, match=r"lacks model\.safetensors"):
        call_offline(fetch_model, model)
    call(hf_hub_download, model.id, "model.safetensors")
    assert call_offline(fetch_model, model).revision == COMMIT
