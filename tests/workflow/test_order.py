"""Stacked tables follow the config's order, although Snakemake sees only a set of inputs."""

import pytest

from studies import offline_study

TABLES = {
    "classification": ("classification", "classifiers/main/prose/{}/scores.paper.csv"),
    "count_confusions": ("confusion", "classifiers/main/prose/{}/confusion.paper.csv"),
    "topic_probe": ("topic_probe", "topics/prose/{}/summary.default.csv"),
    "standardised_probe": ("controls/topic_probe", "topics/prose/{}/summary.standardised.csv"),
}
"""Each rule's table, and a model's part of it."""


@pytest.mark.long
def test_reordering_the_models_reorders_the_rows_of_the_classifiers_and_the_probe(tmp_path):
    asked = {"corpora": ["prose"]}
    study = offline_study(tmp_path, tmp_path, classifiers=asked, topics=asked)
    study.config["define"]["corpora"]["prose"]["labels_file"] = "labels.tsv"
    entries = study.config["define"]["models"]
    entries["second"] = entries["tiny"]
    for _, part in TABLES.values():
        for model in ("tiny", "second", "all"):
            path = study.results / part.format(model)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f"model\n{model}\n")
    for models in (["tiny", "second"], ["second", "tiny"]):
        study.config["models"] = models
        study.run(*TABLES, "--allowed-rules", *TABLES)
        for table, _ in TABLES.values():
            assert study.table(table).model.tolist()[:2] == models
