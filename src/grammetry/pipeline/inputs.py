"""What a study's config and the user's own files decide, as keys that need no job to have run.

Each job tracks the key of what it makes, so that it reruns when content changes, whatever the
files' times say. Everything here is light enough for a Snakefile to import.
"""

import sys
from collections.abc import Callable, Iterable
from functools import cache, cached_property
from pathlib import Path
from typing import Any, get_args

from grammetry.config.corpus_files import corpus_files, list_corpus
from grammetry.config.load import MAIN
from grammetry.config.plan import Plan, Purpose, Run
from grammetry.config.study import Estimator, Selection
from grammetry.corpus.fetch_tagger import own_tagger
from grammetry.digests import digest_files, sha256
from grammetry.errors import InputError
from grammetry.models.fetch import own_folder
from grammetry.models.files import model_files, tokenizer_files
from grammetry.models.vectors import Settings
from grammetry.store.keys import STAGE_VERSIONS, key
from grammetry.store.paths import Paths
from grammetry.store.records import portable, tagger_digest

_CACHED = ("model", "tagger", "sample", "settings", "states", "estimator", "geometry", "means")
_DECIDE_NO_TABLE: dict[str, Any] = {"extraction": {"device"}} | dict.fromkeys(
    ["figures", "report", "local_folder", "define", "jobs", "activations"], True
)


def corpus_digest(path: Path, metadata: str | None) -> str:
    return digest_files(corpus_files(path, metadata), path if path.is_dir() else path.parent)


