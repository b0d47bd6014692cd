"""The job that labels a sample's documents with a model."""

from pathlib import Path

import torch

from grammetry.models.extractor import Extractor
from grammetry.models.gpus import own_gpus
from grammetry.models.labeller import nearest_topics
from grammetry.models.vectors import Settings
from grammetry.progress import progress
from grammetry.store.formats import DocumentReader
from grammetry.store.records import ModelRecord
from grammetry.tables import write_csv


def documents(
    labels: Path,
    documents: Path,
    model: Path,
    topics: dict[str, str],
    device: str,
    threads: int,
    allow_pickle: bool = False,
) -> None:
    record, sample = ModelRecord.read(model), DocumentReader(documents, "documents").read_all()
    torch.set_num_threads(threads)
    with own_gpus(device) as gpus:
        extract = Extractor(
            record.present(), Settings(windows=True, allow_pickle=allow_pickle), gpus
        )
        cosines = nearest_topics(progress(sample["text"], len(sample)), topics, extract)
    table = sample[["document", "id"]].assign(
        label=cosines.idxmax(axis=1), source=f"model-labelled by {record.id}"
    )
    write_csv(table, labels)
