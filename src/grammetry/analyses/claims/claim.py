"""What a claim is made of, and how one is judged."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from grammetry.analyses.claims.curves import MIN_DOCUMENTS, Lacking
from grammetry.analyses.claims.resampled import Resampled
from grammetry.analyses.claims.rule import Estimate, Threshold, Verdict
from grammetry.analyses.curves.correlation import CorrelationMethod
from grammetry.config.paper import MODELS
from grammetry.geometry.result import Floats

MIN_LAYERS = 6

ENCODERS = ("modernbert", "bigbird", "encoder")
DECODERS = ("gemma", "llama", "decoder")
"""A model that is not the paper's goes by the name of its family."""

NULL_MODELS = ("untrained", "shuffled_words")

Reading = Literal["cid", "to_first", "to_last", "accuracy", "classification"]
_NAMES = {"cid": "cID", "to_first": "cII", "to_last": "cII", "accuracy": "topic accuracy"}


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
    reads: tuple[Reading, ...]
    parts: tuple[Part, ...]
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
    notes: tuple[str, ...] = ()


def judge(
    claim: Claim,
    resampled: Resampled,
    rule: Callable[[Threshold, Estimate], Verdict] = Threshold.verdict,
) -> Finding:
    """Estimate each part, and give it a verdict by the rule."""
    try:
        n_documents = _check(claim, resampled)
        estimates = [part.estimate(resampled) for part in claim.parts]
    except Lacking as lack:
        return Finding("not run", claim.parts[0], notes=(str(lack),))
    verdicts = [rule(p.threshold, e) for p, e in zip(claim.parts, estimates, strict=True)]
    finding = _decide(claim.parts, estimates, verdicts, n_documents)
    return replace(finding, notes=(*_left_out(claim, resampled), *finding.notes))


def _decide(
    parts: Sequence[Part],
    estimates: Sequence[Estimate],
    verdicts: Sequence[Verdict],
    n_documents: int | None,
) -> Finding:
    """The first part with the worst verdict decides, and the others are noted."""
    severity = ["does not hold", "inconclusive", "holds"]
    worst = min(range(len(parts)), key=lambda i: severity.index(verdicts[i]))
    verdict = verdicts[worst]
    notes = [f"{p.meaning}: {estimates[i]}" for i, p in enumerate(parts) if i != worst]
    if n_documents is not None and n_documents < MIN_DOCUMENTS:
        verdict = "inconclusive"
        notes.insert(0, f"fewer than {MIN_DOCUMENTS} documents")
    return Finding(verdict, parts[worst], estimates[worst], n_documents, tuple(notes))


def _check(claim: Claim, resampled: Resampled) -> int | None:
    """Raise `Lacking` unless the evidence suits the claim; give its fewest documents."""
    if claim.reads == ("classification",):
        return resampled.role_documents
    read = {name: getattr(resampled, name) for name in claim.reads}
    for name, curves in read.items():
        if not curves.groups:
            raise Lacking(f"there are no {_NAMES[name]} curves")
        if curves.depth < MIN_LAYERS:
            raise Lacking(f"the rule needs {MIN_LAYERS} layers, and there are {curves.depth}")
        if claim.layers_of and curves.depth != (depth := MODELS[claim.layers_of].layers):
            raise Lacking(f"the paper's model has {depth} layers, and this one {curves.depth}")
    if len({curves.depth for curves in read.values()}) > 1:
        raise Lacking("its curves cover different layers")
    named = [curves.fewest.get(tag, 0) for curves in read.values() for tag in claim.tags]
    return int(min(named + [curves.n_documents for curves in read.values()]))


def _left_out(claim: Claim, resampled: Resampled) -> tuple[str, ...]:
    """A note on the reported tags that have no curve, and so do not count towards their class."""
    if claim.layers_of or claim.reads == ("classification",):
        return ()
    # The topic probe is read by tag only beside cID, and otherwise by class.
    by_tag = [name for name in claim.reads if name != "accuracy" or "cid" in claim.reads]
    read = [getattr(resampled, name).groups for name in by_tag]
    tags = [tag for tag in resampled.classes.tags if not all(tag in groups for groups in read)]
    return (f"without {', '.join(tags)}",) if tags else ()
