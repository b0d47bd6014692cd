"""Where a study keeps what its costly stages make. Light enough for a Snakefile to import."""

import zlib
from dataclasses import dataclass
from pathlib import Path

from grammetry.config.plan import Plan, Run


@dataclass(frozen=True)
class Paths:
    """Each path is relative to the folder in which Snakemake runs."""

    plan: Plan

    @property
    def root(self) -> str:
        return f"results/{self.plan.study.study}"

    def corpus(self, name: str) -> str:
        """The folder of a corpus that is downloaded."""
        return f"{self.root}/sources/corpora/{name}"

    def tagger(self, name: str) -> str:
        return f"{self.root}/sources/taggers/{safe_name(name)}.json"

    def model(self, name: str) -> str:
        """The record of what a model is. A null model shares that of its base."""
        return f"{self.root}/sources/models/{self.plan.weights(name)}.json"

    def fetched_for(self, sample: str) -> dict[str, str]:
        """What must be downloaded before a sample is made, named as the job's inputs."""
        name = self.plan.samples[sample].corpus
        entry = self.plan.corpora[name]
        corpus = {} if entry.path else {"needs_corpus": self.corpus(name)}
        return corpus | ({} if entry.tagger == "gold" else {"tagger": self.tagger(entry.tagger)})

    def documents(self, sample: str) -> str:
        return f"{self.root}/words/{sample}/documents.parquet"

    def words(self, sample: str) -> str:
        return f"{self.root}/words/{sample}/words.parquet"

    def excerpted(self, sample: str) -> str:
        """What became of each document of a comparison."""
        return f"{self.root}/words/{sample}/excerpted.json"

    def states(self, run: Run, block: str) -> str:
        """The folder of the states that a run measures, which variants may share."""
        return f"{self.root}/activations/{self.plan.extraction(run).folder}/{block}"

    def geometry(self, run: Run, block: str | None = None) -> list[str]:
        """All of a run's geometry files, or those of one block of documents."""
        return [
            f"{self.root}/geometry/{run.folder}/{documents}.{layers}.parquet"
            for documents in ([block] if block else self.plan.document_blocks(run))
            for layers in self.plan.layer_blocks(run.model)
        ]

    def means(self, run: Run) -> list[str]:
        blocks = self.plan.document_blocks(run)
        return [f"{self.root}/means/{run.folder}/{block}" for block in blocks]

    def labels(self, corpus: str) -> str:
        """The file with the topic of each document: a labeller's table, or the sample itself."""
        if self.plan.corpora[corpus].model_labelled:
            return f"{self.root}/topics/{corpus}/labels.csv"
        return self.documents(self.plan.sample("topics", corpus).name)


def kept_folder(study: Path, stage: str, method: str = "") -> Path:
    """Where a stage keeps its finished documents. Deleting the stage's folder deletes them too."""
    return study / stage / ".kept" / method


def safe_name(tagger: str) -> str:
    """A tagger's name, or for a folder a name that is safe in a path."""
    return tagger if tagger.isidentifier() else f"folder-{zlib.crc32(tagger.encode()):08x}"
