"""A study with its own texts, tagger and model, to be changed and set beside a run from scratch."""

import copy
import os
import shutil
import subprocess
from collections import Counter
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from unittest import mock

import prose
import prose_tagger
from safetensors.torch import load_file, save_file

import grammetry
from grammetry.pipeline import worker
from studies import ROOT, Study

WATCHED = Path(__file__).with_name("watched")
LONG_AGO = (1e9, 1e9)
SNAKEFILE = """
import os, pathlib
import grammetry.pipeline.worker

grammetry.pipeline.worker.start = lambda: {worker!r}
pathlib.Path("process_group").write_text(str(os.getpgrp()))

include: {workflow!r}
"""


@cache
def watched_worker():
    """One for all runs, which then need not import torch each."""
    places = filter(None, [str(WATCHED), os.environ.get("PYTHONPATH")])
    with mock.patch.dict(os.environ, PYTHONPATH=os.pathsep.join(places)):
        return worker.start()


@dataclass
class OwnStudy(Study):
    """Every path in its config is relative, so a copy of its folder is a study of its own."""

    def __post_init__(self):
        self.root = self.folder

    @classmethod
    def create(cls, folder, model, documents=4):
        shutil.copytree(model, folder / "model")
        prose_tagger.save_tagger(folder / "tagger")
        shutil.copytree(ROOT / "profiles", folder / "profiles")
        workflow = str(grammetry.WORKFLOW)
        (folder / "Snakefile").write_text(
            SNAKEFILE.format(worker=watched_worker(), workflow=workflow)
        )
        (folder / "texts").mkdir()
        (folder / "groups.csv").write_text("form,group\nthe,article\na,article\n")
        selection = {"corpora": ["own"], "min_words": 50, "max_words": 400, "max_documents": 4}
        config = {
            "study": "own",
            "models": ["tiny"],
            "curves": selection | {"groupings": ["file:groups.csv"]},
            "controls": False,
            "jobs": {"documents": 2},
            "define": {
                "models": {"tiny": {"id": "./model", "layers": 6, "width": 32}},
                "corpora": {"own": {"path": "texts", "tagger": "./tagger"}},
            },
        }
        study = cls(folder, config)
        for seed in range(documents):
            study.write_text(f"m{seed:02}", seed)
        return study

    def copy(self, folder, without=()):
        shutil.copytree(self.folder, folder, ignore=shutil.ignore_patterns(*without))
        return OwnStudy(folder, copy.deepcopy(self.config))

    def write_text(self, name, seed):
        """Like all that is written here, it looks older than any result."""
        path = self.folder / "texts" / f"{name}.txt"
        path.write_text(prose.text(seed))
        os.utime(path, LONG_AGO)

    def retrain(self, model="model"):
        path = self.folder / model / "model.safetensors"
        weights = {name: tensor.flip(0) for name, tensor in load_file(path).items()}
        save_file({name: 1.01 * tensor for name, tensor in weights.items()}, path, {"format": "pt"})
        os.utime(path, LONG_AGO)

    def passes(self, *arguments, kill_at=None, library=None, **options):
        """Run, by default to the curves, and count each model's forward passes."""
        notes, switch = self.folder / "passes.txt", self.folder / "kill_at"
        notes.write_text("")
        places = [library, WATCHED, os.environ.get("PYTHONPATH")]
        env = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, filter(None, places)))}
        arguments = arguments or ["average_curves"]
        if kill_at:
            switch.write_text(str(kill_at))
            options = {"cwd": self.folder, "capture_output": True, "start_new_session": True}
            done = subprocess.run(self.command(*arguments), env=env, **options)
            switch.unlink()
            assert done.returncode <= 0, done.stderr[-6000:]
        else:
            self.output = self.run(*arguments, env=env, **options)
        return Counter(notes.read_text().split())

    def tables(self):
        found = {path.name: path.read_text() for path in self.results.glob("tables/*.csv")}
        assert len(found["cid.csv"]) > 1000
        return found

    def from_scratch(self, *targets):
        fresh = self.copy(self.folder.with_name("fresh"), without=["results", ".snakemake"])
        assert fresh.passes(*targets)
        tables = fresh.tables()
        shutil.rmtree(fresh.folder)
        return tables
