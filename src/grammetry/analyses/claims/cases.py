"""Which result files each model's verdicts rest on. Light enough for a Snakefile to import."""

from dataclasses import KW_ONLY, dataclass
from pathlib import Path

from grammetry.config.load import MAIN
from grammetry.config.paper import is_paper_corpus, paper_model
from grammetry.config.plan import Plan
from grammetry.store.paths import Paths


@dataclass(frozen=True)
class CorpusUsed:
    """The corpus of an experiment, and whether it is the paper's."""

    corpus: str
    paper_corpus: bool


@dataclass(frozen=True, kw_only=True)
class Case:
    """One model, with one corpus for each experiment: the files of an `Evidence`."""

    model: str
    paper_model: str | None
    sources: dict[str, CorpusUsed]
    record: Path
    values: Path
    scores: list[Path]
    predictions: list[Path]
    controls: Path | None
    pooled: Path | None
    nulls: dict[str, "Case"]

    @property
    def files(self) -> list[Path]:
        own = [
            self.record,
            self.values,
            *self.scores,
            *self.predictions,
            self.controls,
            self.pooled,
        ]
        return [*filter(None, own), *(path for null in self.nulls.values() for path in null.files)]


@dataclass(frozen=True)
class Cases:
    """A study's cases, given the outputs of the rules that make their files, with wildcards."""

    plan: Plan
    _: KW_ONLY
    values: str
    controls: str
    pooled: str
    scores: str
    predictions: str

    def of(self, variant: str) -> list[Case]:
        """A case for each model and corpus, with the other experiments' first corpus."""
        study = self.plan.study
        if not study.curves.corpora:
            return []
        every = {"curves": study.curves, "role": study.classifiers, "topic": study.topics}
        first = {name: part.corpora[0] for name, part in every.items() if part.corpora}
        turns = [first, *(first | {name: c} for name in first for c in every[name].corpora[1:])]
        return [self._case(variant, model, turn) for turn in turns for model in self.plan.trained]

    def _case(self, variant: str, model: str, corpora: dict[str, str]) -> Case:
        """Variants and null models go without controls, and variants without the topic probe."""
        plan, entry = self.plan, self.plan.models[model]
        corpora = {name: c for name, c in corpora.items() if name != "topic" or variant == MAIN}
        main = variant == MAIN and entry.control is None
        controlled = main and plan.study.controls
        run = vars(plan.run("curves", corpora["curves"], model, variant))
        pooled = corpora["curves"] in plan.study.pooled.corpora
        base = plan.study.define.models[entry.like] if entry.control and entry.like else entry
        return Case(
            model=model,
            paper_model=paper_model(base),
            sources={
                n: CorpusUsed(c, is_paper_corpus(plan.corpora[c])) for n, c in corpora.items()
            },
            record=Path(Paths(plan).model(model)),
            values=Path(self.values.format(**run)),
            scores=[
                Path(self.scores.format(**run, corpus=corpora["role"], design=design))
                for design in (["paper", "controls"] if controlled else ["paper"])
                if "role" in corpora
            ],
            predictions=[
                Path(self.predictions.format(**run, corpus=corpora["topic"], kind=kind))
                for kind in (["default", "standardised"] if controlled else ["default"])
                if "topic" in corpora
            ],
            controls=Path(self.controls.format(**run)) if controlled else None,
            pooled=Path(self.pooled.format(**run)) if controlled and pooled else None,
            nulls={
                null.control: self._case(variant, name, corpora)
                for name, null in sorted(plan.models.items())
                if main and null.control and null.like == model
            },
        )
