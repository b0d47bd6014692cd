"""The files and settings of the rules in rules/controls.smk."""

CONTROL_TABLES = ["curves", "band_shares", "null_band", "correlations"]
NEIGHBOUR_TABLES = ["neighbour_relations", "neighbour_tags", "neighbour_heads"]


def control_table(name):
    return table_file(f"controls/{name}", "controls")


def controls_folder(run):
    return f"{OUT}/controls/{folder_of(run)}"


def control_settings(wildcards):
    keys = {"corpus": PLAN.samples[wildcards.sample].corpus, "model": wildcards.model}
    return {"keys": keys, "classes": STUDY.classes, "seed": STUDY.seed}
