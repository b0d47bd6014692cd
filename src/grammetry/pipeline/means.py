"""The job that keeps, of a block of documents, only the mean vector of each group of words."""

from pathlib import Path

from grammetry.config.classes import Classes
from grammetry.models.vectors import Settings
from grammetry.pipeline.forward import Place, forward_pass
from grammetry.store.means import group_means, mean_groups, write_means
from grammetry.store.records import ModelRecord


def block(
    folder: Path,
    model: Path,
    documents: Path,
    words: Path,
    block: str,
    settings: Settings,
    classes: Classes,
    place: Place,
    threads: int,
) -> None:
    groups = mean_groups(classes)
    # A model's family is known only after its download, so a decoder has this job too.
    if ModelRecord.read(model).family != "encoder":
        write_means(folder, [], groups, {})
        return
    with forward_pass(model, documents, words, block, settings, place, threads) as run:
        means = (
            (n, group_means(v.states.cpu().numpy(), tagged["upos"].iloc[v.words["word"]], classes))
            for n, tagged, v in run.documents
        )
        write_means(folder, means, groups, run.provenance)
