"""Real weights from the Hub, each named by one line of config. About 1.7 GB of downloads."""

import json

import pytest

import grammetry
from studies import offline_study

MODELS = {
    "bert": ("google-bert/bert-base-uncased", "encoder", 12, 512),
    "gpt2": ("openai-community/gpt2", "decoder", 12, 1024),
    "roberta": ("FacebookAI/roberta-base", "encoder", 12, 512),
    "t5": ("google-t5/t5-small", "encoder", 6, 512),
}


@pytest.mark.long
def test_four_architectures_run_from_their_ids_alone(tmp_path):
    study = offline_study(tmp_path, "unused", documents=2, models=list(MODELS))
    study.config["define"]["models"] = {name: {"id": model[0]} for name, model in MODELS.items()}
    study.run("correlate_curves")
    results = grammetry.open_study(study.results)
    for name, (_, family, layers, context) in MODELS.items():
        record = json.loads((study.results / f"sources/models/{name}.json").read_bytes())
        assert (record["family"], record["layers"], record["context"]) == (family, layers, context)
        nouns = (
            results.table("cid").query("model == @name and group == 'NOUN'").dropna(subset="mean")
        )
        assert nouns["layer"].tolist() == list(range(1, layers + 1))
        directions = set(results.table("correlations").query("model == @name")["direction"])
        assert directions == {"to_last" if family == "encoder" else "to_first"}

        # Trained weights, aligned rightly, put a word beside others of its tag; chance is 0.15.
        document = results.document(1, model=name)
        tags, unlike = document.words["upos"].to_numpy(), document.geometry.barred_neighbour
        assert len(tags) == results.documents()["n_words"][1]
        assert (tags[unlike[layers // 2]] == tags)[tags != "PUNCT"].mean() > 0.5
