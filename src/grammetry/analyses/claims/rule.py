"""What a claim is made of, and the decision rule: from intervals and thresholds to a verdict."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from math import isnan, nan
from typing import Literal, Self

import numpy as np

from grammetry.analyses.claims.curves import MIN_DOCUMENTS, MissingEvidence
from grammetry.analyses.claims.evidence import Resampled
from grammetry.analyses.statistics import CorrelationMethod
from grammetry.config.paper import MODELS
from grammetry.geometry.result import Floats

Verdict = Literal["holds", "does not hold", "inconclusive", "not run"]
Relation = Literal["at least", "at most", "below"]
Quantity = Literal["cid", "to_first", "to_last", "accuracy", "classification"]

MAX_UNDEFINED = 0.05
"""A statistic that is undefined in a larger share of the draws has no interval."""

MIN_LAYERS = 6

ENCODERS = ("modernbert", "bigbird", "encoder")
DECODERS = ("gemma", "llama", "decoder")
"""A model that is not the paper's goes by the name of its family."""


_NAMES = {"cid": "cID", "to_first": "cII", "to_last": "cII", "accuracy": "topic accuracy"}
_WORST_FIRST = ("does not hold", "inconclusive", "holds")
_TESTS = {"at least": operator.ge, "at most": operator.le, "below": operator.lt}
_OPPOSITES = {"at least": "below", "at most": "above", "below": "at least"}


@dataclass(frozen=True)
class Estimate:
    """A statistic and its 95% interval."""

    statistic: float = nan
    low: float = nan
    high: float = nan

    @classmethod
    def of(cls, draws: Floats) -> Self:
        """Draw 0, and the central 95% of the others. Both bounds are values that occurred."""
        draws = np.round(draws, 12)  # so that a tie with a threshold is not decided by rounding
        others = draws[1:][np.isfinite(draws[1:])]
        if not len(others) or len(others) < (1 - MAX_UNDEFINED) * (len(draws) - 1):
            return cls(float(draws[0]))
        low, high = (
            np.quantile(others, 0.025, method="lower"),
            np.quantile(others, 0.975, method="higher"),
        )
        return cls(float(draws[0]), float(low), float(high))

    def __str__(self) -> str:
        if isnan(self.statistic):
            return "undefined"
        bare = isnan(self.low) or self.low == self.high == self.statistic
        interval = "" if bare else f" ({self.low:.3g} to {self.high:.3g})"
        return f"{self.statistic:.3g}{interval}"


@dataclass(frozen=True)
class Threshold:
    """The values of a statistic that bear a claim out."""

    relation: Relation
    value: float
    ratio: bool = False
    """Whether the statistic is a ratio, for which no effect is 1."""

    def __str__(self) -> str:
        return f"{self.relation} {self.value:.3g}"

    @property
    def opposite(self) -> str:
        return f"{_OPPOSITES[self.relation]} {self.value:.3g}"

    def is_met(self, value: float) -> bool:
        return bool(_TESTS[self.relation](value, self.value))

    def verdict(self, estimate: Estimate) -> Verdict:
        """Holds if the whole interval meets the threshold, and does not if none of it does."""
        if isnan(estimate.low) or isnan(estimate.high):
            return "inconclusive"
        met = [self.is_met(end) for end in (estimate.low, estimate.high)]
        if all(met):
            return "holds"
        return "inconclusive" if any(met) else "does not hold"


@dataclass(frozen=True)
class Part:
    """A statistic and its threshold. It gives a value a draw, or an estimate made elsewhere."""

    meaning: str
    statistic: Callable[[Resampled], Floats | Estimate]
    threshold: Threshold

    def estimate(self, resampled: Resampled) -> Estimate:
        found = self.statistic(resampled)
        return found if isinstance(found, Estimate) else Estimate.of(found)


@dataclass(frozen=True, kw_only=True)
class Claim:
    """One claim, as it reads for some models. It holds if all its parts do."""

    id: str
    wording: str
    models: tuple[str, ...] = ENCODERS + DECODERS
    reads: tuple[Quantity, ...]
    """The corpus of the first is the one that its verdict names."""
    parts: Sequence[Part]
    controls: tuple[str, ...]
    tags: tuple[str, ...] = ()
    """The tags that it names, and cannot do without."""
    layers_of: str | None = None
    """The paper's model whose layers it names."""
    correlates: Callable[[Resampled], tuple[Floats, Floats]] | None = None
    """The two (tags, draws, layers) arrays whose correlation it asserts."""
    methods: tuple[CorrelationMethod, ...] = ("pearson",)


@dataclass(frozen=True)
class Finding:
    """A verdict, with the part that decided it."""

    verdict: Verdict
    part: Part
    estimate: Estimate = field(default_factory=Estimate)
    n_documents: int | None = None
    notes: Sequence[str] = ()


def judge(claim: Claim, resampled: Resampled) -> Finding:
    """Give each part a verdict. The first with the worst decides, and the others are noted."""
    try:
        n_documents = _check(claim, resampled)
        estimates = [part.estimate(resampled) for part in claim.parts]
    except MissingEvidence as lack:
        return not_run(claim, str(lack))
    verdicts = [p.threshold.verdict(e) for p, e in zip(claim.parts, estimates, strict=True)]
    worst = min(range(len(verdicts)), key=lambda i: _WORST_FIRST.index(verdicts[i]))
    verdict, notes = verdicts[worst], _left_out(claim, resampled)
    if n_documents < MIN_DOCUMENTS:
        verdict, notes = "inconclusive", [*notes, f"fewer than {MIN_DOCUMENTS} documents"]
    notes += [f"{p.meaning}: {estimates[i]}" for i, p in enumerate(claim.parts) if i != worst]
    return Finding(verdict, claim.parts[worst], estimates[worst], n_documents, notes)


def not_run(claim: Claim, reason: str) -> Finding:
    return Finding("not run", claim.parts[0], notes=[reason])


def _check(claim: Claim, resampled: Resampled) -> int:
    """Raise `MissingEvidence` unless the evidence suits the claim; give its fewest documents."""
    if claim.reads == ("classification",):
        if resampled.classification.empty:
            raise MissingEvidence("there are no classifier results")
        return int(resampled.classification["n_documents"].min())
    read = {name: getattr(resampled, name) for name in claim.reads}
    for name, curves in read.items():
        if not curves.groups:
            raise MissingEvidence(f"there are no {_NAMES[name]} curves")
        if curves.depth < MIN_LAYERS:
            raise MissingEvidence(
                f"the rule needs {MIN_LAYERS} layers, and there are {curves.depth}"
            )
        if claim.layers_of and curves.depth != (depth := MODELS[claim.layers_of].layers):
            raise MissingEvidence(
                f"the paper's model has {depth} layers, and this one {curves.depth}"
            )
    if len({curves.depth for curves in read.values()}) > 1:
        raise MissingEvidence("its curves cover different layers")
    named = [curves.fewest.get(tag, 0) for curves in read.values() for tag in claim.tags]
    return int(min(named + [curves.n_documents for curves in read.values()]))


def _left_out(claim: Claim, resampled: Resampled) -> list[str]:
    """A note on the reported tags that have no curve, and so do not count towards their class."""
    if claim.layers_of or claim.reads == ("classification",):
        return []
    # The topic probe is read by tag only beside cID, and otherwise by class.
    by_tag = [name for name in claim.reads if name != "accuracy" or "cid" in claim.reads]
    read = [getattr(resampled, name).groups for name in by_tag]
    tags = [tag for tag in resampled.classes.tags if not all(tag in groups for groups in read)]
    return [f"without {', '.join(tags)}"] if tags else []
