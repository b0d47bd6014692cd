"""The kernel and the fast attention on the default study's real models and a real article."""

from pathlib import Path

import numpy as np
import pytest
import torch
import transformers

import grammetry
from grammetry.config.load import load_study
from grammetry.corpus.fetch import fetch_corpus
from grammetry.corpus.read import read_documents
from grammetry.geometry.plain import measure_plainly
from grammetry.models.fetch import fetch_model
from grammetry.models.network import Network
from grammetry.models.pieces import Splitter

ENTRIES = load_study({"study": "test"}).define
EXACT = [
    "k_a",
    "k_b",
    "neighbour",
    "rank_to_first",
    "rank_to_last",
    "rank_from_first",
    "rank_from_last",
]


@pytest.fixture(scope="module")
def article(tmp_path_factory):
    folder = Path(tmp_path_factory.mktemp("news")) / "corpus"
    fetch_corpus(ENTRIES.corpora["news"].source, folder)
    return next(d.text for d in read_documents(folder) if 400 <= len(d.text.split()) <= 450)


@pytest.mark.parametrize("name", ["modernbert", "smollm2"])
def test_the_kernel_gives_the_plain_versions_values(name, article):
    model = ENTRIES.models[name]
    doc = grammetry.embed(article, model.id, revision=model.revision)
    fast = grammetry.measure(doc.states, forms=doc.words.form)
    plain = measure_plainly(doc.states, forms=doc.words.form, layers=range(len(doc.states)))
    same = np.all([getattr(fast, column) == getattr(plain, column) for column in EXACT], axis=0)
    assert same.shape == (model.layers + 1, len(doc.words)) and same.mean() >= 0.999
    np.testing.assert_allclose(fast.local_id, plain.local_id, rtol=1e-3)
    found, expected = (geometry.cid(doc.words.upos).cid for geometry in (fast, plain))
    assert found.notna().sum() > 100
    np.testing.assert_allclose(found, expected, rtol=1e-3)


@torch.inference_mode()
def test_banded_attention_gives_modernberts_own_states(article):
    folder = fetch_model(ENTRIES.models["modernbert"].source).folder
    pieces = Splitter(folder)(article)
    ids = torch.tensor([[*pieces.prefix, *pieces.ids, *pieces.suffix]])
    ours, stock = (
        torch.cat(network(ids, output_hidden_states=True).hidden_states)
        for network in (Network.load(folder).module, transformers.AutoModel.from_pretrained(folder))
    )
    error = (ours - stock).norm(dim=2) / stock.norm(dim=2)
    assert error.median() < 1e-5 and error.max() < 1e-3
