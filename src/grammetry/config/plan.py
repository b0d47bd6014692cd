"""The work that a study implies, found from its config alone."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from grammetry.config.entries import Corpus, Model
from grammetry.config.load import CONTROL_CLOUDS, MAIN
from grammetry.config.study import CorpusSelection, Length, Method, Selection, Study

Purpose = Literal["curves", "classifiers", "topics", "compare"]

_LONG_DOCUMENT = Selection().max_words


@dataclass(frozen=True)
class Sample:
    """The documents that a selection takes from a corpus."""

    name: str
    corpus: str
    purpose: Purpose
    selection: Selection
    length: Length


@dataclass(frozen=True)
class Run:
    """One model over one sample, under one variant of the method. The fields are names."""

    variant: str
    sample: str
    model: str

    @property
    def folder(self) -> str:
        return f"{self.variant}/{self.sample}/{self.model}"


class Plan:
    """Work that two analyses or two variants have in common is planned once."""

    def __init__(self, study: Study) -> None:
        self.study = study
        self.methods: dict[str, Method] = {MAIN: study.method, **study.variants}
        self.models: dict[str, Model] = {name: study.define.models[name] for name in study.models}
        self.samples: dict[str, Sample] = {}
        self._sample_of: dict[tuple[str, str, str], Sample] = {}
        for variant in self.methods:
            self._add_samples(variant, "curves", study.curves)
            self._add_samples(variant, "classifiers", study.classifiers)
        self._add_samples(MAIN, "topics", study.topics)
        self._add_excerpts()
        self.corpora: dict[str, Corpus] = {
            sample.corpus: study.define.corpora[sample.corpus] for sample in self.samples.values()
        }

    def _add_samples(self, variant: str, purpose: Purpose, part: CorpusSelection) -> None:
        length, selection = self.methods[variant].length, part.selection
        for corpus in part.corpora:
            name = ".".join([corpus, purpose, *([] if variant == MAIN else [variant])])
            same = (
                sample
                for sample in self.samples.values()
                if (sample.corpus, sample.selection, sample.length) == (corpus, selection, length)
                and purpose != "topics"
            )
            sample = next(same, Sample(name, corpus, purpose, selection, length))
            self.samples[sample.name] = self._sample_of[purpose, corpus, variant] = sample

    def _add_excerpts(self) -> None:
        """A comparison's samples, whose documents are excerpts. It goes without variants."""
        words, most = self.study.compare.longest, self.study.compare.max_excerpts
        selection = Selection(min_words=words, max_words=words, max_documents=most)
        for corpus in self.study.compare.corpora:
            sample = Sample(f"{corpus}.compare", corpus, "compare", selection, "tagger")
            self.samples[sample.name] = self._sample_of["compare", corpus, MAIN] = sample

    def sample(self, purpose: Purpose, corpus: str, variant: str = MAIN) -> Sample:
        return self._sample_of[purpose, corpus, variant]

    def run(self, purpose: Purpose, corpus: str, model: str, variant: str = MAIN) -> Run:
        return Run(variant, self.sample(purpose, corpus, variant).name, model)

    def runs_of(self, purpose: Purpose, corpus: str | None = None) -> list[Run]:
        """Every model on one corpus, or on each, under the study's own method."""
        corpora = [corpus] if corpus else getattr(self.study, purpose).corpora
        return [self.run(purpose, name, model) for name in corpora for model in self.models]

    @cached_property
    def runs(self) -> list[Run]:
        """Everything whose geometry is measured. Null models go without variants."""
        every = (
            Run(variant, sample.name, model)
            for (purpose, _, variant), sample in self._sample_of.items()
            if purpose != "topics"
            for model in (self.models if variant == MAIN else self.trained)
        )
        clouds = (each for run in self.runs_of("curves") for each in self.clouds(run).values())
        return list(dict.fromkeys([*every, *clouds]))

    def clouds(self, run: Run) -> dict[str, Run]:
        """The runs that measure the controls' other clouds of the same documents."""
        return {name: replace(run, variant=name) for name in CONTROL_CLOUDS if self.study.controls}

    @cached_property
    def pooled_runs(self) -> list[Run]:
        """The runs whose states also give the words of pooled clouds."""
        return [run for name in self.study.pooled.corpora for run in self.runs_of("curves", name)]

    def method(self, run: Run) -> Method:
        if run.variant in CONTROL_CLOUDS:
            return self.study.method.model_copy(update={"repeats": "once"})
        return self.methods[run.variant]

    def extraction(self, run: Run) -> Run:
        """The run whose activations this one measures."""
        of_states = self.method(run).of_states
        same = (
            other
            for other in self.runs
            if (other.sample, other.model) == (run.sample, run.model)
            and self.method(other).of_states == of_states
        )
        return next(same, run)

    @cached_property
    def extractions(self) -> dict[Run, list[Run]]:
        """Each run that makes activations, with all that measure them."""
        consumers: dict[Run, list[Run]] = {}
        for run in self.runs:
            consumers.setdefault(self.extraction(run), []).append(run)
        return consumers

    @cached_property
    def trained(self) -> list[str]:
        """The models that are not null models."""
        return [name for name, model in self.models.items() if model.control is None]

    def weights(self, model: str) -> str:
        """The entry whose download a model uses: a null model shares that of its base."""
        entry = self.study.define.models[model]
        if entry.like:
            base = self.study.define.models[entry.like]
            if (base.source, base.tokenizer) == (entry.source, entry.tokenizer):
                return self.weights(entry.like)
        return model

    def block_length(self, sample: str) -> int:
        """The documents in a job. Excerpts are short, so a job takes as many words of them."""
        excerpts = self.samples[sample].purpose == "compare"
        in_one = max(_LONG_DOCUMENT // self.study.compare.longest, 1) if excerpts else 1
        return self.study.jobs.documents * in_one

    def limit(self, run: Run) -> int | None:
        """The documents that a null model stops at, if it does not read all of the sample."""
        sample, most = self.samples[run.sample], self.models[run.model].max_documents
        fewer = most and sample.purpose != "compare" and most < sample.selection.max_documents
        return most if fewer else None

    def document_blocks(self, run: Run) -> list[str]:
        most = self.limit(run) or self.samples[run.sample].selection.max_documents
        return _blocks(most, self.block_length(run.sample))

    def layer_blocks(self, model: str) -> list[str]:
        size, depth = self.study.jobs.layers, self.models[model].layers
        if size is None or depth is None or self.study.activations.mode == "stream":
            return ["all"]
        return _blocks(depth + 1, size)


def span(block: str) -> range:
    """The numbers in a block called FIRST-LAST."""
    first, last = block.split("-")
    return range(int(first), int(last) + 1)


def _blocks(count: int, size: int) -> list[str]:
    return [f"{first}-{min(first + size, count) - 1}" for first in range(0, count, size)]
