"""Where a study keeps what its costly stages make. Light enough for a Snakefile to import."""

import json
import zlib
from dataclasses import dataclass
from pathlib import Path

from grammetry.config.plan import Plan, Run
from grammetry.config.sizes import Shape

FRESH = ".fresh"
"""The folder of a study's digest, and of the marks that its first jobs leave."""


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

    @property
    def taggers(self) -> dict[str, str]:
        """The taggers that the study uses, by the names of their records."""
        names = (corpus.tagger for corpus in self.plan.corpora.values())
        return {safe_name(name): name for name in names if name != "gold"}

    def tagger(self, name: str) -> str:
        return f"{self.root}/sources/taggers/{safe_name(name)}.json"

    def model(self, name: str) -> str:
        """The record of what a model is. A null model shares that of its base."""
        return f"{self.root}/sources/models/{self.plan.weights(name)}.json"

    def shape(self, model: str) -> Shape:
        """A model's real size once it is downloaded, and until then what its entry declares."""
        if not (record := Path(self.model(model))).exists():
            return Shape.of(self.plan.models[model])
        found = json.loads(record.read_bytes())
        return Shape(found["layers"], found["width"], found["parameters"])

    def fetched_for(self, corpus: str) -> list[str]:
        """What must be downloaded before a corpus can be read and tagged."""
        entry = self.plan.corpora[corpus]
        files = [] if entry.path else [self.corpus(corpus)]
        return files + ([] if entry.tagger == "gold" else [self.tagger(entry.tagger)])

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

    def pooled_words(self, sample: str) -> str:
        """The words whose vectors each model keeps for the pooled clouds."""
        return f"{self.root}/words/{sample}/pooled.parquet"

    def pooled(self, run: Run, block: str | None = None) -> list[str]:
        """The files that name those vectors' keys in the cache, if the run has pooled clouds."""
        blocks = [block] if block else self.plan.document_blocks(run)
        files = [f"{self.root}/pooled/{run.folder}/{each}/keys.json" for each in blocks]
        return files if run in self.plan.pooled_runs else []

    def made_from_states(self, run: Run, block: str) -> list[str]:
        """The files of all the jobs that read one block of states."""
        geometry = (self.geometry(reader, block) for reader in self.plan.extractions[run])
        return [path for paths in geometry for path in paths] + self.pooled(run, block)

    def means(self, run: Run) -> list[str]:
        blocks = self.plan.document_blocks(run)
        return [f"{self.root}/means/{run.folder}/{block}" for block in blocks]

    def labels(self, corpus: str) -> str:
        """The file with the topic of each document: a labeller's table, or the sample itself."""
        if self.plan.corpora[corpus].model_labelled:
            return f"{self.root}/topics/{corpus}/labels.csv"
        return self.documents(self.plan.sample("topics", corpus).name)

    @property
    def keyed(self) -> list[str]:
        """The files that name the keys of the cached work from which they were made."""
        plan, topics = self.plan, self.plan.study.topics.corpora
        return [
            *map(self.words, plan.samples),
            *(path for run in plan.runs for path in self.geometry(run)),
            *(path for run in plan.pooled_runs for path in self.pooled(run)),
            *(path for run in plan.runs_of("topics") for path in self.means(run)),
            *(
                f"{self.root}/topics/{c}/keys.json"
                for c in topics
                if plan.corpora[c].model_labelled
            ),
        ]


def kept_folder(study: Path, stage: str) -> Path:
    """A stage's part of the cache. Deleting the stage's folder deletes it too."""
    return study / stage / ".kept"


def safe_name(tagger: str) -> str:
    """A tagger's name, or for a folder a name that is safe in a path."""
    return tagger if tagger.isidentifier() else f"folder-{zlib.crc32(tagger.encode()):08x}"
