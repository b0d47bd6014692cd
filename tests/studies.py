"""Running the real workflow on a small study in a folder of its own."""

import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import prose
import yaml
from forked import snakemake

from grammetry.config.load import load_study
from grammetry.config.plan import Plan
from grammetry.store.formats import DocumentReader
from grammetry.tables import read_csv

ROOT = Path(__file__).parents[1]


@dataclass
class Study:
    folder: Path
    config: dict
    root: Path = ROOT

    @property
    def results(self):
        return self.folder / "results" / self.config["study"]

    @property
    def plan(self):
        return Plan(load_study(self.config))

    def command(self, *arguments):
        """Targets go first among the arguments."""
        (self.folder / "study.yaml").write_text(yaml.safe_dump(self.config, sort_keys=False))
        return [
            *(sys.executable, "-m", "snakemake", *arguments),
            *("--snakefile", str(self.root / "Snakefile"), "--directory", str(self.folder)),
            *("--cores", "2", "--configfile", str(self.folder / "study.yaml")),
        ]

    def run(self, *arguments, fails=False, **options):
        """All that Snakemake printed."""
        options |= {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "cwd": self.folder}
        done = subprocess.run(self.command(*arguments), text=True, **options)
        output = done.stdout
        assert bool(done.returncode) == fails, output[-6000:]
        return output

    def run_forked(self, *arguments, **options):
        """The same, sooner, where it does not matter how Snakemake's process starts and ends."""
        return snakemake(self.command(*arguments)[3:], self.folder, **options)

    def pending(self, *arguments, **options):
        """How many jobs of each rule a run would start."""
        return job_counts(self.run_forked(*arguments, "--dry-run", **options))

    def table(self, name):
        return read_csv(self.results / "tables" / f"{name}.csv")


def read_sample(documents_path, words_path):
    """The number, text and words of each stored document."""
    texts, words = DocumentReader(documents_path, "documents"), DocumentReader(words_path, "words")
    return [(n, texts.read(n)["text"].item(), words.read(n)) for n in texts.documents]


def job_counts(output):
    stats = output.partition("Job stats:")[2].partition("\ntotal")[0]
    return {rule: int(n) for rule, n in re.findall(r"^(\w+) +(\d+)$", stats, re.MULTILINE)}


def offline_study(folder, model, documents=4, **config):
    """A study of one model folder over a made-up treebank, which needs no network."""
    folder.mkdir(parents=True, exist_ok=True)
    treebank = prose.write_treebank(folder / "prose.conllu", documents)
    defaults = {
        "study": "small",
        "models": ["tiny"],
        "curves": {
            "corpora": ["prose"],
            "min_words": 50,
            "max_words": 250,
            "max_documents": documents,
        },
        "controls": False,
        "define": {
            "models": {"tiny": {"id": str(model), "layers": 6, "width": 32}},
            "corpora": {"prose": {"path": str(treebank), "tagger": "gold"}},
        },
    }
    return Study(folder, defaults | config)


def job_call(function, files, **others):
    """What a rule would send to its job."""
    call = {"function": function, "files": files, "settings": {}, "wildcards": {}, "threads": 1}
    return call | {"config": {"study": "s"}, "started": None, "gpu": False, "worker": None} | others
