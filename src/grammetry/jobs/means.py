"""The job that keeps, of a block of documents, only the mean vector of each group of words."""

from pathlib import Path

from grammetry.activations.extractor import Settings
from grammetry.activations.gpus import own_gpus
from grammetry.activations.means import group_means, mean_groups, write_means
from grammetry.config.classes import Classes
from grammetry.jobs.extract import extracted, provenance
from grammetry.jobs.records import ModelRecord


def block(
    folder: Path,
    model: Path,
    documents: Path,
    words: Path,
    block: str,
    settings: Settings,
    classes: Classes,
    device: str,
    n_gpus: int,
    threads: int,
) -> None:
    record, groups = ModelRecord.read(model), mean_groups(classes)
    if record.family != "encoder":  # known only after the download, so the DAG has this job
        write_means(folder, [], groups, {})
        return
    with own_gpus(device, n_gpus) as gpus:
        found = extracted(record, settings, documents, words, block, gpus=gpus, threads=threads)
        means = (
            (n, group_means(v.states.cpu().numpy(), tagged["upos"].iloc[v.words["word"]], classes))
            for n, tagged, v in found
        )
        write_means(folder, means, groups, provenance(record, settings, gpus))
