"""Stored work is reused for as long as its stage keeps its version, so its values must not move.

stages/STAGE.VERSION.json holds them. If a change to them is meant, raise the version in
store/cache.py and run this test twice: the first run writes the new version's file.
"""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import prose
import pytest
import torch
from clouds import repeated, some_forms
from prose_tagger import save_tagger
from safetensors.torch import load_file, save_file

from grammetry.config.study import Classes, Estimator
from grammetry.corpus.read import read_documents
from grammetry.corpus.tagger import Tagger
from grammetry.engine.measure import measure_words
from grammetry.models.extractor import Extractor
from grammetry.models.vectors import Settings, Vectors
from grammetry.pipeline.blocks import sentence_vector
from grammetry.store.cache import STAGE_VERSIONS
from grammetry.store.means import group_means

TEXT = f"{prose.text(0, 12)}\n\nKaradžić cannot (really) say [SEP]."


def summary(values):
    """A few seeded projections, which any change to any value moves."""
    flat = np.nan_to_num(np.asarray(values, dtype=float), nan=-7).ravel()
    directions = np.random.default_rng(0).standard_normal((4, flat.size))
    return [flat.size, *(directions @ flat / np.sqrt(flat.size)).round(7).tolist()]


def spelt(table):
    return summary(list(table.to_csv(lineterminator="\n").encode()))


@pytest.fixture(scope="module")
def tagger(tmp_path_factory):
    return Tagger(save_tagger(tmp_path_factory.mktemp("tagger")))


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """Its weights are NumPy's, so that they do not depend on how transformers draws them."""
    import tiny

    def make(architecture):
        folder = tmp_path_factory.mktemp(architecture)
        tiny.save_model(folder, architecture, layers=2, max_position_embeddings=64)
        rng, path = np.random.default_rng(0), folder / "model.safetensors"
        shapes = {name: tensor.shape for name, tensor in sorted(load_file(path).items())}
        drawn = {name: rng.normal(0, 0.3, shape) for name, shape in shapes.items()}
        save_file({n: torch.tensor(x).float() for n, x in drawn.items()}, path, {"format": "pt"})
        return folder

    return {name: make(name) for name in ("modernbert", "llama")}


def words(tagger, model, folder):
    (gold,) = read_documents(prose.write_treebank(folder / "prose.conllu", 1))
    return {"tagged": spelt(tagger.tag(TEXT)), "gold": spelt(gold.words.assign(text=gold.text))}


def states(tagger, model, folder):
    found = {}
    for name, settings in [
        ("modernbert", {}),
        ("modernbert", {"pooling": "last", "control": "shuffled_words"}),
        ("llama", {"pooling": "first"}),
    ]:
        vectors = Extractor(model[name], Settings(windows=True, **settings))(TEXT, tagger.tag(TEXT))
        found[f"{name} {settings}"] = summary(vectors.array) + spelt(vectors.words)
    return found


def geometry(tagger, model, folder):
    rng = np.random.default_rng(0)
    kept = pd.DataFrame({"word": range(200), "pieces": 1, "shared": False})
    tags = rng.choice(["NOUN", "PUNCT"], 200, p=[0.9, 0.1])
    tagged = pd.DataFrame({"form": some_forms(rng, 200), "upos": tags})
    vectors, found = Vectors(repeated(rng), kept, {}), {}
    vectors.states[1, :5] *= 8
    further = {
        "cii_metric": "cosine",
        "measures": dict.fromkeys(["two_nn", "overlap", "mean_cosine"], ""),
        "without_outliers": True,
    }
    for settings in [{}, {"metric": "cosine", "punctuation": False, "first_state": 1}, further]:
        rows, _ = measure_words(
            vectors,
            tagged,
            Estimator(**{"metric": "euclidean"} | settings),
            list(settings.get("measures", [])),
        )
        found |= {
            f"{name} {settings}": summary(column) for name, column in rows.to_pandas().items()
        }
    names = ["gride", "effective_rank", "pca_90", "next_cosine"]
    rows, _ = measure_words(vectors, tagged, Estimator(measures=dict.fromkeys(names, "")), names)
    return found | {
        name: summary(v) for name, v in rows.to_pandas().filter(like="measure_").items()
    }


def means(tagger, model, folder):
    tags = tagger.tag(TEXT)["upos"]
    values = np.random.default_rng(0).standard_normal((2, len(tags), 5)).astype(np.float32)
    return {"means": summary(group_means(values, tags, Classes()))}


def labels(tagger, model, folder):
    extract = Extractor(model["modernbert"], Settings(windows=True))
    return {"vector": summary(sentence_vector(TEXT, extract))}


@pytest.mark.parametrize("stage", STAGE_VERSIONS)
def test_a_stage_s_values_change_only_with_its_version(stage, tagger, model, tmp_path):
    path = Path(__file__).with_name("stages") / f"{stage}.{STAGE_VERSIONS[stage]}.json"
    values = globals()[stage](tagger, model, tmp_path)
    if not path.exists():
        lines = (f"  {json.dumps(name)}: {json.dumps(row)}" for name, row in values.items())
        path.write_text("{\n" + ",\n".join(lines) + "\n}\n")
        pytest.fail(f"{path} was missing, and is written. Commit it.")
    stored = json.loads(path.read_text())
    assert values.keys() == stored.keys()
    for name, row in values.items():
        advice = f"{name}: if this is meant, raise STAGE_VERSIONS[{stage!r}]."
        np.testing.assert_allclose(row, stored[name], rtol=0, atol=1e-4, err_msg=advice)