class Inputs:
    def __init__(self, plan: Plan) -> None:
        self.plan, self.study, self.paths = plan, plan.study, Paths(plan)
        self._local = Path(self.study.local_folder) if self.study.local_folder else None
        for name in _CACHED:
            setattr(self, name, cache(getattr(self, name)))
        self.corpora = {name: self._corpus(name) for name in plan.corpora}
        """The digest of each corpus's files, or None for one that is downloaded."""
        self.measures = _measures(self.study.measures)

    def model(self, name: str) -> str:
        entries = self.study.define
        name = self.plan.weights(name)
        source, lender = entries.models[name].source, entries.tokenizer_source(name)
        weights = _own(lambda: own_folder(source, self._local), model_files)
        tokenizer = _own(lambda: own_folder(lender or source, self._local), tokenizer_files)
        return key(STAGE_VERSIONS["states"], source, lender, weights, tokenizer)

    def tagger(self, name: str) -> str:
        try:
            folder = own_tagger(name, self._local)
        except InputError:
            folder = None
        return key(name, folder and [portable(folder), tagger_digest(folder)])

    def sample_settings(self, name: str) -> dict[str, Any]:
        """What the job that makes a sample is told. Only the topic probe's reads labels."""
        sample = self.plan.samples[name]
        entry, topics = self.plan.corpora[sample.corpus], sample.purpose == "topics"
        settings = {
            "path": Path(entry.path).expanduser()
            if entry.path
            else self.paths.corpus(sample.corpus),
            "digest": self.corpora[sample.corpus],
            "reading": entry.reading if topics else entry.reading.without_labels,
            "selection": sample.selection,
            "length": sample.length,
            "labelled": topics and not entry.model_labelled,
        }
        if sample.purpose != "compare":
            return settings
        return settings | {
            "reading": entry.reading.without_labels.model_copy(update={"cut": False}),
            "selection": Selection(min_words=1, max_words=sys.maxsize, max_documents=sys.maxsize),
            "length": "whitespace",
            "excerpting": {
                "words": self.study.compare.longest,
                "punctuation": self.study.method.punctuation,
                "most": self.study.compare.max_excerpts,
            },
        }

    def sample(self, name: str) -> str:
        entry, settings = (
            self.plan.corpora[self.plan.samples[name].corpus],
            self.sample_settings(name),
        )
        tagger = entry.tagger != "gold" and self.tagger(entry.tagger)
        labels = [_file_digest(name) for name in (settings["reading"].labels_file, entry.metadata)]
        unread = entry.path and list_corpus(settings["path"], entry.metadata)[1]  # in left_out.csv
        return key(STAGE_VERSIONS["words"], entry.source, settings, tagger, labels, unread)

    def settings(self, run: Run) -> Settings:
        model, extraction = self.plan.models[run.model], self.study.extraction
        return Settings(
            pooling=self.plan.methods[run.variant].pooling,
            dtype=extraction.dtype,
            windows=extraction.windows,
            allow_pickle=model.allow_pickle,
            control=model.control,
            seed=self.study.seed if model.control else 0,
        )

    def states(self, run: Run) -> str:
        return key(self.sample(run.sample), self.model(run.model), self.settings(run))

    def estimator(self, run: Run) -> Estimator:
        """Variants and the classifiers' documents go without what only curves are made of."""
        purpose = self.plan.samples[run.sample].purpose if run.variant == MAIN else None
        return Estimator(
            **self.plan.methods[run.variant].model_dump(include=set(Estimator.model_fields)),
            **self.measures if purpose in ("curves", "compare") else {},
            without_outliers=purpose == "curves" and run.model in self.plan.trained,
        )

    def geometry(self, run: Run) -> str:
        deciding = self.estimator(run).deciding, self.plan.limit(run)
        return key(STAGE_VERSIONS["geometry"], self.states(run), *deciding)

    def means(self, run: Run) -> str:
        return key(STAGE_VERSIONS["means"], self.states(run), self.study.classes)

    def labels(self, corpus: str) -> str:
        labeller = self.plan.corpora[corpus].labeller
        sample = self.sample(self.plan.sample("topics", corpus).name)
        return key(STAGE_VERSIONS["labels"], sample, labeller and self.model(labeller.model))

    @cached_property
    def work(self) -> dict[str, dict[str, Any]]:
        """By folder within the study, the `key` of its costly files and their `names`."""
        plan, work = self.plan, {}
        for sample in plan.samples:
            work[f"words/{sample}"] = {"key": self.sample(sample), "names": []}
        for run in plan.extractions:
            blocks = plan.document_blocks(run)
            work[f"activations/{run.folder}"] = {"key": self.states(run), "names": blocks}
        for run in plan.runs:
            names = [Path(path).name for path in self.paths.geometry(run)]
            work[f"geometry/{run.folder}"] = {"key": self.geometry(run), "names": names}
        for run in plan.runs_of("topics"):
            blocks = plan.document_blocks(run)
            work[f"means/{run.folder}"] = {"key": self.means(run), "names": blocks}
        return work

    def costly_key(self, path: str) -> str | None:
        """The key that a file of words, states, geometry or means must have been made under."""
        folder = path.removeprefix(f"{self.paths.root}/").rpartition("/")[0]
        return self.work.get(folder, {}).get("key")

    @cached_property
    def tables(self) -> str:
        """One key for all tables, of all that could change any of them."""
        study = self.study
        settings = study.model_dump(exclude=_DECIDE_NO_TABLE)
        lists = [name[5:] for name in study.curves.groupings if name.startswith("file:")]
        costly = {folder: work["key"] for folder, work in self.work.items()}
        labels = [self.labels(corpus) for corpus in study.topics.corpora]
        entries = [self.plan.models, self.plan.corpora]
        return key(settings, entries, costly, labels, list(map(_file_digest, lists)))

    def index(self, left_out: list[str]) -> dict[str, Any]:
        """The fields of the study's `Index`, given the tables that the config does not ask for."""
        selections: dict[str, dict] = {}
        for purpose in get_args(Purpose):
            for corpus in getattr(self.study, purpose).corpora:
                runs = [] if purpose == "topics" else self.plan.runs_of(purpose, corpus)
                selections.setdefault(purpose, {})[corpus] = {
                    "sample": self.plan.sample(purpose, corpus).name,
                    "geometry": {r.model: self.work[f"geometry/{r.folder}"]["names"] for r in runs},
                }
        keys = {"work": self.work, "tables_key": self.tables}
        return {"left_out": left_out, "selections": selections} | keys

    def _corpus(self, name: str) -> str | None:
        if (path := self.plan.corpora[name].path) is None:
            return None
        try:
            return corpus_digest(Path(path).expanduser(), self.plan.corpora[name].metadata)
        except (InputError, OSError) as error:
            raise InputError(f"define.corpora.{name}.path: {error}") from None


def _measures(listed: Iterable[str]) -> dict[str, Any]:
    """The `measures` and `files` of an `Estimator`."""
    files = {name: file for file, _, name in (each.rpartition(":") for each in listed)}
    digests = {name: _file_digest(file) if file else "" for name, file in files.items()}
    for name in (name for name, digest in digests.items() if digest is None):
        raise InputError(f"measures: there is no file {files[name]}. Correct its path.")
    return {"measures": digests, "files": {name: file for name, file in files.items() if file}}


def _own(find: Callable[[], Path | None], files: Callable[[Path], list[Path]]) -> object:
    """The place and content of a user's folder. Its own job reports any fault in it."""
    try:
        folder = find()
        return folder and [portable(folder), digest_files(files(folder), folder)]
    except (InputError, OSError):
        return None


def _file_digest(name: str | None) -> str | None:
    path = Path(name or "").expanduser()
    return sha256(path) if name and path.is_file() else None
