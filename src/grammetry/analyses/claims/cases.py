"""Which result files each model's verdicts rest on. Light enough for a Snakefile to import."""

from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import Any

from grammetry.config.load import MAIN
from grammetry.config.paper import is_paper_corpus, paper_model
from grammetry.config.plan import Plan
from grammetry.store.paths import Paths


@dataclass(frozen=True)
class Experiment:
    """The results of the curves, the classifiers or the topic probe on one corpus."""

    corpus: str
    paper_corpus: bool
    files: list[Path]


@dataclass(frozen=True, kw_only=True)
class Case:
    """One model, with one corpus for each experiment."""

    model: str
    record: Path
    paper_model: str | None
    curves: Experiment
    role: Experiment | None = None
    topic: Experiment | None = None
    controls: Path | None = None
    nulls: dict[str, "Case"] = field(default_factory=dict)
    """The same model with random weights (`untrained`), or on `shuffled_words`."""

    @property
    def files(self) -> list[Path]:
        parts = filter(None, [self.curves, self.role, self.topic, *self.nulls.values()])
        own = [self.record, *([self.controls] if self.controls else [])]
        return [*own, *(path for part in parts for path in part.files)]


@dataclass(frozen=True)
class Cases:
    """A study's cases, given the outputs of the rules that make their files, with wildcards."""

    plan: Plan
    _: KW_ONLY
    values: str
    controls: str
    scores: str
    predictions: str

    def files(self, variant: str) -> list[Path]:
        return [path for case in self._cases(variant) for path in case.files]

    def settings(self, variant: str) -> dict[str, Any]:
        """Those of `jobs.score`."""
        study = self.plan.study
        return {"cases": self._cases(variant), "classes": study.classes, "seed": study.seed}

    def _cases(self, variant: str) -> list[Case]:
        """Every corpus of an experiment gets its turn, beside the first corpus of the others."""
        study = self.plan.study
        lists = [study.curves.corpora, study.classifiers.corpora, study.topics.corpora]
        firsts = [names[0] if names else "" for names in lists]
        turns = dict.fromkeys(
            (*firsts[:i], name, *firsts[i + 1 :]) for i, names in enumerate(lists) for name in names
        )
        return [self._case(variant, model, *turn) for turn in turns for model in self.plan.trained]

    def _case(self, variant: str, model: str, curves: str, role: str, topic: str) -> Case:
        """Variants and null models go without controls, and variants without the topic probe."""
        plan, entry = self.plan, self.plan.models[model]
        main = variant == MAIN and entry.control is None
        controlled = main and plan.study.controls
        run = vars(plan.run("curves", curves, model, variant))
        scores = [
            self.scores.format(variant=variant, corpus=role, model=model, design=design)
            for design in (["paper", "controls"] if controlled else ["paper"])
        ]
        predictions = [
            self.predictions.format(corpus=topic, model=model, kind=kind)
            for kind in (["default", "standardised"] if controlled else ["default"])
        ]
        base = plan.study.define.models[entry.like] if entry.control and entry.like else entry
        return Case(
            model=model,
            record=Path(Paths(plan).model(model)),
            paper_model=paper_model(base),
            curves=self._experiment(curves, [self.values.format(**run)]),
            role=self._experiment(role, scores) if role else None,
            topic=self._experiment(topic, predictions) if topic and variant == MAIN else None,
            controls=Path(self.controls.format(**run)) if controlled else None,
            nulls={
                null.control: self._case(variant, name, curves, role, topic)
                for name, null in sorted(plan.models.items())
                if main and null.control and null.like == model
            },
        )

    def _experiment(self, corpus: str, files: list[str]) -> Experiment:
        return Experiment(corpus, is_paper_corpus(self.plan.corpora[corpus]), [*map(Path, files)])
